package jinja

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"gplay/internal/python/pyfmt"
	"gplay/internal/python/pymath"
	"gplay/internal/python/pystr"
	"gplay/internal/value"
)

// maxBits bounds the integers that * and ** may build.
const maxBits = 1 << 16

var (
	errDivision = errors.New("division by zero")
	errTooLarge = value.LimitError(fmt.Sprintf("the number is larger than the limit of %d bits", maxBits))
)

func arithmetic(op string, left, right any) (any, error) {
	if op == "~" {
		return concatenate(left, right)
	}
	if a, ok := value.AsInt(left); ok {
		if b, ok := value.AsInt(right); ok && a == int(int32(a)) && b == int(int32(b)) {
			switch op {
			case "+":
				return a + b, nil
			case "-":
				return a - b, nil
			case "*":
				return a * b, nil
			case "%":
				if b != 0 {
					return (a%b + b) % b, nil
				}
			}
		}
	}
	if a, ok := value.AsFloat(left); ok {
		if b, ok := value.AsFloat(right); ok {
			x, leftIsInt := value.AsBig(left)
			y, rightIsInt := value.AsBig(right)
			if leftIsInt && rightIsInt && (op != "**" || b >= 0) {
				return integerArithmetic(op, x, y)
			}
			if (leftIsInt && !value.IsFinite(a)) || (rightIsInt && !value.IsFinite(b)) {
				return nil, value.ErrFloatOverflow
			}
			return floatArithmetic(op, a, b)
		}
	}
	return otherArithmetic(op, left, right)
}

func concatenate(left, right any) (any, error) {
	left, err := value.Plain(left)
	if err != nil {
		return nil, err
	}
	if right, err = value.Plain(right); err != nil {
		return nil, err
	}
	return join(value.Str(left), value.Str(right))
}

func join[T string | value.Bytes](left, right T) (any, error) {
	if len(left)+len(right) > value.MaxText {
		return nil, value.ErrTooLong
	}
	return left + right, nil
}

func integerArithmetic(op string, a, b *big.Int) (any, error) {
	result := new(big.Int)
	switch op {
	case "+":
		result.Add(a, b)
	case "-":
		result.Sub(a, b)
	case "*":
		if a.BitLen()+b.BitLen() > maxBits {
			return nil, errTooLarge
		}
		result.Mul(a, b)
	case "**":
		if a.BitLen() > 1 && (b.BitLen() > 32 || int64(a.BitLen()-1)*b.Int64() > maxBits) {
			return nil, errTooLarge
		}
		result.Exp(a, b, nil)
	default:
		return integerDivision(op, a, b)
	}
	return value.FromBig(result), nil
}

func integerDivision(op string, a, b *big.Int) (any, error) {
	if b.Sign() == 0 {
		return nil, errDivision
	}
	if op == "/" {
		f, _ := new(big.Rat).SetFrac(a, b).Float64()
		if !value.IsFinite(f) {
			return nil, value.ErrFloatOverflow
		}
		if a.Sign() == 0 {
			f = math.Copysign(0, float64(b.Sign())) // A Rat has no -0.
		}
		return f, nil
	}
	quotient, remainder := new(big.Int).QuoRem(a, b, new(big.Int))
	if remainder.Sign() != 0 && remainder.Sign() != b.Sign() {
		quotient.Sub(quotient, big.NewInt(1))
		remainder.Add(remainder, b)
	}
	if op == "%" {
		return value.FromBig(remainder), nil
	}
	return value.FromBig(quotient), nil
}

func floatArithmetic(op string, a, b float64) (any, error) {
	switch op {
	case "+":
		return a + b, nil
	case "-":
		return a - b, nil
	case "*":
		return a * b, nil
	case "**":
		result := pymath.Pow(a, b)
		if !value.IsFinite(result) && value.IsFinite(a) && value.IsFinite(b) {
			return nil, fmt.Errorf("%s ** %s is not a finite real number", value.FormatFloat(a), value.FormatFloat(b))
		}
		return result, nil
	}
	if b == 0 {
		return nil, errDivision
	}
	remainder := math.Mod(a, b)
	if remainder != 0 && (remainder < 0) != (b < 0) {
		remainder += b
	}
	switch op {
	case "%":
		return math.Copysign(remainder, b), nil
	case "//":
		return math.Copysign(math.Round((a-remainder)/b), a/b), nil
	}
	return a / b, nil
}

func otherArithmetic(op string, left, right any) (any, error) {
	for i, side := range [...]any{left, right} {
		if undefined, ok := side.(*value.Undefined); ok {
			return nil, undefined.Err()
		}
		if object, ok := side.(value.HasBinary); ok {
			if result, ok, err := object.Binary(op, [...]any{right, left}[i], i == 1); ok || err != nil {
				return result, err
			}
		}
	}
	if result, applies, err := sequenceArithmetic(op, left, right); applies {
		return result, err
	}
	return nil, fmt.Errorf("unsupported operand type(s) for %s: '%s' and '%s'", op, value.TypeName(left), value.TypeName(right))
}

func sequenceArithmetic(op string, left, right any) (result any, applies bool, err error) {
	if _, isCount := value.AsInt(left); isCount && op == "*" {
		left, right = right, left
	}
	count, isCount := value.AsInt(right)
	text, isText := left.(string)
	data, isBytes := left.(value.Bytes)
	items, isSequence := value.AsSlice(left)
	sameType := value.TypeName(left) == value.TypeName(right)
	switch {
	case op == "%" && isText:
		result, err = pyfmt.Percent(text, right)
	case op == "+" && isBytes && sameType:
		more, _ := right.(value.Bytes)
		result, err = join(data, more)
	case op == "+" && isText && sameType:
		result, err = join(text, value.Str(right))
	case op == "*" && isText && isCount:
		result, err = pystr.Repeat(text, count)
	case op == "+" && isSequence && sameType:
		more, _ := value.AsSlice(right)
		if len(items)+len(more) > value.MaxItems {
			return nil, true, value.ErrTooMany
		}
		result = like(left, slices.Concat(items, more))
	case op == "*" && isSequence && isCount:
		if count > value.MaxItems/max(1, len(items)) {
			return nil, true, value.ErrTooMany
		}
		result = like(left, slices.Repeat(items, max(0, count)))
	default:
		return nil, false, nil
	}
	return result, true, err
}

// like returns items as the kind of sequence that model is.
func like(model any, items []any) any {
	if list, ok := model.(*value.List); ok {
		return list.With(items)
	}
	return value.Tuple(items)
}
