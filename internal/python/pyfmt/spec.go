package pyfmt

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"gplay/internal/python/datetime"
	"gplay/internal/value"
)

// spec says how to write one value.
type spec struct {
	fill                        string
	align, sign, grouping, kind byte
	alternate, noNegativeZero   bool
	width, precision            int // precision is -1 when not given
}

func (s spec) checkSize() error {
	if s.width > value.MaxText/len(s.fill) || s.precision > value.MaxText {
		return value.ErrTooLong
	}
	return nil
}

func parseSpec(text string, isNumber bool) (spec, error) {
	const aligns = "<>=^"
	var s spec
	rest := text
	if _, size := utf8.DecodeRuneInString(rest); size < len(rest) && strings.IndexByte(aligns, rest[size]) >= 0 {
		s.fill, rest = rest[:size], rest[size:]
	}
	s.align = take(&rest, aligns)
	s.sign = take(&rest, "+- ")
	s.noNegativeZero = take(&rest, "z") != 0
	s.alternate = take(&rest, "#") != 0
	if s.fill == "" && take(&rest, "0") != 0 {
		s.fill = "0"
		if s.align == 0 && isNumber {
			s.align = '='
		}
	}
	if s.fill == "" {
		s.fill = " "
	}
	if s.align == 0 && isNumber {
		s.align = '>'
	}
	s.width = max(takeNumber(&rest), 0)
	s.grouping = take(&rest, ",_")
	s.precision = -1
	dotted := take(&rest, ".") != 0
	if dotted {
		s.precision = takeNumber(&rest)
	}
	s.kind = take(&rest, "bcdeEfFgGnosxX%")
	if rest != "" || (dotted && s.precision < 0) {
		return s, fmt.Errorf("invalid format specifier %s", value.Repr(text))
	}
	return s, s.checkSize()
}

// Value is Python's format(v, specifier).
func Value(v any, specifier string) (string, error) {
	if specifier == "" {
		return value.Str(v), nil
	}
	if moment, ok := v.(value.Time); ok {
		return datetime.Format(specifier, moment), nil
	}
	f, isNumber := value.AsFloat(v)
	s, err := parseSpec(specifier, isNumber)
	if err != nil {
		return "", err
	}
	kindIn := func(kinds string) bool { return strings.IndexByte(kinds, s.kind) >= 0 }
	n, isInt := value.AsBig(v)
	isInt = isInt && s.precision < 0 && !s.noNegativeZero
	_, isFloat := v.(float64)
	unsigned := s.sign == 0 && !s.alternate && s.grouping == 0 && !s.noNegativeZero
	switch text, isText := v.(string); {
	case s.grouping == ',' && kindIn("boxX"), s.grouping != 0 && s.kind == 'n':
	case isText && kindIn("\x00s") && unsigned && s.align != '=':
		return s.text(text), nil
	case isInt && s.kind == 'c' && unsigned:
		char, err := character(v)
		return s.pad("", char), err
	case isInt && kindIn("\x00bdnoxX"):
		return s.integer(n), nil
	case isNumber && kindIn("eEfFgG%"), isFloat && kindIn("\x00n"):
		return s.float(f), nil
	}
	return "", fmt.Errorf("the format %s does not suit a value of type '%s'", value.Repr(specifier), value.TypeName(v))
}

func (s spec) pad(prefix, body string) string {
	room := max(s.width-len(prefix)-utf8.RuneCountInString(body), 0)
	switch s.align {
	case '>':
		return strings.Repeat(s.fill, room) + prefix + body
	case '=':
		return prefix + strings.Repeat(s.fill, room) + body
	case '^':
		return strings.Repeat(s.fill, room/2) + prefix + body + strings.Repeat(s.fill, room-room/2)
	}
	return prefix + body + strings.Repeat(s.fill, room)
}

func (s spec) text(text string) string {
	count := 0
	for i := range text {
		if count == s.precision {
			return s.pad("", text[:i])
		}
		count++
	}
	return s.pad("", text)
}

func (s spec) signOf(negative bool) string {
	if negative {
		return "-"
	} else if s.sign == '+' || s.sign == ' ' {
		return string(s.sign)
	}
	return ""
}

func (s spec) integer(n *big.Int) string {
	base, groupSize := 10, 3
	prefix := s.signOf(n.Sign() < 0)
	if i := strings.IndexByte("boxX", s.kind); i >= 0 {
		base, groupSize = []int{2, 8, 16, 16}[i], 4
		if s.alternate {
			prefix += "0" + string(s.kind)
		}
	}
	digits := strings.TrimPrefix(n.Text(base), "-")
	if s.kind == 'X' {
		digits = strings.ToUpper(digits)
	}
	digits = strings.Repeat("0", max(s.precision-len(digits), 0)) + digits
	return s.pad(prefix, s.group(digits, groupSize, len(prefix)))
}

// group separates digits. Zeros that fill the width, less others characters,
// are separated too.
func (s spec) group(digits string, size, others int) string {
	if s.grouping == 0 || digits == "" {
		return digits
	}
	if s.fill == "0" && s.align == '=' {
		room := s.width - others
		digits = strings.Repeat("0", max(room-(room-1)/(size+1)-len(digits), 0)) + digits
	}
	var out strings.Builder
	for i := range len(digits) {
		if i > 0 && (len(digits)-i)%size == 0 {
			out.WriteByte(s.grouping)
		}
		out.WriteByte(digits[i])
	}
	return out.String()
}

func (s spec) float(f float64) string {
	suffix := ""
	if s.kind == '%' {
		f, suffix = f*100, "%"
	}
	body := s.magnitude(math.Abs(f))
	negative := math.Signbit(f) && !math.IsNaN(f)
	if mantissa, _, _ := strings.Cut(body, "e"); s.noNegativeZero && strings.Trim(mantissa, "0.") == "" {
		negative = false
	}
	if strings.IndexByte("EFG", s.kind) >= 0 {
		body = strings.ToUpper(body)
	}
	sign, fraction := s.signOf(negative), strings.TrimLeft(body, decimals)
	whole := s.group(body[:len(body)-len(fraction)], 3, len(sign)+len(fraction)+len(suffix))
	return s.pad(sign, whole+fraction+suffix)
}

func (s spec) magnitude(f float64) string {
	if !value.IsFinite(f) {
		return value.FormatFloat(f)
	}
	precision := s.precision
	if precision < 0 {
		precision = 6
	}
	var text string
	switch {
	case s.kind == 0 && s.precision < 0:
		text = value.FormatFloat(f)
	case s.kind == 'e' || s.kind == 'E':
		text = strconv.FormatFloat(f, 'e', precision, 64)
	case s.kind == 'f' || s.kind == 'F' || s.kind == '%':
		text = strconv.FormatFloat(f, 'f', precision, 64)
	default:
		text = s.general(f, max(precision, 1))
	}
	if s.alternate && !strings.Contains(text, ".") {
		whole := len(text) - len(strings.TrimLeft(text, decimals))
		text = text[:whole] + "." + text[whole:]
	}
	return text
}

// general is the format g, and its variant with no letter, which keeps ".0".
func (s spec) general(f float64, precision int) string {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', precision-1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	exponent = "e" + exponent
	if power >= -4 && power < precision && (s.kind != 0 || power < precision-1) {
		mantissa, exponent = strconv.FormatFloat(f, 'f', precision-1-power, 64), ""
	}
	if !s.alternate && strings.Contains(mantissa, ".") {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	if s.kind == 0 && exponent == "" && !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	return mantissa + exponent
}
