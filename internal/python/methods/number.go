package methods

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"gplay/internal/value"
)

var numberMethods = map[string]method[any]{
	"conjugate": simple(func(n any) any { return n }),
	"is_integer": simple(func(n any) bool {
		f, isFloat := n.(float64)
		return !isFloat || (f == math.Trunc(f) && !math.IsInf(f, 0))
	}),
	"as_integer_ratio": {"", func(n any, _ *arguments) (any, error) {
		f, isFloat := n.(float64)
		if !isFloat {
			return value.Tuple{n, 1}, nil
		}
		ratio := new(big.Rat).SetFloat64(f)
		if ratio == nil {
			return nil, fmt.Errorf("%s is no ratio of integers", value.Str(f))
		}
		return value.Tuple{value.FromBig(ratio.Num()), value.FromBig(ratio.Denom())}, nil
	}},
}

var integerMethods = map[string]method[*big.Int]{
	"bit_length": simple((*big.Int).BitLen),
	"bit_count":  simple(func(n *big.Int) int { return strings.Count(n.Text(2), "1") }),
	"to_bytes":   {"length= byteorder=", toBytes},
}

func numberAttribute(number any, name string) (any, bool) {
	n, isInt := value.AsBig(number)
	if isInt {
		number = value.FromBig(n)
	}
	switch {
	case name == "real", name == "numerator" && isInt:
		return number, true
	case name == "denominator" && isInt:
		return 1, true
	case name == "imag" && isInt:
		return 0, true
	case name == "imag":
		return 0.0, true
	}
	if bound, ok := bind(integerMethods, n, name); ok && isInt {
		return bound, true
	}
	return bind(numberMethods, number, name)
}

func toBytes(n *big.Int, a *arguments) (any, error) {
	size, order := a.number(0, 1), a.text(1, "big")
	switch {
	case size > value.MaxText:
		return nil, value.ErrTooLong
	case n.Sign() < 0 || size < (n.BitLen()+7)/8:
		return nil, errors.New("the integer does not fit into those bytes")
	case order != "big" && order != "little":
		return nil, errors.New("byteorder must be 'little' or 'big'")
	}
	data := n.FillBytes(make([]byte, size))
	if order == "little" {
		slices.Reverse(data)
	}
	return value.Bytes(data), nil
}
