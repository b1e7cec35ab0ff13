// Package pyfmt formats values as Python's % operator and str.format do.
package pyfmt

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"gplay/internal/value"
)

// Percent is format % arg. A tuple gives several arguments, and a mapping
// serves the fields written %(name)s.
func Percent(format string, arg any) (string, error) {
	p := percent{rest: format, whole: arg, args: []any{arg}}
	if tuple, ok := arg.(value.Tuple); ok {
		p.args = tuple
	}
	var out strings.Builder
	for {
		text, rest, found := strings.Cut(p.rest, "%")
		out.WriteString(text)
		p.rest = rest
		if !found {
			break
		}
		field, err := p.field()
		if err != nil {
			return "", err
		} else if out.Len()+len(field) > value.MaxText {
			return "", value.ErrTooLong
		}
		out.WriteString(field)
	}
	switch arg.(type) {
	case value.Mapping, *value.List, value.Bytes: // Python lets whatever has keys go unused.
	default:
		if len(p.args) > 0 {
			return "", errors.New("not all arguments converted during string formatting")
		}
	}
	return out.String(), nil
}

type percent struct {
	rest  string
	whole any
	args  []any
}

func (p *percent) next() (any, error) {
	if len(p.args) == 0 {
		return nil, errors.New("not enough arguments for format string")
	}
	arg := p.args[0]
	p.args = p.args[1:]
	return value.Plain(arg)
}

func (p *percent) field() (string, error) {
	if take(&p.rest, "%") != 0 {
		return "%", nil
	}
	if take(&p.rest, "(") != 0 {
		if err := p.selectKey(); err != nil {
			return "", err
		}
	}
	s, err := p.spec()
	if err != nil {
		return "", err
	}
	arg, err := p.next()
	if err != nil {
		return "", err
	}
	return s.convert(arg)
}

func (p *percent) selectKey() error {
	mapping, ok := p.whole.(value.Mapping)
	if !ok {
		return errors.New("format requires a mapping")
	}
	end := closing(p.rest, '(', ')')
	if end < 0 {
		return errors.New("incomplete format key")
	}
	arg, ok := mapping.Get(p.rest[:end])
	if !ok {
		return fmt.Errorf("the format names the missing key %s", value.Repr(p.rest[:end]))
	}
	p.args, p.rest = []any{arg}, p.rest[end+1:]
	return nil
}

func (p *percent) spec() (s spec, err error) {
	flags := p.rest[:len(p.rest)-len(strings.TrimLeft(p.rest, "-+ #0"))]
	p.rest = p.rest[len(flags):]
	s = spec{fill: " ", align: '>', precision: -1, alternate: strings.Contains(flags, "#")}
	if strings.Contains(flags, "+") {
		s.sign = '+'
	} else if strings.Contains(flags, " ") {
		s.sign = ' '
	}
	if s.width, err = p.size(); err != nil {
		return s, err
	}
	if take(&p.rest, ".") != 0 {
		if s.precision, err = p.size(); err != nil {
			return s, err
		}
		s.precision = max(s.precision, 0)
	}
	take(&p.rest, "hlL")
	if p.rest == "" {
		return s, errors.New("incomplete format")
	}
	s.kind, p.rest = p.rest[0], p.rest[1:]
	if strings.Contains(flags, "-") || s.width < 0 {
		s.align, s.width = '<', max(s.width, -s.width)
	} else if strings.Contains(flags, "0") && strings.IndexByte("srac", s.kind) < 0 {
		s.align, s.fill = '=', "0"
	}
	return s, s.checkSize()
}

func (p *percent) size() (int, error) {
	if take(&p.rest, "*") == 0 {
		return max(takeNumber(&p.rest), 0), nil
	}
	arg, err := p.next()
	n, ok := value.AsInt(arg)
	if err == nil && !ok {
		err = errors.New("* wants int")
	}
	return max(n, -math.MaxInt32), err
}

// convert formats the argument of a % field.
func (s spec) convert(arg any) (string, error) {
	switch s.kind {
	case 's', 'r', 'a':
		return s.text(textForm(arg, s.kind)), nil
	case 'c':
		if text, ok := arg.(string); ok && utf8.RuneCountInString(text) == 1 {
			return s.pad("", text), nil
		}
		char, err := character(arg)
		return s.pad("", char), err
	case 'd', 'i', 'u':
		if f, ok := arg.(float64); ok && value.IsFinite(f) {
			arg = value.Whole(f)
		}
		fallthrough
	case 'o', 'x', 'X':
		if n, ok := value.AsBig(arg); ok {
			return s.integer(n), nil
		}
	case 'e', 'E', 'f', 'F', 'g', 'G':
		if f, ok := value.AsFloat(arg); ok {
			return s.float(f), nil
		}
	default:
		return "", fmt.Errorf("unsupported format character %q", s.kind)
	}
	return "", fmt.Errorf("%%%c cannot format a value of type '%s'", s.kind, value.TypeName(arg))
}

// textForm is str, repr or ascii, by its first letter.
func textForm(v any, kind byte) string {
	switch kind {
	case 's':
		return value.Str(v)
	case 'r':
		return value.Repr(v)
	}
	var out strings.Builder
	for _, char := range value.Repr(v) {
		if char < utf8.RuneSelf {
			out.WriteRune(char)
		} else {
			out.WriteString(value.Escape(char))
		}
	}
	return out.String()
}

func character(v any) (string, error) {
	code, ok := value.AsInt(v)
	if !ok || code < 0 || code > utf8.MaxRune {
		return "", errors.New("the format c needs one character or its code")
	}
	return string(rune(code)), nil
}

// take removes and returns the first byte of text if it is one of choices.
func take(text *string, choices string) byte {
	if *text == "" || strings.IndexByte(choices, (*text)[0]) < 0 {
		return 0
	}
	first := (*text)[0]
	*text = (*text)[1:]
	return first
}

// takeNumber removes leading digits and returns their value, or -1.
func takeNumber(text *string) int {
	n := -1
	for digit := take(text, decimals); digit != 0; digit = take(text, decimals) {
		n = min(max(n, 0)*10+int(digit-'0'), math.MaxInt32)
	}
	return n
}

const decimals = "0123456789"

// closing finds the bracket that closes one opened just before text.
func closing(text string, opener, closer byte) int {
	depth := 1
	for i := range len(text) {
		switch text[i] {
		case opener:
			depth++
		case closer:
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}
