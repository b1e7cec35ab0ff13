package jinja

import (
	"fmt"

	"gplay/internal/template/jinja/syntax"
	"gplay/internal/value"
)

func (e *execution) eval(x syntax.Expr, f *frame) (any, error) {
	switch x := x.(type) {
	case *syntax.Constant:
		return x.Value, nil
	case *syntax.Variable:
		return e.variable(x, f), nil
	case *syntax.Attribute:
		of, err := e.eval(x.Of, f)
		return attr(of, x.Name, x.Key), err
	case *syntax.Subscript:
		return e.subscript(x, f)
	case *syntax.Filter:
		in, err := e.eval(x.Input, f)
		if err != nil {
			return nil, err
		}
		return e.applyFilter(x, in, f)
	case *syntax.Test:
		return e.applyTest(x, f)
	case *syntax.Binary:
		return e.binary(x, f)
	case *syntax.Comparison:
		return e.comparison(x, f)
	case *syntax.Unary:
		return e.unary(x, f)
	case *syntax.Conditional:
		return e.conditional(x, f)
	case *syntax.Call:
		return e.call(x, nil, f)
	case *syntax.Slice:
		return e.slice(x, f)
	case *syntax.List:
		items, err := e.evalAll(x.Items, f)
		return e.literal(value.NewList(items...)), err
	case *syntax.Tuple:
		items, err := e.evalAll(x.Items, f)
		return value.Tuple(items), err
	case *syntax.Dict:
		return e.dict(x, f)
	case *syntax.Embedded:
		return e.session.Eval(x.Template, e.ctx)
	}
	return nil, fmt.Errorf("cannot evaluate a %T", x)
}

// defined evaluates x for a use that Undefined cannot serve.
func (e *execution) defined(x syntax.Expr, f *frame) (any, error) {
	v, err := e.eval(x, f)
	if undefined, ok := v.(*value.Undefined); ok && err == nil {
		return nil, undefined.Err()
	}
	return v, err
}

func (e *execution) truth(x syntax.Expr, f *frame) (bool, error) {
	v, err := e.defined(x, f)
	return err == nil && value.Truth(v), err
}

func (e *execution) evalAll(list []syntax.Expr, f *frame) ([]any, error) {
	if len(list) == 0 {
		return nil, nil
	}
	items := make([]any, len(list))
	for i, x := range list {
		var err error
		if items[i], err = e.eval(x, f); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (e *execution) variable(x *syntax.Variable, f *frame) any {
	name := x.Name
	if v, ok := f.get(name); ok {
		return v
	}
	if x.Shadowed {
		return value.Undefinedf("'%s' is undefined until the template sets it, further down", name)
	}
	if v, ok := e.read.get(name); ok {
		return v
	}
	// The Context supplies the lookups, even to a template imported without context.
	if !e.isolated || x.IsLookup() {
		if v, ok := e.ctx.Var(name); ok {
			e.read.bindings = append(e.read.bindings, binding{name, v})
			return v
		}
	}
	if name == "self" {
		return e.self()
	}
	if v, ok := globals[name]; ok {
		return v
	}
	return &value.Undefined{Reason: "'" + name + "' is undefined"}
}

func (e *execution) subscript(x *syntax.Subscript, f *frame) (any, error) {
	of, err := e.eval(x.Of, f)
	if err != nil {
		return nil, err
	}
	key, err := e.eval(x.Key, f)
	if err != nil {
		return nil, err
	}
	if undefined, ok := key.(*value.Undefined); ok {
		if _, passesOn := of.(*value.Undefined); !passesOn {
			return nil, undefined.Err()
		}
	}
	return item(of, key), nil
}

func (e *execution) slice(x *syntax.Slice, f *frame) (any, error) {
	of, err := e.eval(x.Of, f)
	if _, passesOn := of.(*value.Undefined); passesOn || err != nil {
		return of, err
	}
	var bounds [3]any
	for i, bound := range x.Bounds {
		if bound != nil {
			if bounds[i], err = e.defined(bound, f); err != nil {
				return nil, err
			}
		}
	}
	v, err := sliceOf(of, bounds)
	return e.session.LikeText(of, v), err
}

func (e *execution) dict(x *syntax.Dict, f *frame) (any, error) {
	m := value.NewMap(len(x.Keys))
	for i := range x.Keys {
		key, err := e.defined(x.Keys[i], f)
		if err != nil {
			return nil, err
		}
		if !value.Hashable(key) {
			return nil, fmt.Errorf("a %s cannot be a key", value.TypeName(key))
		}
		v, err := e.eval(x.Values[i], f)
		if err != nil {
			return nil, err
		}
		m.Set(key, v)
	}
	return e.literal(m), nil
}

func (e *execution) conditional(x *syntax.Conditional, f *frame) (any, error) {
	holds, err := e.truth(x.Test, f)
	switch {
	case err != nil:
		return nil, err
	case holds:
		return e.eval(x.Then, f)
	case x.Otherwise == nil:
		return noElse{}, nil
	}
	return e.eval(x.Otherwise, f)
}

func (e *execution) unary(x *syntax.Unary, f *frame) (any, error) {
	v, err := e.defined(x.Operand, f)
	if err != nil {
		return nil, err
	}
	if x.Op == "not" {
		return !value.Truth(v), nil
	}
	if _, isNumber := value.AsFloat(v); !isNumber {
		if _, hasArithmetic := v.(value.HasBinary); !hasArithmetic {
			return nil, fmt.Errorf("bad operand type for unary %s: '%s'", x.Op, value.TypeName(v))
		}
	}
	if x.Op == "-" {
		return arithmetic("*", v, -1)
	}
	return arithmetic("*", v, 1)
}

func (e *execution) binary(x *syntax.Binary, f *frame) (any, error) {
	left, err := e.defined(x.Left, f)
	if err != nil {
		return nil, err
	}
	if x.Op == "and" || x.Op == "or" {
		if value.Truth(left) == (x.Op == "or") {
			return left, nil
		}
		return e.eval(x.Right, f)
	}
	right, err := e.defined(x.Right, f)
	if err != nil {
		return nil, err
	}
	result, err := e.session.Binary(x.Op, left, right)
	if err == nil && x.Op == "+" && e.session.isLiteral(left) && e.session.isLiteral(right) {
		e.literal(result)
	}
	return result, err
}

func (e *execution) comparison(x *syntax.Comparison, f *frame) (any, error) {
	left, err := e.eval(x.Operands[0], f)
	if err != nil {
		return nil, err
	}
	for i, op := range x.Ops {
		right, err := e.defined(x.Operands[i+1], f)
		if err != nil {
			return nil, err
		}
		if holds, err := e.session.compare(op, left, right); err != nil || !holds {
			return false, err
		}
		left = right
	}
	return true, nil
}
