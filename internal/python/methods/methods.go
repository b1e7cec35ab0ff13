// Package methods gives templates the methods and attributes of Python's str,
// bytes, list, tuple, dict, int, float and dates. Each type has a table of
// methods with their signatures, and Lookup binds one to its receiver.
package methods

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"gplay/internal/value"
)

// method is one method of the type T.
type method[T any] struct {
	// signature names the parameters, with spaces between. "?" ends the name of
	// an optional one, and "=" that of an optional one that may be given by
	// name. "..." takes any arguments.
	signature string
	call      func(self T, a *arguments) (any, error)
}

// simple defines a method that has no arguments and cannot fail.
func simple[T, R any](f func(T) R) method[T] {
	return method[T]{"", func(self T, _ *arguments) (any, error) { return f(self), nil }}
}

// Lookup returns the bound method or the attribute that receiver.name means.
func Lookup(receiver any, name string) (any, bool) {
	if object, ok := receiver.(value.HasAttrs); ok {
		if v, ok := object.Attr(name); ok {
			return v, true
		}
	}
	switch self := receiver.(type) {
	case string:
		return bind(textMethods, self, name)
	case *value.Map:
		if bound, ok := bind(changingMapMethods, self, name); ok {
			return bound, true
		}
		return bind(mappingMethods, value.Mapping(self), name)
	case value.Mapping:
		return bind(mappingMethods, self, name)
	case *value.List:
		return bind(listMethods, self, name)
	case value.Tuple:
		return tupleAttribute(self, name)
	case value.Bytes:
		return bytesMethod(self, name)
	case value.Time:
		return timeMethod(self, name)
	case value.Clock:
		return bind(clockMethods, self, name)
	case value.Duration:
		return bind(durationMethods, self, name)
	case bool, int, *big.Int, float64:
		return numberAttribute(self, name)
	}
	return nil, false
}

func tupleAttribute(tuple value.Tuple, name string) (any, bool) {
	if name == "count" || name == "index" {
		return bind(listMethods, value.NewList(tuple...), name)
	}
	// The filter groupby gives pairs whose halves have names.
	if half := slices.Index([]string{"grouper", "list"}, name); half >= 0 && len(tuple) == 2 {
		_, isGroup := tuple[1].(*value.List)
		return tuple[half], isGroup
	}
	return nil, false
}

func bind[T any](table map[string]method[T], self T, name string) (any, bool) {
	m, ok := table[name]
	if !ok {
		return nil, false
	}
	return value.Func(func(args []any, kwargs *value.Map) (any, error) {
		a := arguments{values: args, kwargs: kwargs}
		a.match(m.signature)
		if a.err != nil {
			return nil, fmt.Errorf("%s() %w", name, a.err)
		}
		result, err := m.call(self, &a)
		if undefined, ok := a.err.(*value.Undefined); ok { //nolint:errorlint // It was stored unwrapped.
			return nil, undefined.Err()
		} else if a.err != nil {
			return nil, fmt.Errorf("%s() %w", name, a.err)
		}
		return result, err
	}), true
}

// arguments are those of one call. Reading one of the wrong type gives a
// harmless value and sets err, which then replaces the call's result.
type arguments struct {
	values []any
	kwargs *value.Map
	err    error
}

// absent marks an optional argument that was left out before a named one.
type absent struct{}

func (a *arguments) match(signature string) {
	if signature == "..." {
		return
	}
	given, count, named := len(a.values), 0, 0
	for param := range strings.FieldsSeq(signature) {
		name := strings.TrimRight(param, "?=")
		if v, ok := a.kwargs.Lookup(name); ok && strings.HasSuffix(param, "=") && count >= given {
			a.values = append(slices.Concat(a.values, slices.Repeat([]any{absent{}}, count-len(a.values))), v)
			named++
		} else if name == param && count >= given {
			a.err = fmt.Errorf("needs the argument '%s'", name)
		}
		count++
	}
	if given > count {
		a.err = fmt.Errorf("takes at most %d argument(s), but got %d", count, given)
	} else if named < a.kwargs.Len() {
		a.err = fmt.Errorf("does not take the named argument(s) %s", value.Repr(value.NewList(a.kwargs.Keys()...)))
	}
}

func (a *arguments) has(i int) bool {
	if i >= len(a.values) {
		return false
	}
	_, missing := a.values[i].(absent)
	return !missing
}

// at returns argument i, or None.
func (a *arguments) at(i int) any {
	if !a.has(i) {
		return nil
	}
	return a.values[i]
}

func (a *arguments) wrongType(want string, got any) {
	if a.err != nil {
		return
	} else if undefined, ok := got.(*value.Undefined); ok {
		a.err = undefined
		return
	}
	a.err = fmt.Errorf("needs %s, not a value of type '%s'", want, value.TypeName(got))
}

func (a *arguments) asText(v any) string {
	text, ok := v.(string)
	if !ok {
		a.wrongType("a string", v)
	}
	return text
}

func (a *arguments) text(i int, fallback string) string {
	if !a.has(i) {
		return fallback
	}
	return a.asText(a.at(i))
}

func (a *arguments) number(i, fallback int) int {
	n, ok := value.AsInt(a.at(i))
	if ok {
		return n
	} else if a.has(i) {
		a.wrongType("an integer", a.at(i))
	}
	return fallback
}

// bound reads argument i as one end of a slice of size items.
func (a *arguments) bound(i, size, fallback int) int {
	if a.at(i) == nil {
		return fallback
	}
	n := a.number(i, fallback)
	if n < 0 {
		return max(n+size, 0)
	}
	return n
}
