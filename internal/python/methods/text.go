package methods

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gplay/internal/python/pyfmt"
	"gplay/internal/python/pystr"
	"gplay/internal/value"
)

var textMethods = map[string]method[string]{
	"capitalize":   simple(pystr.Capitalize),
	"casefold":     simple(pystr.Fold),
	"lower":        simple(pystr.Lower),
	"swapcase":     simple(pystr.SwapCase),
	"title":        simple(pystr.Title),
	"upper":        simple(pystr.Upper),
	"isascii":      simple(pystr.IsASCII),
	"islower":      simple(pystr.IsLower),
	"istitle":      simple(pystr.IsTitle),
	"isupper":      simple(pystr.IsUpper),
	"isidentifier": simple(isIdentifier),
	"isprintable":  simple(func(text string) bool { return text == "" || every(text, unicode.IsPrint) }),
	"isalnum":      allChars(func(char rune) bool { return unicode.In(char, unicode.L, unicode.N) }),
	"isalpha":      allChars(unicode.IsLetter),
	"isdecimal":    allChars(unicode.IsDigit),
	"isdigit":      allChars(isDigit),
	"isnumeric":    allChars(unicode.IsNumber),
	"isspace":      allChars(pystr.IsSpace),
	"strip":        stripper(strings.TrimFunc),
	"lstrip":       stripper(strings.TrimLeftFunc),
	"rstrip":       stripper(strings.TrimRightFunc),
	"find":         finder(strings.Index, false),
	"rfind":        finder(strings.LastIndex, false),
	"index":        finder(strings.Index, true),
	"rindex":       finder(strings.LastIndex, true),
	"startswith":   affixTest(strings.HasPrefix),
	"endswith":     affixTest(strings.HasSuffix),
	"removeprefix": affixRemover(strings.TrimPrefix),
	"removesuffix": affixRemover(strings.TrimSuffix),
	"ljust":        padder(func(_, _ int) int { return 0 }),
	"rjust":        padder(func(room, _ int) int { return room }),
	"center":       padder(func(room, width int) int { return room/2 + room&width&1 }),
	"partition":    partitioner(false),
	"rpartition":   partitioner(true),
	"split":        {"sep= maxsplit=", split},
	"rsplit":       {"sep= maxsplit=", splitFromRight},
	"splitlines":   {"keepends=", splitLines},
	"count":        {"sub start? end?", countText},
	"encode":       {"encoding= errors=", encode},
	"expandtabs":   {"tabsize=", expandTabs},
	"format":       {"...", format},
	"format_map":   {"mapping", formatMap},
	"join":         {"iterable", join},
	"maketrans":    {"x y? z?", makeTranslation},
	"replace":      {"old new count=", replace},
	"translate":    {"table", translate},
	"zfill":        {"width", zeroFill},
}

func every(text string, is func(rune) bool) bool {
	return text != "" && !strings.ContainsFunc(text, func(char rune) bool { return !is(char) })
}

func allChars(is func(rune) bool) method[string] {
	return simple(func(text string) bool { return every(text, is) })
}

func isDigit(char rune) bool {
	return unicode.IsDigit(char) || strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉⓪①②③④⑤⑥⑦⑧⑨", char)
}

func isIdentifier(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return (first == '_' || unicode.In(first, unicode.L, unicode.Nl)) && every(text, func(char rune) bool {
		return unicode.In(char, unicode.L, unicode.Nl, unicode.Nd, unicode.Mn, unicode.Mc, unicode.Pc)
	})
}

func stripper(trim func(string, func(rune) bool) string) method[string] {
	return method[string]{"chars?", func(text string, a *arguments) (any, error) {
		if a.at(0) == nil {
			return trim(text, pystr.IsSpace), nil
		}
		chars := a.text(0, "")
		return trim(text, func(char rune) bool { return strings.ContainsRune(chars, char) }), nil
	}}
}

// window applies the arguments start and end, which follow the first.
func window(text string, a *arguments) (part string, start int, ok bool) {
	if len(a.values) < 2 {
		return text, 0, true
	}
	chars := value.Chars(text)
	start, end := a.bound(1, len(chars), 0), min(a.bound(2, len(chars), len(chars)), len(chars))
	if start > end {
		return "", 0, false
	}
	return strings.Join(chars[start:end], ""), start, true
}

func finder(find func(text, sub string) int, mustFind bool) method[string] {
	return method[string]{"sub start? end?", func(text string, a *arguments) (any, error) {
		part, start, ok := window(text, a)
		if at := find(part, a.text(0, "")); ok && at >= 0 {
			return start + utf8.RuneCountInString(part[:at]), nil
		} else if mustFind {
			return nil, errors.New("substring not found")
		}
		return -1, nil
	}}
}

func countText(text string, a *arguments) (any, error) {
	sub := a.text(0, "")
	if part, _, ok := window(text, a); ok {
		return strings.Count(part, sub), nil
	}
	return 0, nil
}

func affixTest(has func(text, affix string) bool) method[string] {
	return method[string]{"affix start? end?", func(text string, a *arguments) (any, error) {
		part, _, ok := window(text, a)
		affixes, several := a.at(0).(value.Tuple)
		if !several {
			affixes = a.values[:1]
		}
		return slices.ContainsFunc(affixes, func(affix any) bool { return has(part, a.asText(affix)) }) && ok, nil
	}}
}

func affixRemover(trim func(text, affix string) string) method[string] {
	return method[string]{"affix", func(text string, a *arguments) (any, error) { return trim(text, a.text(0, "")), nil }}
}

func padder(left func(room, width int) int) method[string] {
	return method[string]{"width fillchar?", func(text string, a *arguments) (any, error) {
		width, fill := max(a.number(0, 0), 0), a.text(1, " ")
		if utf8.RuneCountInString(fill) != 1 {
			return nil, errors.New("the fill character must be exactly one character long")
		}
		room := max(width-utf8.RuneCountInString(text), 0)
		padding, err := pystr.Repeat(fill, room)
		if err != nil {
			return nil, err
		}
		cut := left(room, width) * len(fill)
		return padding[:cut] + text + padding[cut:], nil
	}}
}

func zeroFill(text string, a *arguments) (any, error) {
	zeros, err := pystr.Repeat("0", max(a.number(0, 0), 0)-utf8.RuneCountInString(text))
	if strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+") {
		return text[:1] + zeros + text[1:], err
	}
	return zeros + text, err
}

func expandTabs(text string, a *arguments) (any, error) {
	var out strings.Builder
	size, column := a.number(0, 8), 0
	for char := range strings.SplitSeq(text, "") {
		switch {
		case char == "\n" || char == "\r":
			column = 0
		case char != "\t":
			column++
		case size > value.MaxText-out.Len():
			return nil, value.ErrTooLong
		case size > 0:
			char, column = strings.Repeat(" ", size-column%size), 0
		default:
			char = ""
		}
		out.WriteString(char)
	}
	return out.String(), nil
}

func format(text string, a *arguments) (any, error) { return pyfmt.Format(text, a.values, a.kwargs) }

func formatMap(text string, a *arguments) (any, error) {
	mapping, _ := a.at(0).(value.Mapping)
	return pyfmt.Format(text, nil, mapping)
}

func replace(text string, a *arguments) (any, error) {
	return pystr.Replace(text, a.text(0, ""), a.text(1, ""), a.number(2, -1))
}

func makeTranslation(_ string, a *arguments) (any, error) {
	table := value.NewMap(0)
	if given, ok := a.at(0).(*value.Map); ok && !a.has(1) {
		for key, item := range given.All() {
			if text, ok := key.(string); ok && utf8.RuneCountInString(text) == 1 {
				key = int([]rune(text)[0])
			} else if _, ok := value.AsInt(key); !ok {
				a.wrongType("single characters or integers as keys", key)
			}
			table.Set(key, item)
		}
		return table, nil
	}
	from, to := []rune(a.text(0, "")), []rune(a.asText(a.at(1)))
	if len(from) != len(to) {
		return nil, errors.New("the first two arguments of maketrans() must have equal length")
	}
	for i, char := range from {
		table.Set(int(char), int(to[i]))
	}
	for _, char := range a.text(2, "") {
		table.Set(int(char), nil)
	}
	return table, nil
}

func translate(text string, a *arguments) (any, error) {
	table, ok := a.at(0).(value.Mapping)
	if !ok {
		a.wrongType("a dict", a.at(0))
		return nil, nil
	}
	chars := value.Chars(text)
	for i, char := range chars {
		code, _ := utf8.DecodeRuneInString(char)
		to, found := table.Get(int(code))
		if code, ok := to.(int); ok && 0 <= code && code <= utf8.MaxRune {
			chars[i] = string(rune(code))
		} else if to != nil {
			chars[i] = a.asText(to)
		} else if found {
			chars[i] = ""
		}
	}
	return pystr.Join(chars, "")
}
