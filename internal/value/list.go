package value

// List is Python's list. A nil *List reads as empty.
type List struct {
	cells
	pos []Pos
}

// NewList returns a list that takes over items.
func NewList(items ...any) *List { return &List{cells: cells{items: items}} }

// ListOf returns a list of Go strings, ints or other values.
func ListOf[T any](items []T) *List {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = item
	}
	return NewList(list...)
}

// Len returns the number of items.
func (l *List) Len() int {
	if l == nil {
		return 0
	}
	return len(l.items)
}

// At returns item i, evaluating no other.
func (l *List) At(i int) any { return l.at(i) }

// Items returns all items. The slice must not be changed.
func (l *List) Items() []any {
	if l == nil {
		return nil
	}
	items := l.all()
	return items[:len(items):len(items)]
}

// Append adds items at the end.
func (l *List) Append(items ...any) {
	l.own()
	l.items = append(l.items, items...)
}

// Replace makes items, which the list takes over, its whole content.
func (l *List) Replace(items []any) { l.cells = cells{items: items} }

// PosAt returns where item i was written, if it was loaded from a file.
func (l *List) PosAt(i int) Pos {
	if i < len(l.pos) {
		return l.pos[i]
	}
	return Pos{}
}
