package value

import "errors"

// MaxDepth is how deeply lists and maps may nest.
const MaxDepth = 200

// ErrTooDeep reports a value past MaxDepth, as one that holds itself is.
var ErrTooDeep = errors.New("a value is nested more than 200 levels deep, or holds itself")

// ErrNotCalled reports a function in a template's result.
var ErrNotCalled = errors.New("the result is a function or method that was not called; a key named like a method is read as x['name']")

// Unstorable is an Object that cannot be part of a template's result.
type Unstorable interface {
	Refusal() error
}

// Resolver evaluates templates. A failure is returned as an *Undefined.
type Resolver interface {
	Resolve(t *Template) any
}

// View returns the stored value v as a template sees it: a *Template is
// evaluated by r, and a list or map becomes a private copy whose entries are
// evaluated when they are read. It costs the same for any size of v. A view
// belongs to one goroutine.
func View(v any, r Resolver) any {
	switch v := v.(type) {
	case *Template:
		return r.Resolve(v)
	case *Vaulted:
		plain, err := v.Open()
		if err != nil {
			return &Undefined{Cause: err}
		}
		return View(plain, r)
	case *List:
		return &List{cells: cells{items: v.Items(), shared: true, resolver: r}}
	case *Map:
		return &Map{cells: cells{items: v.all(), shared: true, resolver: r}, keys: v.keys, index: v.index, sharedKeys: true}
	}
	return v
}

// cells holds the items of a list or the values of a map.
type cells struct {
	items    []any
	shared   bool     // items belongs to another container too
	resolver Resolver // set while items may hold entries that were not viewed yet
	viewed   map[int]any
}

func needsView(v any) bool {
	switch v.(type) {
	case *Template, *Vaulted, *List, *Map:
		return true
	}
	return false
}

func (c *cells) at(i int) any {
	item := c.items[i]
	if c.resolver == nil || !needsView(item) {
		return item
	}
	if seen, ok := c.viewed[i]; ok {
		return seen
	}
	item = View(item, c.resolver)
	if c.viewed == nil {
		c.viewed = map[int]any{}
	}
	c.viewed[i] = item
	return item
}

func (c *cells) all() []any {
	if c.resolver == nil {
		return c.items
	}
	for i, item := range c.items {
		if !needsView(item) {
			continue
		}
		if seen, ok := c.viewed[i]; ok {
			item = seen
		} else {
			item = View(item, c.resolver)
		}
		c.unshare()
		c.items[i] = item
	}
	c.resolver, c.viewed = nil, nil
	return c.items
}

func (c *cells) unshare() {
	if c.shared {
		c.items, c.shared = append([]any(nil), c.items...), false
	}
}

// own makes items safe to change.
func (c *cells) own() {
	c.all()
	c.unshare()
}

// Plain evaluates all of v and returns it as data that is safe to store and to
// share. The error is the first Undefined in it. Omit stays.
func Plain(v any) (any, error) {
	v, _, err := settle(v, false, 0)
	return v, err
}

// Final is Plain for a template's result: it also drops the entries whose value
// is Omit, and makes tuples into lists.
func Final(v any) (any, error) {
	v, _, err := settle(v, true, 0)
	return v, err
}

func settle(v any, final bool, depth int) (result any, replaced bool, err error) {
	if depth > MaxDepth {
		return nil, false, ErrTooDeep
	}
	switch v := v.(type) {
	case *Undefined:
		return nil, false, v.Err()
	case Tuple:
		items, replaced, err := settleItems(v, final, depth)
		if final {
			return NewList(items...), true, err
		}
		return Tuple(items), replaced, err
	case *List:
		items, replaced, err := settleItems(v.Items(), final, depth)
		if !replaced {
			return v, false, err
		}
		return NewList(items...), true, err
	case Mapping:
		return settleMapping(v, final, depth)
	case Unstorable:
		if final {
			return nil, false, v.Refusal()
		}
	case Callable:
		if final {
			return nil, false, ErrNotCalled
		}
	}
	return v, false, nil
}

func settleItems(items []any, final bool, depth int) (result []any, replaced bool, err error) {
	for i, item := range items {
		item, differs, err := settle(item, final, depth+1)
		if err != nil {
			return nil, false, err
		}
		_, omitted := item.(Omit)
		omitted = omitted && final
		if (differs || omitted) && !replaced {
			result, replaced = append(make([]any, 0, len(items)), items[:i]...), true
		}
		if replaced && !omitted {
			result = append(result, item)
		}
	}
	if !replaced {
		return items, false, nil
	}
	return result, true, nil
}

func settleMapping(source Mapping, final bool, depth int) (any, bool, error) {
	m, isMap := source.(*Map)
	if !isMap {
		m = ToMap(source)
	}
	result := m
	for i, item := range m.all() {
		item, differs, err := settle(item, final, depth+1)
		if err != nil {
			return nil, false, err
		}
		_, omitted := item.(Omit)
		omitted = omitted && final
		if (differs || omitted) && result == m {
			result = m.Clone()
		}
		if omitted {
			result.Delete(m.keys[i])
		} else if differs {
			result.Set(m.keys[i], item)
		}
	}
	return result, result != m || !isMap, nil
}
