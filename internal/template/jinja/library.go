package jinja

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gplay/internal/fqcn"
	"gplay/internal/suggest"
	"gplay/internal/value"
)

// Library holds the filters and tests that templates may name. A key is a
// short name, or the full name of one that lives in a collection other than
// ansible.builtin.
type Library struct {
	Filters map[string]Filter
	Tests   map[string]Test
	// Plugin, if set, is asked first for a "filter" or "test" (the kind), and told
	// whether there is one above. It returns nil for a name that is not a plugin's.
	Plugin func(kind, name string, shipped bool) (*Filter, error)
}

// Check returns an error unless there is a "filter" or "test" (the kind) of
// that name.
func (l *Library) Check(kind, name string) (err error) {
	if kind == "filter" {
		_, err = l.filter(name)
	} else {
		_, err = l.test(name)
	}
	return err
}

func (l *Library) filter(name string) (Filter, error) {
	return find(l, "filter", name, l.Filters, func(plugin Filter) Filter { return plugin })
}

func (l *Library) test(name string) (Test, error) {
	return find(l, "test", name, l.Tests, func(plugin Filter) Test {
		return Test{Input: plugin.Input, Func: func(c *Call, in any) (bool, error) {
			result, err := plugin.Func(c, in)
			return value.Truth(result), cmp.Or(err, value.Missing(result))
		}}
	})
}

func find[T any](l *Library, kind, name string, known map[string]T, adapt func(Filter) T) (T, error) {
	found, shipped := known[fqcn.Short(name)]
	if l.Plugin != nil {
		switch plugin, err := l.Plugin(kind, name, shipped); {
		case err != nil:
			return found, err
		case plugin != nil:
			return adapt(*plugin), nil
		}
	}
	if !shipped {
		name = fqcn.Short(name)
		return found, fmt.Errorf("no %s named '%s'%s", kind, name, suggest.Hint(name, slices.Sorted(maps.Keys(known))))
	}
	return found, nil
}

// Input says how much of its input and arguments a filter or test gets
// evaluated.
type Input int

const (
	// Plain input is evaluated all the way down and holds no Undefined and no
	// Mapping but *value.Map. If it would, the call is skipped and that
	// Undefined is its result.
	Plain Input = iota
	// Lazy input is not itself Undefined, but what is read out of it may be.
	// It is for filters that pass items on or read only some, like "first".
	Lazy
	// Any input may itself be Undefined, as for "default".
	Any
)

// Filter is what follows a "|". It must not change its input. An error that is
// a *value.Undefined becomes the result.
type Filter struct {
	Func  func(c *Call, in any) (any, error)
	Input Input
	// Tagged means that a Plain filter gets the very string that it was given,
	// and so may see or pass on that it is Markup or has a value.Ciphertext.
	Tagged bool
}

// Test is what follows an "is".
type Test struct {
	Func  func(c *Call, in any) (bool, error)
	Input Input
}

// Call holds the arguments of a filter or test, after its input, and the
// session that runs it.
type Call struct {
	*Session
	Args   []any
	Kwargs *value.Map // may be nil
}

// Param is a parameter for Bind.
type Param struct {
	Name     string
	Default  any
	Required bool
}

// Need returns a parameter that must be given.
func Need(name string) Param { return Param{Name: name, Required: true} }

// Opt returns a parameter with a default.
func Opt(name string, fallback any) Param { return Param{Name: name, Default: fallback} }

// Bound returns the Func of a filter or test that gets a value for each of params.
func Bound[R any](f func(c *Call, in any, args []any) (R, error), params ...Param) func(*Call, any) (R, error) {
	return func(c *Call, in any) (none R, _ error) {
		args, err := c.Bind(params...)
		if err != nil {
			return none, err
		}
		return f(c, in, args)
	}
}

// Bind matches the arguments to params as Python does, and returns one value
// for each.
func (c *Call) Bind(params ...Param) ([]any, error) {
	if len(c.Args) > len(params) {
		return nil, fmt.Errorf("takes at most %d argument(s), but got %d", len(params), len(c.Args))
	}
	for _, key := range c.Kwargs.Keys() {
		i := slices.IndexFunc(params, func(p Param) bool { return p.Name == key })
		if i < 0 {
			return nil, fmt.Errorf("has no argument named %s", value.Repr(key))
		} else if i < len(c.Args) {
			return nil, fmt.Errorf("got two values for the argument %s", value.Repr(key))
		}
	}
	if len(c.Args) == len(params) {
		return c.Args, nil
	}
	bound := append(make([]any, 0, len(params)), c.Args...)
	for _, param := range params[len(c.Args):] {
		v, given := c.Kwargs.Lookup(param.Name)
		if !given && param.Required {
			return nil, fmt.Errorf("needs the argument '%s'", param.Name)
		} else if !given {
			v = param.Default
		}
		bound = append(bound, v)
	}
	return bound, nil
}
