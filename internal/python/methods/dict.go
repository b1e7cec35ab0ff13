package methods

import (
	"errors"
	"fmt"
	"slices"

	"gplay/internal/value"
)

var mappingMethods = map[string]method[value.Mapping]{
	"copy": simple(func(m value.Mapping) any { return value.ToMap(m).Clone() }),
	"get": {"key default=", func(m value.Mapping, a *arguments) (any, error) {
		if item, ok := m.Get(a.key(0)); ok {
			return item, nil
		}
		return a.at(1), nil
	}},
	"items": {"", func(m value.Mapping, _ *arguments) (any, error) { return value.NewList(Items(m)...), checkValues(m) }},
	"keys":  simple(func(m value.Mapping) any { return value.ListOf(m.Keys()) }),
	"values": {"", func(m value.Mapping, _ *arguments) (any, error) {
		return value.NewList(slices.Clone(value.ToMap(m).Values())...), checkValues(m)
	}},
}

var changingMapMethods = map[string]method[*value.Map]{
	"clear": {"", func(m *value.Map, _ *arguments) (any, error) {
		*m = *value.NewMap(0)
		return nil, nil
	}},
	"fromkeys":   {"iterable value?", fromKeys},
	"pop":        {"key default?", popKey},
	"popitem":    {"", popLast},
	"setdefault": {"key default?", setDefault},
	"update":     {"...", update},
}

func (a *arguments) key(i int) any {
	if !value.Hashable(a.at(i)) {
		a.wrongType("a key that can be hashed", a.at(i))
		return nil
	}
	return a.at(i)
}

// checkValues fails if a value of a dict is undefined. Those of hostvars may be.
func checkValues(mapping value.Mapping) error {
	m, _ := mapping.(*value.Map)
	return value.Missing(m.Values()...)
}

// Items returns the entries of m as tuples of key and value.
func Items(m value.Mapping) []any {
	pairs := make([]any, 0, m.Len())
	for key, item := range value.ToMap(m).All() {
		pairs = append(pairs, value.Tuple{key, item})
	}
	return pairs
}

// SetKey is m[key] = item, for a key that may not be fit to be one.
func SetKey(m *value.Map, key, item any) error {
	if err := value.Missing(key); err != nil {
		return err
	} else if !value.Hashable(key) {
		return fmt.Errorf("a value of type '%s' cannot be the key of a dict", value.TypeName(key))
	}
	m.Set(key, item)
	return nil
}

// Update is m.update(source), for a mapping or a sequence of pairs.
func Update(m *value.Map, source any) error {
	if mapping, ok := source.(value.Mapping); ok {
		source = value.Tuple(Items(mapping))
	}
	pairs, err := value.Iterate(source)
	if err != nil {
		return err
	}
	for i, item := range pairs {
		pair, err := value.Iterate(item)
		if err != nil {
			return err
		} else if len(pair) != 2 {
			return fmt.Errorf("item %d has length %d, but a key and a value are needed", i, len(pair))
		}
		if err := value.Missing(pair[1]); err != nil {
			return err
		} else if err := SetKey(m, pair[0], pair[1]); err != nil {
			return err
		}
	}
	return nil
}

func update(m *value.Map, a *arguments) (any, error) {
	if a.has(1) {
		return nil, errors.New("update() takes at most 1 argument")
	} else if a.has(0) {
		if err := Update(m, a.at(0)); err != nil {
			return nil, err
		}
	}
	m.Update(a.kwargs)
	return nil, nil
}

func fromKeys(_ *value.Map, a *arguments) (any, error) {
	keys, err := value.Iterate(a.at(0))
	m := value.NewMap(len(keys))
	for i := 0; i < len(keys) && err == nil; i++ {
		err = SetKey(m, keys[i], a.at(1))
	}
	return m, err
}

func popKey(m *value.Map, a *arguments) (any, error) {
	key := a.key(0)
	if item, ok := m.Get(key); ok {
		if value.Missing(item) == nil {
			m.Delete(key)
		}
		return item, nil
	} else if !a.has(1) {
		return nil, fmt.Errorf("the dict has no key %s", value.Repr(key))
	}
	return a.at(1), nil
}

func popLast(m *value.Map, _ *arguments) (any, error) {
	if m.Len() == 0 {
		return nil, errors.New("popitem(): the dict is empty")
	}
	last := value.Tuple{m.Keys()[m.Len()-1], m.Values()[m.Len()-1]}
	m.Delete(last[0])
	return last, nil
}

func setDefault(m *value.Map, a *arguments) (any, error) {
	if item, ok := m.Get(a.key(0)); ok {
		return item, nil
	}
	return a.at(1), SetKey(m, a.at(0), a.at(1))
}
