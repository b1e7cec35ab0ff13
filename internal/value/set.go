package value

import (
	"math"
	"slices"
)

// Set holds values that differ by Equal. The zero Set is empty.
type Set struct {
	scalars map[any]bool
	others  []any
}

// SetOf returns a set of items.
func SetOf(items []any) *Set {
	var set Set
	for _, item := range items {
		set.Add(item)
	}
	return &set
}

// scalarKey gives equal scalars the same key in a Go map.
func scalarKey(v any) (any, bool) {
	switch v := v.(type) {
	case float64:
		if math.Abs(v) >= math.MaxInt64 {
			return nil, false
		} else if v == math.Trunc(v) {
			return int(v), true
		}
	case bool:
		return AsInt(v)
	case nil, string, int, Bytes:
	default:
		return nil, false
	}
	return v, true
}

// Has reports whether v is in the set.
func (s *Set) Has(v any) bool {
	if key, ok := scalarKey(v); ok {
		return s.scalars[key]
	}
	return slices.ContainsFunc(s.others, func(other any) bool { return Equal(other, v) })
}

// Add adds v, and reports whether it is new.
func (s *Set) Add(v any) bool {
	if s.Has(v) {
		return false
	}
	if key, ok := scalarKey(v); !ok {
		s.others = append(s.others, v)
	} else if s.scalars == nil {
		s.scalars = map[any]bool{key: true}
	} else {
		s.scalars[key] = true
	}
	return true
}
