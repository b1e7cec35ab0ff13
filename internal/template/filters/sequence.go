package filters

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"unicode/utf8"

	"gplay/internal/python/pystr"
	"gplay/internal/template/jinja"
	"gplay/internal/value"
	"gplay/internal/xslices"
)

func sequenceFilters() table {
	length := lazy(func(c *call, in any) (any, error) { return c.length(in), nil })
	return table{
		"length":  length,
		"count":   length,
		"first":   end("first", func(int) int { return 0 }),
		"last":    end("last", func(size int) int { return size - 1 }),
		"list":    lazy(func(c *call, in any) (any, error) { return listFrom(in, slices.Clone(c.items(in))), nil }),
		"reverse": lazy(reverse),
		"sum":     lazy(sum, opt("attribute", nil), opt("start", 0)),
		"batch":   lazy(batch, need("linecount"), opt("fill_with", nil)),
		"slice":   lazy(columns, need("slices"), opt("fill_with", nil)),
		"flatten": lazy(flatten, opt("levels", nil), opt("skip_nulls", true)),
	}
}

func (c *call) length(v any) int {
	switch v := v.(type) {
	case interface{ Len() int }:
		return v.Len()
	case string:
		return utf8.RuneCountInString(v)
	case value.Bytes:
		return len(v)
	}
	tuple, ok := v.(value.Tuple)
	c.expect(ok, "something with a length", v)
	return len(tuple)
}

func end(name string, index func(size int) int) jinja.Filter {
	return lazy(func(_ *call, in any) (any, error) {
		if list, ok := in.(*value.List); ok && list.Len() > 0 {
			return list.At(index(list.Len())), nil
		}
		items, err := value.Iterate(in)
		if len(items) == 0 {
			return value.Undefinedf("No %s item, sequence was empty.", name), err
		}
		return items[index(len(items))], nil
	})
}

func reverse(c *call, in any) (any, error) {
	if text, ok := in.(string); ok {
		return pystr.Reverse(text), nil
	}
	items := slices.Clone(c.items(in))
	slices.Reverse(items)
	return value.NewList(items...), nil
}

func sum(c *call, in any) (any, error) {
	total := c.arg[1]
	if _, isText := total.(string); isText {
		return nil, errors.New("cannot add up strings; use join")
	}
	lost := 0.0 // what rounding took from a total of floats, which Python adds back
	items := xslices.Map(c.items(in), c.getter(c.arg[0], nil))
	if _, isList := total.(*value.List); isList {
		return c.concatenated(append([]any{total}, items...)), nil
	}
	for _, item := range items {
		next, err := c.Binary("+", total, c.defined(item))
		if err := cmp.Or(err, c.Stopped()); err != nil {
			return nil, err
		}
		if before, ok := total.(float64); ok {
			after, _ := next.(float64)
			added, _ := value.AsFloat(item)
			if math.Abs(before) < math.Abs(added) {
				before, added = added, before
			}
			lost += (before - after) + added
		}
		total = next
	}
	if f, ok := total.(float64); ok && value.IsFinite(lost) {
		return f + lost, nil
	}
	return total, nil
}

// concatenated adds up lists in one pass.
func (c *call) concatenated(lists []any) *value.List {
	total := value.NewList()
	for _, item := range lists {
		list, ok := item.(*value.List)
		c.expect(ok, "lists to add to a list", item)
		if c.room(float64(total.Len() + list.Len())) {
			total.Append(list.Items()...)
		}
	}
	return total
}

func batch(c *call, in any) (any, error) {
	var rows, row []any
	for _, item := range c.items(in) {
		if value.Equal(len(row), c.arg[0]) {
			rows, row = append(rows, value.NewList(row...)), nil
		}
		row = append(row, item)
	}
	if len(row) == 0 {
		return value.NewList(), nil
	}
	if c.arg[1] != nil && c.room(float64(c.integer(c.arg[0]))) {
		row = append(row, slices.Repeat(c.arg[1:], max(c.integer(c.arg[0]), len(row))-len(row))...)
	}
	return value.NewList(append(rows, value.NewList(row...))...), nil
}

func columns(c *call, in any) (any, error) {
	items, count := c.items(in), c.integer(c.arg[0])
	if count == 0 || !c.room(float64(count)) {
		return nil, errors.New("cannot make 0 slices")
	}
	size, longer := len(items)/count, len(items)%count
	result := value.NewList()
	for i := range count {
		start := i*size + min(i, longer)
		column := value.NewList(slices.Clone(items[start : start+size])...)
		if i < longer {
			column.Append(items[start+size])
		} else if c.arg[1] != nil {
			column.Append(c.arg[1])
		}
		result.Append(column)
	}
	return result, nil
}

func flatten(c *call, in any) (any, error) {
	levels := math.Inf(1)
	if c.arg[0] != nil {
		levels = c.number(c.arg[0])
	}
	return value.NewList(c.flattened(c.items(in), levels, value.Truth(c.arg[1]))...), nil
}

func (c *call) flattened(items []any, levels float64, skipNulls bool) (flat []any) {
	visited := 0
	var walk func(items []any, depth float64)
	walk = func(items []any, depth float64) {
		visited += len(items)
		if depth > value.MaxDepth {
			c.fail(value.ErrTooDeep)
		}
		for _, item := range items {
			if !c.room(float64(visited)) {
				return
			} else if inner, nested := value.AsSlice(c.defined(item)); nested && levels-depth >= 1 {
				walk(inner, depth+1)
			} else if !skipNulls || (item != nil && item != "None" && item != "null") {
				flat = append(flat, item)
			}
		}
	}
	walk(items, 0)
	return flat
}
