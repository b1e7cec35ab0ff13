package value

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
)

// Equal is Python's ==.
func Equal(a, b any) bool { return new(equality).equal(a, b, 0) }

// equality notes the pairs that it has met. Since one difference ends the walk,
// a pair that comes again is equal.
type equality struct{ met memo[[2]any, bool] }

func (e *equality) equal(a, b any, depth int) bool {
	switch a := a.(type) {
	case nil:
		return b == nil
	case string:
		other, ok := b.(string)
		return ok && a == other
	case bool, int, float64, *big.Int:
		order, ok := compareNumbers(a, b)
		return ok && order == 0
	case *Template:
		other, ok := b.(*Template)
		return ok && a.Text == other.Text
	case Tuple, *List, Mapping:
		return depth <= MaxDepth && (identical(a, b) || e.metBefore(a, b) || e.contents(a, b, depth+1))
	case Ordered:
		order, ok := a.Compare(b)
		return ok && order == 0
	}
	return reflect.TypeOf(a).Comparable() && a == b
}

func (e *equality) metBefore(a, b any) bool {
	if !e.met.due() {
		return false
	}
	pair := [2]any{identity(a), identity(b)}
	met := e.met.results[pair]
	e.met.results[pair] = true
	return met
}

func (e *equality) contents(a, b any, depth int) bool {
	items := func(x, y any) bool { return e.equal(x, y, depth) }
	switch a := a.(type) {
	case Tuple:
		other, ok := b.(Tuple)
		return ok && slices.EqualFunc(a, other, items)
	case *List:
		other, ok := b.(*List)
		return ok && a.Len() == other.Len() && slices.EqualFunc(a.Items(), other.Items(), items)
	case Mapping:
		other, ok := b.(Mapping)
		return ok && a.Len() == other.Len() && !slices.ContainsFunc(a.Keys(), func(key any) bool {
			x, _ := a.Get(key)
			y, found := other.Get(key)
			return !found || !items(x, y)
		})
	}
	return false
}

// Unordered is what Compare gives when a number is NaN: every comparison with
// it is false.
const Unordered = 2

// Compare orders a and b as Python's < does: -1, 0, 1 or Unordered.
func Compare(a, b any) (int, error) { return compare(a, b, 0) }

func compare(a, b any, depth int) (int, error) {
	if order, ok := compareNumbers(a, b); ok {
		return order, nil
	}
	switch a := a.(type) {
	case string:
		if other, ok := b.(string); ok {
			return cmp.Compare(a, other), nil
		}
	case Bytes:
		if other, ok := b.(Bytes); ok {
			return cmp.Compare(a, other), nil
		}
	case Tuple:
		if other, ok := b.(Tuple); ok {
			return compareItems(a, other, depth)
		}
	case *List:
		if other, ok := b.(*List); ok {
			return compareItems(a.Items(), other.Items(), depth)
		}
	case Ordered:
		if order, ok := a.Compare(b); ok {
			return order, nil
		}
	}
	if err := Missing(a, b); err != nil {
		return 0, err
	}
	return 0, fmt.Errorf("cannot order a value of type '%s' against one of type '%s'", TypeName(a), TypeName(b))
}

// Sorted returns a copy of items in Python's order, or an error if they have none.
func Sorted(items []any) ([]any, error) {
	var failure error
	items = slices.Clone(items)
	slices.SortStableFunc(items, func(a, b any) int {
		order, err := Compare(a, b)
		if err != nil {
			failure = err
		}
		return order
	})
	return items, failure
}

// SortedKeys is Sorted for the keys of m.
func SortedKeys(m Mapping) ([]any, error) { return Sorted(m.Keys()) }

func compareItems(a, b []any, depth int) (int, error) {
	if depth > MaxDepth {
		return 0, ErrTooDeep
	}
	for i := range min(len(a), len(b)) {
		if !Equal(a[i], b[i]) {
			return compare(a[i], b[i], depth+1)
		}
	}
	return cmp.Compare(len(a), len(b)), nil
}

func compareNumbers(a, b any) (int, bool) {
	if x, ok := AsInt(a); ok {
		if y, ok := AsInt(b); ok {
			return cmp.Compare(x, y), true
		}
	}
	x, isNumberA := AsFloat(a)
	y, isNumberB := AsFloat(b)
	switch {
	case !isNumberA || !isNumberB:
		return 0, false
	case math.IsNaN(x) || math.IsNaN(y):
		return Unordered, true
	case x != y:
		return cmp.Compare(x, y), true
	}
	// Integers past 2**53 round to the same float.
	return exact(a, x).Cmp(exact(b, y)), true
}

func exact(v any, approximate float64) *big.Float {
	if n, ok := AsBig(v); ok {
		return new(big.Float).SetInt(n)
	}
	return big.NewFloat(approximate)
}
