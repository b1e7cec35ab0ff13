package inventory

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gplay/internal/value"
)

// iniValue returns what text means in an INI inventory: the value of a Python
// literal if it is one, and otherwise the text itself.
func iniValue(text string, pos value.Pos) any {
	p := literalParser{rest: text}
	if v, ok := p.sequence("", 0); ok {
		return value.Trust(v, pos)
	}
	return value.Authored(text, pos)
}

// literalParser reads a Python literal. Tuples and sets become lists.
type literalParser struct{ rest string }

// take consumes token if it comes next. The token "" is the end of the text.
func (p *literalParser) take(token string) bool {
	p.rest = strings.TrimLeft(p.rest, " \t")
	if token == "" {
		return p.rest == "" || p.rest[0] == '#'
	}
	var found bool
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

// sequence reads items up to end. Outside brackets, one item with no comma is itself.
func (p *literalParser) sequence(end string, depth int) (any, bool) {
	var items []any
	for !p.take(end) {
		item, ok := p.item(depth)
		if !ok {
			return nil, false
		}
		if !p.take(",") {
			if len(items) == 0 && (end == "" || end == ")") {
				return item, p.take(end)
			}
			return value.NewList(append(items, item)...), p.take(end)
		}
		items = append(items, item)
	}
	return value.NewList(items...), end != "" || len(items) > 0
}

func (p *literalParser) item(depth int) (any, bool) {
	switch {
	case depth >= value.MaxDepth || p.take(""):
		return nil, false
	case p.take("["):
		return p.sequence("]", depth+1)
	case p.take("("):
		return p.sequence(")", depth+1)
	case p.take("{"):
		return p.braces(depth + 1)
	case p.take("True"):
		return true, true
	case p.take("False"):
		return false, true
	case p.take("None"):
		return nil, true
	case strings.IndexByte("+-.0123456789", p.rest[0]) >= 0:
		return p.number()
	}
	return p.text()
}

// braces reads a dict or a set.
func (p *literalParser) braces(depth int) (any, bool) {
	entries, isSet := value.NewMap(0), false
	for more := true; !p.take("}"); more = p.take(",") {
		key, ok := p.item(depth)
		if !more || !ok || !value.Hashable(key) {
			return nil, false
		}
		hasValue := p.take(":")
		if entries.Len() == 0 {
			isSet = !hasValue
		}
		var item any
		if hasValue {
			item, ok = p.item(depth)
		}
		if !ok || hasValue == isSet {
			return nil, false
		}
		entries.Set(key, item)
	}
	if isSet {
		return value.NewList(slices.Clone(entries.Keys())...), true
	}
	return entries, true
}

const decimalDigits = `\d(_?\d)*`

var (
	integerLiteral = regexp.MustCompile(`^(?i)(0x(_?[0-9a-f])+|0o(_?[0-7])+|0b(_?[01])+|[1-9](_?\d)*|0(_?0)*)$`)
	floatLiteral   = regexp.MustCompile(`^(?i)((` + decimalDigits + `)?\.` + decimalDigits + `|` + decimalDigits + `\.?)(e[-+]?` + decimalDigits + `)?$`)
	integerBases   = map[string]int{"0x": 16, "0o": 8, "0b": 2}
)

func (p *literalParser) number() (any, bool) {
	sign := ""
	if p.take("-") {
		sign = "-"
	} else {
		p.take("+")
	}
	p.take("")
	end := strings.IndexAny(p.rest, " \t,:#)]}")
	if end < 0 {
		end = len(p.rest)
	}
	token := p.rest[:end]
	p.rest = p.rest[end:]
	digits := strings.ToLower(strings.ReplaceAll(token, "_", ""))
	switch {
	case strings.Count(token, ".") > 1:
		return nil, false // an address, by far the commonest case
	case integerLiteral.MatchString(token):
		if base, prefixed := integerBases[digits[:min(2, len(digits))]]; prefixed {
			return value.ParseInt(sign+digits[2:], base)
		}
		return value.ParseInt(sign+digits, 10)
	case strings.ContainsAny(digits, ".e") && floatLiteral.MatchString(token):
		f, _ := strconv.ParseFloat(sign+digits, 64) // too large is infinity, as in Python
		return f, true
	}
	return nil, false
}

var stringStart = regexp.MustCompile(`^(?i)(u|r|b|rb|br)?('''|"""|'|")`)

// text reads a string, or several in a row.
func (p *literalParser) text() (any, bool) {
	var out []byte
	found := false
	for !p.take("") && strings.ContainsAny(p.rest[:min(3, len(p.rest))], `'"`) {
		start := stringStart.FindStringSubmatch(p.rest)
		if start == nil {
			break
		}
		p.rest = p.rest[len(start[0]):]
		if out, found = p.quoted(out, start[2], strings.ContainsAny(start[1], "rR")); !found {
			break
		}
	}
	return string(out), found
}

func (p *literalParser) quoted(out []byte, quote string, raw bool) ([]byte, bool) {
	for p.rest != "" {
		if rest, closed := strings.CutPrefix(p.rest, quote); closed {
			p.rest = rest
			return out, true
		}
		switch {
		case p.rest[0] != '\\' || len(p.rest) == 1:
			out, p.rest = append(out, p.rest[0]), p.rest[1:]
		case raw || strings.IndexByte(`\'"abfnrtvxuU01234567`, p.rest[1]) < 0:
			out, p.rest = append(out, p.rest[:2]...), p.rest[2:]
		default:
			char, ok := p.escape()
			if !ok {
				return nil, false
			}
			out = append(out, string(char)...)
		}
	}
	return nil, false
}

func (p *literalParser) escape() (rune, bool) {
	digits := p.rest[1:min(4, len(p.rest))]
	if digits = digits[:len(digits)-len(strings.TrimLeft(digits, "01234567"))]; digits != "" {
		code, _ := strconv.ParseInt(digits, 8, 32)
		p.rest = p.rest[1+len(digits):]
		return rune(code), true
	}
	char, _, rest, err := strconv.UnquoteChar(p.rest, p.rest[1])
	p.rest = rest
	return char, err == nil
}
