package value

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// FromBig returns n as an int where it fits.
func FromBig(n *big.Int) any {
	if n.IsInt64() {
		return int(n.Int64())
	}
	return n
}

// AsInt returns an int or a bool as an int.
func AsInt(v any) (int, bool) {
	switch v := v.(type) {
	case int:
		return v, true
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

// AsBig returns any integer or bool as a *big.Int, which must not be changed.
func AsBig(v any) (*big.Int, bool) {
	if n, ok := AsInt(v); ok {
		return big.NewInt(int64(n)), true
	}
	n, ok := v.(*big.Int)
	return n, ok
}

// ErrFloatOverflow is the error of an integer that AsFloat makes infinite.
var ErrFloatOverflow = errors.New("the integer is too large for a float")

// AsFloat returns any number or bool as a float64.
func AsFloat(v any) (float64, bool) {
	switch v := v.(type) {
	case float64:
		return v, true
	case *big.Int:
		f, _ := v.Float64()
		return f, true
	}
	n, ok := AsInt(v)
	return float64(n), ok
}

// IsFinite reports whether f is neither NaN nor an infinity.
func IsFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

// Whole is Python's int(f), for a finite f.
func Whole(f float64) any {
	n, _ := big.NewFloat(f).Int(nil)
	return FromBig(n)
}

// maxDigits bounds the quadratic work of parsing a number, as Python does.
const maxDigits = 4300

// ParseInt reads signed digits in base, with no prefix, at any size.
func ParseInt(digits string, base int) (any, bool) {
	if n, err := strconv.ParseInt(digits, base, 64); err == nil {
		return int(n), true
	}
	if len(digits) > maxDigits {
		return nil, false
	}
	n, ok := new(big.Int).SetString(digits, base)
	if !ok {
		return nil, false
	}
	return n, true
}

// ParseBool reads the spellings of a boolean that options and keywords accept.
func ParseBool(v any) (result, ok bool) {
	if text, isText := v.(string); isText {
		switch strings.ToLower(strings.TrimSpace(text)) {
		case "y", "yes", "on", "1", "true", "t":
			return true, true
		case "n", "no", "off", "0", "false", "f":
			return false, true
		}
		return false, false
	}
	f, isNumber := AsFloat(v)
	return f == 1, isNumber && (f == 0 || f == 1)
}

// FormatFloat returns f as Python prints it.
func FormatFloat(f float64) string {
	switch {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	}
	if size := math.Abs(f); size != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}
