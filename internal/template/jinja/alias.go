package jinja

import (
	"gplay/internal/value"
	"gplay/internal/xslices"
)

// In Ansible a list or dict that was written as a literal is copied whenever it
// enters or leaves a call or a filter, and output is copied as it is written.
// That shows only in a template that changes values in place, so only such a
// template pays for it.

// literal notes that v, a list or dict, was written as a literal.
func (e *execution) literal(v any) any {
	if e.template.Mutates {
		if e.session.literals == nil {
			e.session.literals = map[any]bool{}
		}
		e.session.literals[v] = true
	}
	return v
}

func (s *Session) isLiteral(v any) bool {
	switch v.(type) {
	case *value.List, *value.Map:
		return s.literals[v]
	}
	return false
}

// detached returns v with copies in place of the literals in it.
func (s *Session) detached(v any) any {
	if s.literals == nil {
		return v
	}
	return s.copied(v, s.isLiteral, 0)
}

// snapshot returns v as it is now, whatever the template changes later.
func (e *execution) snapshot(v any) any {
	if !e.template.Mutates {
		return v
	}
	return e.session.copied(v, func(any) bool { return true }, 0)
}

// copied copies the chosen lists and dicts. Past a limit it stops, and leaves
// the error to the next step or to whatever reads the value.
func (s *Session) copied(v any, chosen func(any) bool, depth int) any {
	if depth > value.MaxDepth || s.step(1) != nil {
		return v
	}
	copyAll := func(items []any) []any {
		return xslices.Map(items, func(item any) any { return s.copied(item, chosen, depth+1) })
	}
	switch v := v.(type) {
	case value.Tuple:
		return value.Tuple(copyAll(v))
	case *value.List:
		if chosen(v) {
			return value.NewList(copyAll(v.Items())...)
		}
	case *value.Map:
		if chosen(v) {
			m := value.NewMap(v.Len())
			for i, item := range copyAll(v.Values()) {
				m.Set(v.Keys()[i], item)
			}
			return m
		}
	}
	return v
}
