package filters

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"gplay/internal/python/methods"
	"gplay/internal/python/pystr"
	"gplay/internal/python/shlex"
	"gplay/internal/template/jinja"
	"gplay/internal/value"
	"gplay/internal/value/convert"
	"gplay/internal/xslices"
)

func textFilters() table {
	return table{
		"string":     tagged(onStr(func(text string) string { return text })),
		"lower":      keepingMarkup(onStr(pystr.Lower)),
		"upper":      keepingMarkup(onStr(pystr.Upper)),
		"capitalize": keepingMarkup(onStr(pystr.Capitalize)),
		"title":      onStr(title),
		"wordcount":  onStr(wordCount),
		"trim":       keepingMarkup(plain(trim, opt("chars", nil))),
		"center":     keepingMarkup(plain(center, opt("width", 80))),
		"replace":    plain(replace, need("old"), need("new"), opt("count", nil)),
		"format":     tagged(open(jinja.Plain, format)),
		"split":      open(jinja.Plain, split),
		"quote":      tagged(plain(shellQuote)),
		"join":       lazy(join, opt("d", ""), opt("attribute", nil)),
	}
}

// onStr defines a filter of the text form of any value.
func onStr[R any](f func(string) R) jinja.Filter {
	return plain(func(_ *call, in any) (any, error) { return f(value.Str(in)), nil })
}

// onText defines a filter that takes only a string.
func onText[R any](f func(string) R) jinja.Filter {
	return plain(func(c *call, in any) (any, error) { return f(c.text(in)), nil })
}

func textMethod(text, name string, args []any, kwargs *value.Map) (any, error) {
	method, _ := methods.Lookup(text, name)
	return method.(value.Callable).Call(args, kwargs)
}

func trim(c *call, in any) (any, error)   { return textMethod(value.Str(in), "strip", c.arg, nil) }
func center(c *call, in any) (any, error) { return textMethod(value.Str(in), "center", c.arg, nil) }
func split(c *call, in any) (any, error)  { return textMethod(c.text(in), "split", c.Args, c.Kwargs) }

func title(text string) string {
	var out strings.Builder
	isGap := func(char rune) bool { return pystr.IsSpace(char) || strings.ContainsRune("-({[<", char) }
	for text != "" {
		word := strings.TrimLeftFunc(text, isGap)
		rest := strings.TrimLeftFunc(word, func(char rune) bool { return !isGap(char) })
		_, first := utf8.DecodeRuneInString(word)
		out.WriteString(text[:len(text)-len(word)] + pystr.Upper(word[:first]) + pystr.Lower(word[first:len(word)-len(rest)]))
		text = rest
	}
	return out.String()
}

func isWordChar(char rune) bool { return char == '_' || unicode.In(char, unicode.L, unicode.N) }

func wordCount(text string) int {
	return len(strings.FieldsFunc(text, func(char rune) bool { return !isWordChar(char) }))
}

func replace(c *call, in any) (any, error) {
	return pystr.Replace(value.Str(in), value.Str(c.arg[0]), value.Str(c.arg[1]), c.integerOr(c.arg[2], -1))
}

func format(c *call, in any) (any, error) {
	if c.Kwargs.Len() == 0 {
		return c.Binary("%", value.Str(in), value.Tuple(c.Args))
	} else if len(c.Args) > 0 {
		return nil, errors.New("takes arguments with names or without, but not both")
	}
	return c.Binary("%", value.Str(in), c.Kwargs)
}

func shellQuote(_ *call, in any) (any, error) {
	text := convert.String(in)
	// Each quote becomes five characters.
	if len(text)+4*strings.Count(text, "'") > value.MaxText {
		return nil, value.ErrTooLong
	}
	return shlex.Quote(text), nil
}

func join(c *call, in any) (any, error) {
	get := c.getter(c.arg[1], nil)
	size := 0
	text, err := pystr.Join(xslices.Map(c.items(in), func(item any) string {
		if size > value.MaxText || !c.running() {
			return ""
		}
		part := c.str(get(item))
		size += len(part)
		return part
	}), c.str(c.arg[0]))
	if size > value.MaxText {
		return nil, value.ErrTooLong
	}
	return c.Untagged(text), err
}
