package jinja

import (
	"errors"
	"fmt"
	"time"

	"gplay/internal/python/datetime"
	"gplay/internal/python/methods"
	"gplay/internal/value"
)

// globals are the functions and constants that every template may use.
var globals = map[string]any{
	"omit":      value.Omit{},
	"range":     value.Func(makeRange),
	"dict":      value.Func(func(args []any, kwargs *value.Map) (any, error) { return makeDict(args, kwargs) }),
	"namespace": value.Func(makeNamespace),
	"cycler":    value.Func(makeCycler),
	"joiner":    function("joiner", makeJoiner, Opt("sep", ", ")),
	"now":       clock{function("now", now, Opt("utc", false), Opt("fmt", nil))},
	"undef":     function("undef", makeUndefined, Opt("hint", "Mandatory variable has not been overridden")),
}

func makeRange(args []any, kwargs *value.Map) (any, error) {
	if len(args) == 0 || len(args) > 3 || kwargs.Len() > 0 {
		return nil, errors.New("range takes one to three integers")
	}
	if len(args) == 1 {
		args = []any{0, args[0]}
	}
	numbers := [3]int{2: 1}
	for i, arg := range args {
		var ok bool
		if numbers[i], ok = value.AsInt(arg); !ok {
			return nil, fmt.Errorf("range needs integers, not '%s'", value.TypeName(arg))
		}
	}
	start, stop, step := numbers[0], numbers[1], numbers[2]
	if step == 0 {
		return nil, errors.New("the step of a range cannot be zero")
	}
	// Unsigned differences cannot overflow.
	distance, stride := uint(stop)-uint(start), uint(step)
	if step < 0 {
		distance, stride = -distance, -stride
	}
	if stop == start || (stop > start) != (step > 0) {
		return value.NewList(), nil
	}
	count := (distance-1)/stride + 1
	if count > value.MaxItems {
		return nil, value.ErrTooMany
	}
	items := make([]any, count)
	for i := range items {
		items[i] = start + i*step
	}
	return value.NewList(items...), nil
}

func makeDict(args []any, kwargs *value.Map) (*value.Map, error) {
	if len(args) > 1 {
		return nil, errors.New("dict takes at most one argument without a name")
	}
	m := value.NewMap(kwargs.Len())
	for _, source := range args {
		if err := methods.Update(m, source); err != nil {
			return nil, err
		}
	}
	m.Update(kwargs)
	return m, nil
}

// namespace is an object whose attributes a template may set.
type namespace struct{ entries *value.Map }

func (n *namespace) TypeName() string             { return "Namespace" }
func (n *namespace) String() string               { return "<Namespace>" }
func (n *namespace) Attr(name string) (any, bool) { return n.entries.Lookup(name) }

func makeNamespace(args []any, kwargs *value.Map) (any, error) {
	entries, err := makeDict(args, kwargs)
	return &namespace{entries}, err
}

func makeCycler(items []any, _ *value.Map) (any, error) {
	if len(items) == 0 {
		return nil, errors.New("cycler needs at least one value")
	}
	entries, at := value.MapOf("current", items[0]), 0
	moveTo := func(i int) {
		at = i % len(items)
		entries.Set("current", items[at])
	}
	entries.Set("next", value.Func(func([]any, *value.Map) (any, error) {
		defer moveTo(at + 1)
		return items[at], nil
	}))
	entries.Set("reset", value.Func(func([]any, *value.Map) (any, error) {
		moveTo(0)
		return nil, nil
	}))
	return &namespace{entries}, nil
}

// function makes a global of f, which gets a value for each of params.
func function(name string, f func(args []any) any, params ...Param) value.Func {
	return func(args []any, kwargs *value.Map) (any, error) {
		bound, err := (&Call{Args: args, Kwargs: kwargs}).Bind(params...)
		if err != nil {
			return nil, fmt.Errorf("%s %w", name, err)
		}
		return f(bound), nil
	}
}

func makeJoiner(args []any) any {
	var next any = ""
	return value.Func(func([]any, *value.Map) (any, error) {
		result := next
		next = args[0]
		return result, nil
	})
}

func makeUndefined(args []any) any { return &value.Undefined{Reason: value.Str(args[0])} }

// clock is a function whose result is a draw.
type clock struct{ value.Func }

func now(args []any) any {
	moment := time.Now()
	if value.Truth(args[0]) {
		moment = moment.UTC()
	}
	if value.Truth(args[1]) {
		return datetime.Format(value.Str(args[1]), value.Naive(moment))
	}
	return value.Naive(moment)
}
