package jinja

import (
	"errors"
	"fmt"
	"slices"

	"gplay/internal/fqcn"
	"gplay/internal/template/jinja/syntax"
	"gplay/internal/value"
)

func (e *execution) arguments(a *syntax.Arguments, f *frame) (args []any, kwargs *value.Map, err error) {
	if args, err = e.evalAll(a.Positional, f); err != nil {
		return nil, nil, err
	}
	if a.Spread != nil {
		spread, err := e.eval(a.Spread, f)
		if err != nil {
			return nil, nil, err
		}
		more, err := value.Iterate(spread)
		if err != nil {
			return nil, nil, err
		}
		args = append(args, more...)
	}
	for i, arg := range args {
		args[i] = e.session.detached(arg)
	}
	if a.Names != nil || a.Mapping != nil {
		kwargs, err = e.keywords(a, f)
	}
	return args, kwargs, err
}

func (e *execution) keywords(a *syntax.Arguments, f *frame) (*value.Map, error) {
	kwargs := value.NewMap(len(a.Names))
	for i, name := range a.Names {
		v, err := e.eval(a.Named[i], f)
		if err != nil {
			return nil, err
		}
		kwargs.Set(name, e.session.detached(v))
	}
	if a.Mapping != nil {
		v, err := e.defined(a.Mapping, f)
		if err != nil {
			return nil, err
		}
		more, ok := v.(value.Mapping)
		if !ok {
			return nil, fmt.Errorf("** needs a dict, not a %s", value.TypeName(v))
		}
		for key, item := range value.ToMap(more).All() {
			if kwargs.Has(key) {
				return nil, fmt.Errorf("the argument %s is repeated", value.Repr(key))
			}
			kwargs.Set(key, e.session.detached(item))
		}
	}
	return kwargs, nil
}

// call evaluates a call. caller is the body of a call block, or nil.
func (e *execution) call(x *syntax.Call, caller *macro, f *frame) (any, error) {
	callee, input, err := e.callee(x, f)
	if _, passesOn := callee.(*value.Undefined); passesOn || err != nil {
		return callee, err
	}
	function, ok := callee.(value.Callable)
	if !ok {
		return nil, fmt.Errorf("'%s' object is not callable", value.TypeName(callee))
	}
	args, kwargs, err := e.arguments(&x.Arguments, f)
	if err != nil {
		return nil, err
	}
	if caller != nil {
		kwargs = kwargs.Clone()
		kwargs.Set("caller", caller)
	}
	c := Call{Session: e.session, Args: args, Kwargs: kwargs}
	if _, err := c.prepare(nil, input); err != nil {
		return passOn(nil, err)
	}
	if _, isClock := function.(clock); isClock {
		return passOn(c.Drawn("now", value.Tuple{value.Tuple(c.Args), c.Kwargs.Clone()}, func() (any, error) { return function.Call(c.Args, c.Kwargs) }))
	}
	result, err := passOn(function.Call(c.Args, c.Kwargs))
	if list, ok := result.(*value.List); ok && isMethod(x, "items", "values") {
		e.literal(list)
	}
	return e.session.detached(result), err
}

func isMethod(x *syntax.Call, names ...string) bool {
	method, ok := x.Callee.(*syntax.Attribute)
	return ok && slices.Contains(names, method.Name)
}

// callee evaluates what is called, and says how it takes its arguments.
func (e *execution) callee(x *syntax.Call, f *frame) (any, Input, error) {
	if method, ok := x.Callee.(*syntax.Attribute); ok {
		receiver, err := e.eval(method.Of, f)
		callee := attr(value.Untagged(receiver), method.Name, method.Key)
		if e.session.IsSafe(receiver) {
			callee = e.session.safeMethod(callee, method.Name)
		}
		switch receiver.(type) {
		case string:
			if method.Name == "format" || method.Name == "format_map" {
				return callee, Lazy, err
			}
		case *value.List, value.Mapping:
			return callee, Lazy, err
		case *namespace, *templateModule, *loopState:
			return callee, Any, err
		}
		return callee, Plain, err
	}
	callee, err := e.eval(x.Callee, f)
	if _, isMacro := callee.(*macro); isMacro || x.IsLookup() {
		return callee, Any, err
	}
	return callee, Lazy, err
}

// passOn makes a failure the result, so that it counts only where it is used.
func passOn(v any, err error) (any, error) {
	if _, pastLimit := errors.AsType[value.LimitError](err); pastLimit || err == nil {
		return v, err
	} else if undefined, ok := errors.AsType[*value.Undefined](err); ok {
		return undefined, nil
	}
	return &value.Undefined{Cause: err}, nil
}

// prepare evaluates the input and the arguments as far as the callee asks.
func (c *Call) prepare(in any, input Input) (any, error) {
	if err := c.Stopped(); err != nil {
		return nil, err
	}
	in, err := prepareValue(in, input)
	if undefined, ok := in.(*value.Undefined); ok && undefined.Cause != nil {
		err = undefined.Cause
	}
	if err != nil || input == Any {
		return in, err
	}
	if input == Plain {
		// The caller may use its slice again, as "map" does.
		c.Args = slices.Clone(c.Args)
	}
	for i, arg := range c.Args {
		if c.Args[i], err = prepareValue(arg, input); err != nil {
			return nil, err
		}
	}
	if input == Plain && c.Kwargs != nil {
		kwargs, err := value.Plain(c.Kwargs)
		c.Kwargs, _ = kwargs.(*value.Map)
		return in, err
	}
	return in, value.Missing(c.Kwargs.Values()...)
}

func prepareValue(v any, input Input) (any, error) {
	if v == (noElse{}) && input != Any {
		return "", nil
	}
	if undefined, ok := v.(*value.Undefined); ok && input != Any {
		return nil, undefined.Err()
	}
	if input == Plain {
		return value.Plain(v)
	}
	return v, nil
}

func (e *execution) applyFilter(x *syntax.Filter, in any, f *frame) (any, error) {
	args, kwargs, err := e.arguments(&x.Arguments, f)
	if err != nil {
		return nil, err
	}
	return e.session.Filter(x.Name, e.session.detached(in), args, kwargs)
}

func (e *execution) applyTest(x *syntax.Test, f *frame) (any, error) {
	in, err := e.eval(x.Input, f)
	if err != nil {
		return nil, err
	}
	args, kwargs, err := e.arguments(&x.Arguments, f)
	if err != nil {
		return nil, err
	}
	test, err := e.session.Library.test(x.Name)
	if err != nil {
		return nil, err
	}
	return passOn(e.session.runTest(test, x.Name, in, args, kwargs))
}

// Filter applies a filter. The result may be Undefined.
func (s *Session) Filter(name string, in any, args []any, kwargs *value.Map) (any, error) {
	filter, err := s.Library.filter(name)
	if err != nil {
		return nil, err
	}
	c := &Call{Session: s, Args: args, Kwargs: kwargs}
	in, err = c.prepare(in, filter.Input)
	if err != nil {
		return passOn(nil, err)
	}
	if filter.Input == Plain && !filter.Tagged {
		in = s.Untagged(in)
	}
	result, err := filter.Func(c, in)
	if err != nil {
		return passOn(nil, fmt.Errorf("the filter '%s' failed: %w", fqcn.Short(name), err))
	}
	return result, nil
}

// Test applies a test. The error may be a *value.Undefined.
func (s *Session) Test(name string, in any, args []any, kwargs *value.Map) (bool, error) {
	test, err := s.Library.test(name)
	if err != nil {
		return false, err
	}
	return s.runTest(test, name, in, args, kwargs)
}

func (s *Session) runTest(test Test, name string, in any, args []any, kwargs *value.Map) (bool, error) {
	c := &Call{Session: s, Args: args, Kwargs: kwargs}
	if in == (noElse{}) && test.Input == Any {
		in = value.Undefinedf("an inline if was false and has no else")
	}
	in, err := c.prepare(in, test.Input)
	if err != nil {
		return false, err
	}
	holds, err := test.Func(c, in)
	if err != nil {
		return false, fmt.Errorf("the test '%s' failed: %w", fqcn.Short(name), err)
	}
	return holds, nil
}

// Item is container[key], or else its attribute, or else Undefined.
func (s *Session) Item(container, key any) any { return item(container, key) }

// Binary applies an arithmetic operator such as "+".
func (s *Session) Binary(op string, left, right any) (any, error) {
	source := any(nil)
	switch {
	case s.safe == nil || op == "~":
	case s.IsSafe(left):
		source, right = left, s.escapeOperand(right, 1)
	case op == "+" && s.IsSafe(right):
		source, left = right, s.escapeOperand(left, 0)
	}
	result, err := arithmetic(op, left, right)
	return s.LikeText(source, result), err
}
