package value

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// JSONOptions are the arguments of Python's json.dumps. The zero value gives
// its defaults.
type JSONOptions struct {
	// Indent, if set, puts each item on its own line, this many spaces deeper.
	Indent *int
	// IndentText, if not empty, is Indent with other text than spaces.
	IndentText string
	SortKeys   bool
	// Unicode keeps characters outside ASCII, as ensure_ascii=False does.
	Unicode bool
	// Separators are what follows an item and what follows a key.
	Separators *[2]string
	// RefuseNaN makes NaN and the infinities errors, as allow_nan=False does.
	RefuseNaN bool
	// Ansible is the encoder of to_json. It turns keys into text before it
	// sorts them, and refuses bytes.
	Ansible bool
}

// maxIndent bounds the indentation of one level.
const maxIndent = 1 << 16

// JSON returns v as Python's json.dumps writes it. A *Template is written as
// its text, a date in ISO form, and a *Vaulted still encrypted.
func JSON(v any, options JSONOptions) (string, error) {
	w := jsonWriter{JSONOptions: options, comma: ", ", colon: ": "}
	if options.Indent != nil || options.IndentText != "" {
		w.lines, w.comma = true, ","
	}
	if options.Indent != nil && options.IndentText == "" {
		if *options.Indent > maxIndent {
			return "", fmt.Errorf("the indent is larger than the limit of %d", maxIndent)
		}
		w.IndentText = strings.Repeat(" ", max(*options.Indent, 0))
	}
	if options.Separators != nil {
		w.comma, w.colon = options.Separators[0], options.Separators[1]
	}
	if err := w.write(v, 0); err != nil {
		return "", err
	}
	return w.out.String(), nil
}

type jsonWriter struct {
	JSONOptions
	out          strings.Builder
	lines        bool
	comma, colon string
}

func (w *jsonWriter) write(v any, depth int) error {
	if depth > MaxDepth {
		return ErrTooDeep
	} else if w.out.Len()+depth*len(w.IndentText) > MaxText {
		return fmt.Errorf("the JSON text is longer than the limit of %d MiB", MaxText>>20)
	}
	switch v := v.(type) {
	case string:
		w.text(v)
	case *Template:
		w.text(v.Text)
	case Bytes:
		if w.Ansible {
			_, err := w.word(v)
			return err
		}
		w.text(string(v))
	case Time:
		w.text(v.ISO("T"))
	case *Vaulted:
		return w.mapping(MapOf("__ansible_vault", v.Ciphertext), depth)
	case *Undefined:
		return v.Err()
	case Tuple, *List:
		items, _ := AsSlice(v)
		return w.members("[]", len(items), depth, func(i int) error { return w.write(items[i], depth+1) })
	case Mapping:
		return w.mapping(v, depth)
	default:
		word, err := w.word(v)
		w.out.WriteString(word)
		return err
	}
	return nil
}

// word returns the form of a value that JSON writes without quotes.
func (w *jsonWriter) word(v any) (string, error) {
	switch v := v.(type) {
	case nil:
		return "null", nil
	case bool:
		return strings.ToLower(Repr(v)), nil
	case int, *big.Int:
		return Repr(v), nil
	case float64:
		switch {
		case IsFinite(v):
			return FormatFloat(v), nil
		case w.RefuseNaN:
			return "", fmt.Errorf("JSON has no number %s", FormatFloat(v))
		case math.IsNaN(v):
			return "NaN", nil
		}
		return strings.Replace(FormatFloat(v), "inf", "Infinity", 1), nil
	}
	return "", fmt.Errorf("a value of type '%s' cannot be written as JSON", TypeName(v))
}

func (w *jsonWriter) breakLine(depth int) {
	if w.lines {
		w.out.WriteByte('\n')
		for range depth {
			w.out.WriteString(w.IndentText)
		}
	}
}

// members writes count members of a list or map between a pair of brackets.
func (w *jsonWriter) members(brackets string, count, depth int, member func(i int) error) error {
	w.out.WriteByte(brackets[0])
	for i := range count {
		if i > 0 {
			w.out.WriteString(w.comma)
		}
		w.breakLine(depth + 1)
		if err := member(i); err != nil {
			return err
		}
	}
	if count > 0 {
		w.breakLine(depth)
	}
	w.out.WriteByte(brackets[1])
	return nil
}

func (w *jsonWriter) mapping(m Mapping, depth int) (err error) {
	if w.Ansible && slices.ContainsFunc(m.Keys(), func(key any) bool { return TypeName(key) != "str" }) {
		if m, err = w.withTextKeys(m); err != nil {
			return err
		}
	}
	keys := m.Keys()
	if w.SortKeys {
		if keys, err = SortedKeys(m); err != nil {
			return err
		}
	}
	return w.members("{}", len(keys), depth, func(i int) error {
		name, err := w.key(keys[i])
		if err != nil {
			return err
		}
		w.text(name)
		w.out.WriteString(w.colon)
		item, _ := m.Get(keys[i])
		return w.write(item, depth+1)
	})
}

func (w *jsonWriter) withTextKeys(m Mapping) (Mapping, error) {
	converted := NewMap(m.Len())
	for key, item := range ToMap(m).All() {
		name, err := w.key(key)
		if err != nil {
			return nil, err
		}
		converted.Set(name, item)
	}
	return converted, nil
}

func (w *jsonWriter) key(key any) (string, error) {
	if text, ok := AsText(key); ok {
		return text, nil
	}
	word, err := w.word(key)
	if err != nil {
		return "", fmt.Errorf("the %s %s cannot be a key in JSON", TypeName(key), Repr(key))
	}
	return word, nil
}

func (w *jsonWriter) text(text string) {
	w.out.WriteByte('"')
	start := 0
	for i := 0; i < len(text); {
		b := text[i]
		if b >= ' ' && b != '"' && b != '\\' && (b < 0x7f || w.Unicode) {
			i++
			continue
		}
		w.out.WriteString(text[start:i])
		char, size := utf8.DecodeRuneInString(text[i:])
		switch short := strings.IndexByte(jsonEscaped, b); {
		case short >= 0:
			w.out.WriteString(`\` + jsonEscapes[short:short+1])
		case char == utf8.RuneError && size == 1:
			fmt.Fprintf(&w.out, `\udc%02x`, b)
		case char > 0xffff:
			high, low := utf16.EncodeRune(char)
			fmt.Fprintf(&w.out, `\u%04x\u%04x`, high, low)
		default:
			fmt.Fprintf(&w.out, `\u%04x`, char)
		}
		i += size
		start = i
	}
	w.out.WriteString(text[start:])
	w.out.WriteByte('"')
}

// The characters with a short escape, and the letters of those escapes.
const (
	jsonEscaped = "\"\\\b\f\n\r\t/"
	jsonEscapes = `"\bfnrt/`
)
