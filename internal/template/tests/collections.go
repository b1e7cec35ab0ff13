package tests

import (
	"fmt"
	"slices"

	"gplay/internal/template/jinja"
	"gplay/internal/value"
)

func collectionTests() table {
	return table{
		"in":                  define(jinja.Lazy, func(c *jinja.Call, in any, arg []any) (bool, error) { return c.Contains(arg[0], in) }, need("seq")),
		"contains":            define(jinja.Lazy, func(c *jinja.Call, in any, arg []any) (bool, error) { return c.Contains(in, arg[0]) }, need("value")),
		"subset issubset":     define(jinja.Lazy, func(_ *jinja.Call, in any, arg []any) (bool, error) { return subset(in, arg[0]) }, need("b")),
		"superset issuperset": define(jinja.Lazy, func(_ *jinja.Call, in any, arg []any) (bool, error) { return subset(arg[0], in) }, need("b")),
		"any":                 someItem(true),
		"all":                 not(someItem(false)),
	}
}

// someItem holds if the truth of an item is want.
func someItem(want bool) jinja.Test {
	return define(jinja.Lazy, func(_ *jinja.Call, in any, _ []any) (bool, error) {
		items, err := value.Iterate(in)
		for _, item := range items {
			if holds, err := truth(item); holds == want || err != nil {
				return true, err
			}
		}
		return false, err
	})
}

func members(v any) ([]any, error) {
	items, err := value.Iterate(v)
	for _, item := range items {
		if err := value.Missing(item); err != nil {
			return nil, err
		} else if !value.Hashable(item) {
			return nil, fmt.Errorf("a set cannot hold a value of type '%s'", value.TypeName(item))
		}
	}
	return items, err
}

func subset(part, whole any) (bool, error) {
	some, err := members(part)
	if err != nil {
		return false, err
	}
	all, err := members(whole)
	return !slices.ContainsFunc(some, value.SetOf(all).Add), err
}
