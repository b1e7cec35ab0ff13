package django

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/flosch/pongo2/v6"

	"gplay/internal/value"
	"gplay/internal/xslices"
)

// The names that rewritten templates use.
const (
	getFunc  = "_gplay_get"
	tryFunc  = "_gplay_try"
	callFunc = "_gplay_call"
	showFunc = "_gplay_show"
	loopFunc = "_gplay_loop"
	pairName = "_gplay_pair"
	// seesVariables is in the context, unless "include ... only" left it out.
	seesVariables = "_gplay_variables"
)

func (r *renderer) functions() pongo2.Context {
	return pongo2.Context{
		getFunc: func(ctx *pongo2.ExecutionContext, path ...*pongo2.Value) (*pongo2.Value, error) {
			return r.export(r.find(ctx, path))
		},
		tryFunc: func(ctx *pongo2.ExecutionContext, path ...*pongo2.Value) (*pongo2.Value, error) {
			v := r.find(ctx, path)
			if undefined, ok := v.(*value.Undefined); ok && undefined.Cause == nil {
				v = nil
			}
			return r.export(v)
		},
		callFunc: r.call, showFunc: r.show, loopFunc: r.loop,
	}
}

// These are values as pongo2 sees them. Each prints as it does in Jinja.
type (
	number float64
	list   []any
	// table has the keys of a map, for "in" and "length". Under each is the map
	// itself, so that no entry is evaluated before it is read.
	table map[any]value.Mapping
)

func (n number) String() string { return value.FormatFloat(float64(n)) }

func (l list) String() string { return value.Str(fromPongo(l)) }

func (t table) String() string { return value.Str(fromPongo(t)) }

// toPongo takes the items that it converts from budget.
func toPongo(v any, depth int, budget *int) (_ any, err error) {
	if items, ok := value.AsSlice(v); ok {
		*budget -= len(items)
		if depth > value.MaxDepth {
			return nil, value.ErrTooDeep
		} else if *budget < 0 {
			return nil, value.ErrTooLarge
		}
		converted := make(list, len(items))
		for i, item := range items {
			if converted[i], err = toPongo(item, depth+1, budget); err != nil {
				return nil, err
			}
		}
		return converted, nil
	}
	switch v := v.(type) {
	case *value.Undefined:
		return nil, v.Err()
	case float64:
		return number(v), nil
	case value.Time:
		return v.Moment, nil
	case value.Mapping:
		keys := make(table, v.Len())
		for _, key := range v.Keys() {
			if _, isTuple := key.(value.Tuple); isTuple {
				key = value.Str(key)
			}
			keys[key] = v
		}
		return keys, nil
	}
	return v, nil
}

func fromPongo(v any) any {
	switch v := v.(type) {
	case *pongo2.Value:
		return fromPongo(v.Interface())
	case number:
		return float64(v)
	case []string:
		return value.ListOf(v)
	case list:
		return value.NewList(xslices.Map(v, fromPongo)...)
	case table:
		for _, source := range v {
			return source
		}
		return value.NewMap(0)
	}
	return v
}

func (r *renderer) export(v any) (*pongo2.Value, error) {
	if kept, ok := v.(*pongo2.Value); ok {
		return kept, nil
	}
	converted, err := toPongo(v, 0, new(value.MaxValues))
	if err := cmp.Or(err, r.ctx.Stopped()); err != nil {
		return nil, r.fail(err)
	}
	return pongo2.AsValue(converted), nil
}

// local returns a name that the template itself has set.
func local(ctx *pongo2.ExecutionContext, name string) (any, bool) {
	if v, ok := ctx.Private[name]; ok {
		return v, true
	}
	v, ok := ctx.Public[name]
	return v, ok
}

// find follows a name and its keys. The result may be Undefined.
func (r *renderer) find(ctx *pongo2.ExecutionContext, path []*pongo2.Value) any {
	name := path[0].String()
	v, found := local(ctx, name)
	if kept, ok := v.(*pongo2.Value); ok && len(path) == 1 && kept.IsString() {
		return kept // It may be marked as safe.
	}
	v = fromPongo(v)
	if !found && ctx.Public[seesVariables] != nil {
		v, found = r.ctx.Var(name)
	}
	for _, step := range path[1:] {
		if _, undefined := v.(*value.Undefined); undefined || !found {
			break
		}
		name += "." + step.String()
		v, found = item(v, fromPongo(step))
	}
	if !found {
		return value.Undefinedf("'%s' is undefined", name)
	}
	return v
}

func item(container, key any) (any, bool) {
	switch container := container.(type) {
	case value.Mapping:
		return container.Get(key)
	case value.HasAttrs:
		return container.Attr(value.Str(key))
	}
	items, _ := value.Iterate(container)
	if i, ok := key.(int); ok && 0 <= i && i < len(items) {
		return items[i], true
	}
	return nil, false
}

// call runs a macro. pongo2 sets no limit on their recursion.
func (r *renderer) call(ctx *pongo2.ExecutionContext, name *pongo2.Value, args ...*pongo2.Value) (*pongo2.Value, error) {
	found, _ := local(ctx, name.String())
	macro, ok := found.(func(...*pongo2.Value) (*pongo2.Value, error))
	if !ok {
		return nil, r.fail(fmt.Errorf("there is no macro named '%s'", name))
	}
	defer func() { r.macroDepth-- }()
	r.macroDepth++
	if r.macroDepth > value.MaxDepth {
		return nil, r.fail(errors.New("macros call each other more than 200 levels deep"))
	}
	if err := r.ctx.Stopped(); err != nil {
		return nil, r.fail(err)
	}
	return macro(args...)
}

// show returns the text of a value, marked so that pongo2 does not escape it.
func (r *renderer) show(v *pongo2.Value) (*pongo2.Value, error) {
	plain, err := value.Plain(fromPongo(v))
	if err != nil {
		return nil, r.fail(err)
	}
	var text string
	switch plain.(type) {
	case float64, *value.List, *value.Map:
		text = value.Str(plain)
	default:
		text = v.String()
	}
	r.printed += len(text)
	if r.printed > value.MaxText {
		return nil, r.fail(value.ErrTooLong)
	}
	return pongo2.AsSafeValue(text), nil
}

// loop returns what a for tag visits: a map's entries in their own order.
func (r *renderer) loop(source *pongo2.Value, pairs, sorted, reversed bool) (*pongo2.Value, error) {
	v := fromPongo(source)
	if v == nil {
		return r.export(value.Tuple{})
	}
	items, err := value.Iterate(v)
	m, isMap := v.(value.Mapping)
	items = slices.Clone(items)
	if pairs && !isMap {
		err = fmt.Errorf("a loop with two names needs a map, not a %s", value.TypeName(v))
	}
	if sorted && err == nil {
		items, err = value.Sorted(items)
	}
	if err != nil {
		return nil, r.fail(err)
	}
	if reversed {
		slices.Reverse(items)
	}
	for i := 0; pairs && i < len(items); i++ {
		entry, _ := m.Get(items[i])
		items[i] = value.Tuple{items[i], entry}
	}
	return r.export(value.Tuple(items))
}
