package jinja

import (
	"html"
	"strings"

	"gplay/internal/value"
	"gplay/internal/xslices"
)

// Jinja's filters escape, safe and tojson give Markup: a string that is not
// escaped again, and that escapes what is added to it. Here it is a string whose
// identity the session has noted. Like Markup, it is plain text once stored.

// Safe returns text as Markup.
func (s *Session) Safe(text string) string {
	if text == "" {
		return text
	}
	if s.safe == nil {
		s.safe = map[value.TextID]bool{}
	}
	text = strings.Clone(text)
	s.safe[value.IDOf(text)] = true
	return text
}

// IsSafe reports whether v is Markup.
func (s *Session) IsSafe(v any) bool {
	text, ok := v.(string)
	return ok && s.safe != nil && s.safe[value.IDOf(text)]
}

// Escape returns the text of v as HTML, which Markup already is.
func (s *Session) Escape(v any) string {
	if s.IsSafe(v) {
		return value.Str(v)
	}
	return html.EscapeString(value.Str(v))
}

// LikeText returns the result of an operation on source: Markup if source is,
// and never the vaulted string itself.
func (s *Session) LikeText(source, result any) any {
	if text, ok := result.(string); ok && s.IsSafe(source) {
		return s.Safe(text)
	}
	return s.Untagged(result)
}

// Untagged returns v as a value that is neither Markup nor a vaulted string.
func (s *Session) Untagged(v any) any {
	if s.IsSafe(v) {
		return strings.Clone(value.Str(v))
	}
	return value.Untagged(v)
}

// escapeOperand escapes a string, or those in a list or dict of arguments.
func (s *Session) escapeOperand(v any, depth int) any {
	if _, isText := v.(string); isText {
		return s.Escape(v)
	}
	if items, ok := value.AsSlice(v); ok && depth > 0 {
		return like(v, xslices.Map(items, func(item any) any { return s.escapeOperand(item, depth-1) }))
	}
	if m, ok := v.(*value.Map); ok && depth > 0 {
		m = m.Clone()
		for key, item := range m.All() {
			m.Set(key, s.escapeOperand(item, depth-1))
		}
		return m
	}
	return v
}

// safeMethod makes a method of str one of Markup.
func (s *Session) safeMethod(method any, name string) any {
	function, ok := method.(value.Func)
	if !ok {
		return method
	}
	return value.Func(func(args []any, kwargs *value.Map) (any, error) {
		switch {
		case name == "format" || name == "format_map" || name == "join":
			args, _ = value.AsSlice(s.escapeOperand(value.Tuple(args), 2))
			kwargs, _ = s.escapeOperand(kwargs, 1).(*value.Map)
		case name == "replace" && len(args) > 1:
			args[1] = s.escapeOperand(args[1], 0)
		}
		result, err := function(args, kwargs)
		if text, ok := result.(string); ok {
			return s.Safe(text), err
		}
		return result, err
	})
}
