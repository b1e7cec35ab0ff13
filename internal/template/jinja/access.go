package jinja

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"gplay/internal/python/methods"
	"gplay/internal/value"
)

// attr is of.name: an attribute or method first, then an item. key is name.
func attr(of any, name string, key any) any {
	if v, ok := methods.Lookup(of, name); ok {
		return v
	}
	if v, ok := ownItem(of, key); ok {
		return v
	}
	return missing(of, key)
}

// item is of[key]: an item first, then an attribute or method.
func item(of, key any) any {
	if v, ok := ownItem(of, key); ok {
		return v
	}
	if name, isName := key.(string); isName {
		if v, ok := methods.Lookup(of, name); ok {
			return v
		}
	}
	return missing(of, key)
}

func missing(of, key any) any {
	if undefined, ok := of.(*value.Undefined); ok {
		return undefined
	}
	return &value.Undefined{Reason: "object of type '" + value.TypeName(of) + "' has no attribute " + value.Repr(key)}
}

func ownItem(of, key any) (any, bool) {
	switch of := of.(type) {
	case value.Mapping:
		return of.Get(key)
	case *value.List:
		if i, ok := position(key, of.Len()); ok {
			return of.At(i), true
		}
	case value.Tuple:
		if i, ok := position(key, len(of)); ok {
			return of[i], true
		}
	case value.Bytes:
		if i, ok := position(key, len(of)); ok {
			return int(of[i]), true
		}
	case string:
		return character(of, key)
	}
	return nil, false
}

// character reads no more of text than lies before the index, or after it.
func character(text string, key any) (any, bool) {
	i, isIndex := value.AsInt(key)
	for ; isIndex && text != ""; i -= cmp.Compare(i, 0) {
		_, first := utf8.DecodeRuneInString(text)
		_, last := utf8.DecodeLastRuneInString(text)
		switch {
		case i == 0:
			return value.Untagged(text[:first]), true
		case i == -1:
			return value.Untagged(text[len(text)-last:]), true
		case i > 0:
			text = text[first:]
		default:
			text = text[:len(text)-last]
		}
	}
	return nil, false
}

func position(key any, size int) (int, bool) {
	i, ok := value.AsInt(key)
	if i < 0 {
		i += size
	}
	return i, ok && i >= 0 && i < size
}

// sliceOf is of[start:stop:step]. A bound that was left out is nil.
func sliceOf(of any, bounds [3]any) (any, error) {
	switch of := of.(type) {
	case *value.List:
		items, err := methods.Slice(of.Len(), bounds, of.At)
		return value.NewList(items...), err
	case value.Tuple:
		items, err := methods.Slice(len(of), bounds, func(i int) any { return of[i] })
		return value.Tuple(items), err
	case string:
		all := value.Chars(of)
		chars, err := methods.Slice(len(all), bounds, func(i int) string { return all[i] })
		return strings.Join(chars, ""), err
	case value.Bytes:
		data, err := methods.Slice(len(of), bounds, func(i int) byte { return of[i] })
		return value.Bytes(data), err
	}
	return nil, fmt.Errorf("a '%s' cannot be sliced", value.TypeName(of))
}
