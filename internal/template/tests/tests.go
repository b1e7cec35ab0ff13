// Package tests holds Jinja's tests and Ansible's: what follows an "is".
//
// Each file has a table of the tests on one topic, which All joins.
package tests

import (
	"fmt"
	"strings"

	"gplay/internal/template/jinja"
	"gplay/internal/value"
)

// table has the names of each test, with spaces between.
type table = map[string]jinja.Test

// All returns the tests by name.
func All() map[string]jinja.Test {
	all := table{}
	for _, topic := range []table{typeTests(), comparisonTests(), collectionTests(), textTests(), resultTests(), fileTests(), networkTests()} {
		for names, test := range topic {
			for name := range strings.FieldsSeq(names) {
				all[name] = test
			}
		}
	}
	return all
}

// body is a test; arg has a value for each of its parameters.
type body func(c *jinja.Call, in any, arg []any) (bool, error)

var need, opt = jinja.Need, jinja.Opt

func define(input jinja.Input, f body, params ...jinja.Param) jinja.Test {
	return jinja.Test{Input: input, Func: jinja.Bound(f, params...)}
}

// simple defines a test that has no arguments and cannot fail.
func simple(input jinja.Input, holds func(in any) bool) jinja.Test {
	return define(input, func(_ *jinja.Call, in any, _ []any) (bool, error) { return holds(in), nil })
}

func not(test jinja.Test) jinja.Test {
	return jinja.Test{Input: test.Input, Func: func(c *jinja.Call, in any) (bool, error) {
		holds, err := test.Func(c, in)
		return !holds, err
	}}
}

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

// as returns v as the type that a test needs; want names that type.
func as[T any](v any, want string) (T, error) {
	typed, ok := v.(T)
	if undefined, missing := v.(*value.Undefined); missing {
		return typed, undefined.Err()
	} else if !ok {
		return typed, fmt.Errorf("needs %s, not a value of type '%s'", want, value.TypeName(v))
	}
	return typed, nil
}

// truth is value.Truth for a value that was read out of a lazy one.
func truth(v any) (bool, error) { return value.Truth(v), value.Missing(v) }
