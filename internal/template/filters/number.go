package filters

import (
	"errors"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"gplay/internal/python/pymath"
	"gplay/internal/python/pystr"
	"gplay/internal/value"
)

func numberFilters() table {
	return table{
		"int":   lazy(toInt, opt("default", 0), opt("base", 10)),
		"float": lazy(toFloat, opt("default", 0.0)),
		"abs":   plain(absolute),
		"round": plain(round, opt("precision", 0), opt("method", "common")),
		"log":   plain(logarithm, opt("base", math.E)),
		"pow":   plain(func(c *call, in any) (any, error) { return power(c.number(in), c.number(c.arg[0])) }, need("y")),
		"root":  plain(root, opt("base", 2)),
	}
}

// numeral prepares text for parsing: Python reads the digits of any script.
func numeral(text string) string {
	return strings.Map(func(char rune) rune {
		if char <= unicode.MaxASCII || !unicode.IsDigit(char) {
			return unicode.ToLower(char)
		}
		zero := char
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (char-zero)%10
	}, pystr.Strip(text))
}

var basePrefixes = map[string]int{"0b": 2, "0o": 8, "0x": 16}

// parseInteger is int(text, base).
func parseInteger(text string, base int) (any, bool) {
	if n, err := strconv.Atoi(text); err == nil && base == 10 {
		return n, true
	}
	text = numeral(text)
	digits := strings.TrimLeft(text, "+-")
	sign := text[:len(text)-len(digits)]
	if named := basePrefixes[digits[:min(2, len(digits))]]; named != 0 && (base == named || base == 0) {
		base, digits = named, strings.TrimPrefix(digits[2:], "_")
	} else if base == 0 {
		base = 10
	}
	if base < 2 || base > 36 || strings.Contains("_"+digits+"_", "__") || strings.ContainsAny(digits, "+-") {
		return nil, false
	}
	return value.ParseInt(sign+strings.ReplaceAll(digits, "_", ""), base)
}

var floatForm = regexp.MustCompile(strings.ReplaceAll(`^[-+]?((D\.?|(D)?\.D)(e[-+]?D)?|inf|infinity|nan)$`, "D", `\d+(_\d+)*`))

// asFloat is float(v).
func asFloat(v any) (float64, bool) {
	if data, ok := v.(value.Bytes); ok {
		v = string(data)
	}
	text, ok := v.(string)
	if !ok {
		return value.AsFloat(v)
	}
	text = numeral(text)
	if !floatForm.MatchString(text) {
		return 0, false
	} else if strings.HasSuffix(text, "nan") {
		return math.NaN(), true
	}
	// The form is right, and a number too large reads as infinity.
	f, _ := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	return f, true
}

var errNotFinite = errors.New("the number is not finite")

func toInt(c *call, in any) (any, error) {
	switch v := in.(type) {
	case int, *big.Int:
		return in, nil
	case float64:
		if math.IsInf(v, 0) {
			return nil, errNotFinite
		}
	case string:
		if base, ok := value.AsInt(c.arg[1]); ok {
			if n, ok := parseInteger(v, base); ok {
				return n, nil
			}
		}
	}
	if f, ok := asFloat(in); ok && value.IsFinite(f) {
		return value.Whole(f), nil
	}
	return c.arg[0], nil
}

func toFloat(c *call, in any) (any, error) {
	f, ok := asFloat(in)
	if _, isBig := in.(*big.Int); isBig && !value.IsFinite(f) {
		return nil, value.ErrFloatOverflow
	}
	if !ok {
		return c.arg[0], nil
	}
	return f, nil
}

func absolute(c *call, in any) (any, error) {
	if n, ok := value.AsBig(in); ok {
		return value.FromBig(new(big.Int).Abs(n)), nil
	}
	return math.Abs(c.number(in)), nil
}

// maxPlaces is more decimal places than any number here has, on either side.
const maxPlaces = 5000

func round(c *call, in any) (any, error) {
	places := max(-maxPlaces, min(c.integerOr(c.arg[0], 0), maxPlaces))
	f := c.number(in)
	switch c.text(c.arg[1]) {
	case "ceil":
		return roundWith(math.Ceil, f, places)
	case "floor":
		return roundWith(math.Floor, f, places)
	case "common":
	default:
		return nil, errors.New("method must be common, ceil or floor")
	}
	if n, ok := value.AsBig(in); ok {
		return value.FromBig(roundToEven(new(big.Rat).SetInt(n), places).Num()), nil
	}
	switch {
	case !value.IsFinite(f) && c.arg[0] == nil:
		return nil, errNotFinite
	case !value.IsFinite(f):
		return f, nil
	case c.arg[0] == nil:
		return value.Whole(math.RoundToEven(f)), nil
	}
	rounded, _ := roundToEven(new(big.Rat).SetFloat64(f), places).Float64()
	return math.Copysign(rounded, f), nil
}

func roundWith(direction func(float64) float64, f float64, places int) (any, error) {
	scale := math.Pow10(places)
	rounded := direction(f*scale) / scale
	if !value.IsFinite(rounded) {
		return nil, errNotFinite
	} else if rounded == 0 {
		return 0.0, nil // Python rounds to an integer, which has no -0.
	}
	return rounded, nil
}

func roundToEven(x *big.Rat, places int) *big.Rat {
	scale, _ := new(big.Rat).SetString("1e" + strconv.Itoa(places))
	x.Mul(x, scale)
	floor, rest := new(big.Int).DivMod(x.Num(), x.Denom(), new(big.Int))
	if half := rest.Lsh(rest, 1).Cmp(x.Denom()); half > 0 || (half == 0 && floor.Bit(0) == 1) {
		floor.Add(floor, big.NewInt(1))
	}
	return x.Quo(x.SetInt(floor), scale)
}

var errDomain = errors.New("the result is not a real number, or is too large")

func logarithm(c *call, in any) (any, error) {
	x, base := c.number(in), c.number(c.arg[0])
	switch {
	case x <= 0 || base <= 0 || base == 1:
		return nil, errDomain
	case base == 10:
		return pymath.Log10(x), nil
	}
	return pymath.Log(x) / pymath.Log(base), nil
}

func power(x, y float64) (any, error) {
	result := pymath.Pow(x, y)
	if !value.IsFinite(result) && value.IsFinite(x) && value.IsFinite(y) {
		return nil, errDomain
	}
	return result, nil
}

func root(c *call, in any) (any, error) {
	degree, ok := asFloat(c.arg[0])
	c.expect(ok, "a number", c.arg[0])
	if degree == 0 {
		return nil, errDomain
	}
	return power(c.number(in), 1/degree)
}
