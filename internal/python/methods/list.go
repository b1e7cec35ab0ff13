package methods

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gplay/internal/value"
	"gplay/internal/xslices"
)

var listMethods = map[string]method[*value.List]{
	"append": {"item", func(list *value.List, a *arguments) (any, error) { return nil, grow(list, a.values) }},
	"clear": {"", func(list *value.List, _ *arguments) (any, error) {
		list.Replace(nil)
		return nil, nil
	}},
	"copy":    simple(func(list *value.List) any { return value.ListOf(list.Items()) }),
	"count":   {"item", countItems},
	"extend":  {"iterable", extend},
	"index":   {"item start? stop?", indexOf},
	"insert":  {"index item", insert},
	"pop":     {"index?", popItem},
	"remove":  {"item", remove},
	"reverse": {"", reverse},
	"sort":    {"key= reverse=", sortList},
}

func grow(list *value.List, items []any) error {
	if list.Len()+len(items) > value.MaxItems {
		return value.ErrTooMany
	}
	list.Append(items...)
	return nil
}

func extend(list *value.List, a *arguments) (any, error) {
	items, err := value.Iterate(a.at(0))
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(items, func(item any) bool { return value.Missing(item) != nil }); at >= 0 {
		return nil, cmp.Or(grow(list, items[:at]), value.Missing(items[at]))
	}
	return nil, grow(list, items)
}

// position finds item from start on, or gives -1.
func position(list *value.List, item any, start, stop int) (int, error) {
	for i := start; i < min(stop, list.Len()); i++ {
		if err := value.Missing(list.At(i)); err != nil {
			return -1, err
		} else if value.Equal(list.At(i), item) {
			return i, nil
		}
	}
	return -1, nil
}

func countItems(list *value.List, a *arguments) (any, error) {
	for count, from := 0, 0; ; count++ {
		at, err := position(list, a.at(0), from, list.Len())
		if at < 0 {
			return count, err
		}
		from = at + 1
	}
}

func indexOf(list *value.List, a *arguments) (any, error) {
	at, err := position(list, a.at(0), a.bound(1, list.Len(), 0), a.bound(2, list.Len(), list.Len()))
	if at < 0 && err == nil {
		err = fmt.Errorf("%s is not in the list", value.Repr(a.at(0)))
	}
	return at, err
}

func insert(list *value.List, a *arguments) (any, error) {
	at := a.number(0, 0)
	if at < 0 {
		at += list.Len()
	}
	items := list.Items()
	at = min(max(at, 0), len(items))
	list.Replace(slices.Concat(items[:at], a.values[1:], items[at:]))
	return nil, nil
}

func removeAt(list *value.List, at int) any {
	items := list.Items()
	if value.Missing(items[at]) == nil {
		list.Remove(at)
	}
	return items[at]
}

func popItem(list *value.List, a *arguments) (any, error) {
	at := a.number(0, -1)
	if at < 0 {
		at += list.Len()
	}
	if at < 0 || at >= list.Len() {
		return nil, errors.New("pop index out of range")
	}
	return removeAt(list, at), nil
}

func remove(list *value.List, a *arguments) (any, error) {
	at, err := indexOf(list, a)
	if err == nil {
		removeAt(list, at.(int))
	}
	return nil, err
}

func reverse(list *value.List, _ *arguments) (any, error) {
	items := slices.Clone(list.Items())
	slices.Reverse(items)
	list.Replace(items)
	return nil, nil
}

func sortList(list *value.List, a *arguments) (any, error) {
	key := func(item any) (any, error) { return item, nil }
	if function, ok := a.at(0).(value.Callable); ok && a.kwargs.Has("key") {
		key = func(item any) (any, error) { return function.Call([]any{item}, nil) }
	} else if a.at(0) != nil {
		return nil, errors.New("sort() takes only key=, which is a function, and reverse=")
	}
	sorted, err := Sorted(list.Items(), key, value.Truth(a.at(1)), value.Compare)
	if err == nil {
		list.Replace(sorted)
	}
	return nil, err
}

// Sorted is Python's sorted(): stable, also in reverse.
func Sorted(items []any, key func(any) (any, error), descending bool, compare func(a, b any) (int, error)) ([]any, error) {
	type keyed struct{ key, item any }
	var err error
	entries := make([]keyed, len(items))
	for i, item := range items {
		entries[i].item = item
		if entries[i].key, err = key(item); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(entries, func(a, b keyed) int {
		if descending {
			a, b = b, a
		}
		order := 0
		if err == nil {
			order, err = compare(a.key, b.key)
		}
		return order % value.Unordered
	})
	return xslices.Map(entries, func(entry keyed) any { return entry.item }), err
}

// Slice is sequence[start:stop:step]. A bound that was left out is nil.
func Slice[T any](size int, bounds [3]any, at func(int) T) ([]T, error) {
	var numbers [3]int
	for i, bound := range bounds {
		n, ok := value.AsInt(bound)
		if !ok && bound != nil {
			return nil, fmt.Errorf("a slice's bounds must be integers or none, not '%s'", value.TypeName(bound))
		}
		numbers[i] = max(-size-1, min(n, size+1))
	}
	step := numbers[2]
	if bounds[2] == nil {
		step = 1
	} else if step == 0 {
		return nil, errors.New("a slice's step cannot be zero")
	}
	low, high := 0, size
	ends := [2]int{low, high}
	if step < 0 {
		low, high = -1, size-1
		ends = [2]int{high, low}
	}
	for i, n := range numbers[:2] {
		if n < 0 {
			n += size
		}
		if bounds[i] != nil {
			ends[i] = max(low, min(n, high))
		}
	}
	var picked []T
	for i := ends[0]; (ends[1]-i)*step > 0; i += step {
		picked = append(picked, at(i))
	}
	return picked, nil
}
