package pystr

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// codec is an encoding. Those of one byte a character, and UTF-8, have a
// highest character instead of a table.
type codec struct {
	name    string
	highest rune
	table   encoding.Encoding
}

func findCodec(name string) (codec, error) {
	c := codec{name: name}
	switch strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name)) {
	case "utf8":
		c.highest = utf8.MaxRune
	case "ascii", "usascii":
		c.highest = 0x7f
	case "latin1", "latin", "iso88591", "l1":
		c.highest = 0xff
	case "cp1252", "windows1252":
		c.table = charmap.Windows1252
	case "utf8sig":
		c.table = unicode.UTF8BOM
	case "utf16":
		c.table = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case "utf16le":
		c.table = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case "utf16be":
		c.table = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case "utf32":
		c.table = utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case "utf32le":
		c.table = utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case "utf32be":
		c.table = utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	default:
		return c, fmt.Errorf("the encoding '%s' is not supported", name)
	}
	return c, nil
}

// Encode is str.encode.
func Encode(text, name, onError string) (string, error) {
	c, err := findCodec(name)
	if err != nil {
		return "", err
	} else if c.table != nil {
		return c.table.NewEncoder().String(text)
	} else if c.highest == utf8.MaxRune {
		return text, nil
	}
	var out []byte
	for _, char := range text {
		switch {
		case char <= c.highest:
			out = append(out, byte(char))
		case onError == "replace":
			out = append(out, '?')
		case onError == "xmlcharrefreplace":
			out = fmt.Appendf(out, "&#%d;", char)
		case onError != "ignore":
			return "", fmt.Errorf("the text has a character that %s cannot encode", name)
		}
	}
	return string(out), nil
}

// Decode is bytes.decode.
func Decode(data, name, onError string) (string, error) {
	c, err := findCodec(name)
	if err != nil {
		return "", err
	} else if c.table != nil {
		text, err := c.table.NewDecoder().String(data)
		if back, _ := c.table.NewEncoder().String(text); strings.ContainsRune(text, utf8.RuneError) && back != data && onError != "replace" {
			return "", c.invalid()
		}
		return text, err
	}
	var out strings.Builder
	for data != "" {
		char, size := rune(data[0]), 1
		if c.highest == utf8.MaxRune {
			char, size = utf8.DecodeRuneInString(data)
		}
		switch {
		case char <= c.highest && (char != utf8.RuneError || size > 1):
			out.WriteRune(char)
		case onError == "replace":
			out.WriteRune(utf8.RuneError)
		case onError == "surrogateescape":
			out.WriteByte(data[0])
		case onError != "ignore":
			return "", c.invalid()
		}
		data = data[size:]
	}
	return out.String(), nil
}

func (c codec) invalid() error { return fmt.Errorf("the bytes are not valid %s", c.name) }
