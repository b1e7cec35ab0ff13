package value

import (
	"hash/maphash"
	"maps"
	"math"
	"math/big"
	"reflect"
)

// indexFrom is the size from which a hash index beats a scan of the keys.
const indexFrom = 9

// index finds the first size keys of a map. Those after them are scanned.
type index struct {
	texts map[string]int
	// others is by hash. A key whose hash is taken has the next free one.
	others map[uint64]int
	size   int
}

func (x index) clone() index { return index{maps.Clone(x.texts), maps.Clone(x.others), x.size} }

// cover adds the keys that the index lacks.
func (x *index) cover(keys []any) {
	if len(keys) < indexFrom {
		return
	}
	if x.size == 0 {
		x.texts, x.others = make(map[string]int, len(keys)), map[uint64]int{}
	}
	for ; x.size < len(keys); x.size++ {
		if text, ok := keys[x.size].(string); ok {
			x.texts[text] = x.size
		} else {
			_, free := x.probe(keys, keys[x.size])
			x.others[free] = x.size
		}
	}
}

// probe returns the position of a key that is no string, or -1 and a free hash.
func (x index) probe(keys []any, key any) (position int, free uint64) {
	for sum := new(hasher).hash(key, 0); ; sum++ {
		i, taken := x.others[sum]
		if !taken {
			return -1, sum
		}
		if Equal(keys[i], key) {
			return i, 0
		}
	}
}

var seed = maphash.MakeSeed()

// hasher gives values that are Equal the same hash.
type hasher struct{ known memo[any, uint64] }

func (h *hasher) hash(v any, depth int) uint64 {
	switch v := v.(type) {
	case string:
		return maphash.String(seed, v)
	case *Template:
		return maphash.String(seed, v.Text)
	case bool, int, float64, *big.Int:
		return hashNumber(v)
	case Tuple, *List, Mapping:
		return h.container(v, depth)
	case Time:
		return maphash.Comparable(seed, v.Moment.UnixMicro())
	case Duration:
		return maphash.Comparable(seed, v)
	case nil, Ordered:
		return 0
	}
	if !reflect.ValueOf(v).Comparable() {
		return 0
	}
	return maphash.Comparable(seed, v)
}

func hashNumber(v any) uint64 {
	if n, ok := AsInt(v); ok {
		return maphash.Comparable(seed, n)
	}
	if n, ok := v.(*big.Int); ok {
		return maphash.Bytes(seed, n.Bytes())
	}
	f, _ := AsFloat(v)
	if math.IsInf(f, 0) || f != math.Trunc(f) {
		return maphash.Comparable(seed, f)
	}
	return hashNumber(Whole(f))
}

func (h *hasher) container(v any, depth int) (sum uint64) {
	if depth > MaxDepth {
		return 0
	}
	if h.known.due() {
		id := identity(v)
		if sum, ok := h.known.results[id]; ok {
			return sum
		}
		defer func() { h.known.results[id] = sum }()
	}
	items, _ := Iterate(v)
	m, isMapping := v.(Mapping)
	for i, item := range items {
		place := uint64(i)
		if isMapping {
			place = h.hash(item, depth+1) // The order of a map does not count.
			item, _ = m.Get(item)
		}
		sum += maphash.Comparable(seed, [2]uint64{place, h.hash(item, depth+1)})
	}
	return sum
}

// memo keeps the results of a long walk, so that a value which holds the same
// part many times costs only its distinct parts. A short walk pays nothing.
type memo[K comparable, V any] struct {
	visits  int
	results map[K]V
}

// due counts a visit, and reports whether results are kept by now.
func (m *memo[K, V]) due() bool {
	const shortWalk = 1000
	m.visits++
	if m.visits == shortWalk {
		m.results = map[K]V{}
	}
	return m.results != nil
}

// identity tells a container from every other.
func identity(v any) any {
	type span struct {
		first *any
		size  int
	}
	switch v := v.(type) {
	case *List, *Map:
		return v
	case Tuple:
		if len(v) > 0 {
			return span{&v[0], len(v)}
		}
	}
	return new(span)
}

// Set holds values that differ by Equal. The zero Set is empty.
type Set struct{ members Map }

// SetOf returns a set of items.
func SetOf(items []any) *Set {
	var set Set
	for _, item := range items {
		set.Add(item)
	}
	return &set
}

// Has reports whether v is in the set.
func (s *Set) Has(v any) bool { return s.members.Has(v) }

// Add adds v, and reports whether it is new.
func (s *Set) Add(v any) bool {
	size := s.members.Len()
	return s.members.set(v, nil) == size
}
