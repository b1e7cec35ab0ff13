package jmespath

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"gplay/internal/python/pystr"
	"gplay/internal/value"
	"gplay/internal/xslices"
)

// function has a signature of types between spaces. "a|b" is either type,
// "[a]" is a list of that type, and "..." at the end repeats the last.
type function struct {
	signature string
	run       func(args []any) (any, error)
}

var functions = map[string]function{
	"abs":         {"number", abs},
	"avg":         {"[number]", average},
	"ceil":        {"number", rounding(math.Ceil)},
	"contains":    {"array|string any", contains},
	"ends_with":   {"string string", affix(strings.HasSuffix)},
	"floor":       {"number", rounding(math.Floor)},
	"join":        {"string [string]", join},
	"keys":        {"object", func(args []any) (any, error) { return value.NewList(iterate(args[0])...), nil }},
	"length":      {"string|array|object", func(args []any) (any, error) { return len(iterate(args[0])), nil }},
	"map":         {"expref array", mapItems},
	"max":         {"[number]|[string]", extreme(-1)},
	"max_by":      {"array expref", extreme(-1)},
	"merge":       {"object...", merge},
	"min":         {"[number]|[string]", extreme(1)},
	"min_by":      {"array expref", extreme(1)},
	"not_null":    {"any...", notNull},
	"reverse":     {"array|string", reverse},
	"sort":        {"[number]|[string]", sortItems},
	"sort_by":     {"array expref", sortItems},
	"starts_with": {"string string", affix(strings.HasPrefix)},
	"sum":         {"[number]", sum},
	"to_array":    {"any", toArray},
	"to_number":   {"any", toNumber},
	"to_string":   {"any", toString},
	"type":        {"any", func(args []any) (any, error) { return typeOf(args[0]), nil }},
	"values":      {"object", func(args []any) (any, error) { return valuesOf(args[0]) }},
}

func typeOf(v any) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case int, *big.Int, float64:
		return "number"
	case string:
		return "string"
	case *value.List, value.Tuple:
		return "array"
	case *value.Map:
		return "object"
	case expression:
		return "expref"
	}
	return value.TypeName(v)
}

func accepts(types string, v any) bool {
	actual := typeOf(v)
	for wanted := range strings.SplitSeq(types, "|") {
		if wanted == actual || (wanted == "any" && actual != "expref") {
			return true
		}
		other := func(item any) bool { return typeOf(item) != wanted[1:len(wanted)-1] }
		if wanted[0] == '[' && actual == "array" && !slices.ContainsFunc(iterate(v), other) {
			return true
		}
	}
	return false
}

func call(name string, args []any) (any, error) {
	f, ok := functions[name]
	if !ok {
		return nil, fmt.Errorf("there is no function %s()", name)
	}
	signature, repeats := strings.CutSuffix(f.signature, "...")
	types := strings.Fields(signature)
	if len(args) < len(types) || (len(args) > len(types) && !repeats) {
		return nil, fmt.Errorf("%s() takes %d argument(s), but got %d", name, len(types), len(args))
	}
	for i, arg := range args {
		if wanted := types[min(i, len(types)-1)]; !accepts(wanted, arg) {
			return nil, fmt.Errorf("argument %d of %s() must be %s, not %s", i+1, name, wanted, typeOf(arg))
		}
	}
	return f.run(args)
}

// iterate is for a value that its signature showed to have items.
func iterate(v any) []any {
	items, _ := value.Iterate(v)
	return items
}

func abs(args []any) (any, error) {
	if n, ok := value.AsBig(args[0]); ok {
		return value.FromBig(new(big.Int).Abs(n)), nil
	}
	f, _ := value.AsFloat(args[0])
	return math.Abs(f), nil
}

func rounding(round func(float64) float64) func([]any) (any, error) {
	return func(args []any) (any, error) {
		f, ok := args[0].(float64)
		if !ok {
			return args[0], nil
		} else if !value.IsFinite(f) {
			return nil, fmt.Errorf("cannot round %s", value.Repr(f))
		}
		return value.Whole(round(f)), nil
	}
}

// sum makes up for rounding errors, as Python's does.
func sum(args []any) (any, error) {
	whole, isWhole := new(big.Int), true
	var total, lost float64
	for _, item := range iterate(args[0]) {
		n, ok := value.AsBig(item)
		isWhole = isWhole && ok
		if ok {
			whole.Add(whole, n)
		}
		small, _ := value.AsFloat(item)
		large := total
		if math.Abs(small) > math.Abs(large) {
			large, small = small, large
		}
		total = large + small
		if !math.IsInf(total, 0) {
			lost += (large - total) + small
		}
	}
	if isWhole {
		return value.FromBig(whole), nil
	}
	return total + lost, nil
}

func average(args []any) (any, error) {
	count := len(iterate(args[0]))
	if count == 0 {
		return nil, nil
	}
	total, err := sum(args)
	f, _ := value.AsFloat(total)
	return f / float64(count), err
}

func contains(args []any) (any, error) {
	text, isText := args[0].(string)
	if !isText {
		return slices.ContainsFunc(iterate(args[0]), func(item any) bool { return value.Equal(item, args[1]) }), nil
	}
	part, ok := args[1].(string)
	if !ok {
		return nil, fmt.Errorf("contains() cannot look for a %s in a string", typeOf(args[1]))
	}
	return strings.Contains(text, part), nil
}

func affix(has func(text, part string) bool) func([]any) (any, error) {
	return func(args []any) (any, error) { return has(value.Str(args[0]), value.Str(args[1])), nil }
}

func join(args []any) (any, error) {
	return pystr.Join(xslices.Map(iterate(args[1]), value.Str), value.Str(args[0]))
}

func mapItems(args []any) (any, error) {
	each, _ := args[0].(expression)
	return collect(func(kept []any, item any) ([]any, error) {
		result, err := each(item)
		return append(kept, result), err
	})(args[1])
}

func merge(args []any) (any, error) {
	merged := value.NewMap(0)
	for _, arg := range args {
		m, _ := arg.(*value.Map)
		merged.Update(m)
	}
	return merged, nil
}

func notNull(args []any) (any, error) {
	for _, arg := range args {
		if arg != nil {
			return arg, nil
		}
	}
	return nil, nil
}

func reverse(args []any) (any, error) {
	items := slices.Clone(iterate(args[0]))
	slices.Reverse(items)
	if typeOf(args[0]) == "string" {
		return join([]any{"", value.Tuple(items)})
	}
	return value.NewList(items...), nil
}

// sorted orders args[0] by the expression args[1], if there is one. direction
// is 1 or -1, and equal items keep their order in both.
func sorted(args []any, direction int) (items []any, err error) {
	keyList := args[0]
	if len(args) > 1 {
		if keyList, err = mapItems([]any{args[1], args[0]}); err != nil {
			return nil, err
		} else if !accepts("[number]|[string]", keyList) {
			return nil, fmt.Errorf("the keys to order by must be all numbers or all strings")
		}
	}
	keys, source := iterate(keyList), iterate(args[0])
	order := make([]int, len(keys))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		sign, _ := value.Compare(keys[a], keys[b])
		return sign * direction
	})
	return xslices.Map(order, func(i int) any { return source[i] }), nil
}

func sortItems(args []any) (any, error) {
	items, err := sorted(args, 1)
	return value.NewList(items...), err
}

func extreme(direction int) func([]any) (any, error) {
	return func(args []any) (any, error) {
		items, err := sorted(args, direction)
		if len(items) == 0 {
			return nil, err
		}
		return items[0], nil
	}
}

func toArray(args []any) (any, error) {
	if typeOf(args[0]) == "array" {
		return args[0], nil
	}
	return value.NewList(args[0]), nil
}

func toNumber(args []any) (any, error) {
	text, isText := args[0].(string)
	if typeOf(args[0]) == "number" {
		return args[0], nil
	} else if !isText || strings.ContainsAny(text, "xX") {
		return nil, nil
	}
	text = strings.TrimSpace(text)
	if n, ok := value.ParseInt(text, 10); ok {
		return n, nil
	} else if f, err := strconv.ParseFloat(text, 64); err == nil {
		return f, nil
	}
	return nil, nil
}

func toString(args []any) (any, error) {
	if typeOf(args[0]) == "string" {
		return args[0], nil
	}
	return value.JSON(args[0], value.JSONOptions{Separators: &[2]string{",", ":"}})
}
