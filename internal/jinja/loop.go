package jinja

import (
	"errors"

	"gplay/internal/value"
)

// loopState is the variable "loop".
type loopState struct {
	items   []any
	index   int
	depth   int
	last    value.Tuple // what changed() saw
	recurse func(items any) (any, error)
}

func (e *execution) loop(s *forStatement, over any, depth int, f *frame, out *output) error {
	items, err := e.loopItems(s, over, f)
	if err != nil {
		return err
	}
	if len(items) == 0 {
		return e.run(s.otherwise, &frame{parent: f}, out)
	}
	state := &loopState{items: items, depth: depth}
	if s.recursive {
		state.recurse = func(items any) (any, error) { return e.recurse(s, items, depth+1, f) }
	}
	inner := &frame{parent: f, bindings: make([]binding, 0, 4)}
	for i, item := range items {
		state.index = i
		inner.bindings = append(inner.bindings[:0], binding{"loop", state})
		if err := e.assign(s.target, item, inner); err != nil {
			return err
		}
		switch err := e.run(s.body, inner, out); {
		case errors.Is(err, errBreak):
			return nil
		case err != nil && !errors.Is(err, errContinue):
			return err
		}
	}
	return nil
}

func (e *execution) recurse(s *forStatement, items any, depth int, f *frame) (any, error) {
	if err := e.session.enter(); err != nil {
		return nil, err
	}
	defer e.session.leave()
	var out output
	err := e.loop(s, items, depth, f, &out)
	return out.result(), err
}

func (e *execution) loopItems(s *forStatement, over any, f *frame) ([]any, error) {
	if over == (noElse{}) {
		return nil, nil
	}
	items, err := value.Iterate(over)
	if err == nil {
		err = e.session.step(len(items))
	}
	if err != nil || s.filter == nil {
		return items, err
	}
	var kept []any
	inner := &frame{parent: f}
	for _, item := range items {
		if err := e.assign(s.target, item, inner); err != nil {
			return nil, err
		}
		if holds, err := e.truth(s.filter, inner); err != nil {
			return nil, err
		} else if holds {
			kept = append(kept, item)
		}
	}
	return kept, nil
}

func (l *loopState) TypeName() string { return "LoopContext" }
func (l *loopState) String() string   { return "<LoopContext>" }

func (l *loopState) Attr(name string) (any, bool) {
	switch name {
	case "index":
		return l.index + 1, true
	case "index0":
		return l.index, true
	case "revindex":
		return len(l.items) - l.index, true
	case "revindex0":
		return len(l.items) - l.index - 1, true
	case "first":
		return l.index == 0, true
	case "last":
		return l.index == len(l.items)-1, true
	case "length":
		return len(l.items), true
	case "depth":
		return l.depth + 1, true
	case "depth0":
		return l.depth, true
	case "previtem":
		return l.neighbour(-1, "previous"), true
	case "nextitem":
		return l.neighbour(1, "next"), true
	case "cycle":
		return value.Func(l.cycle), true
	case "changed":
		return value.Func(l.changed), true
	}
	return nil, false
}

func (l *loopState) neighbour(offset int, description string) any {
	if i := l.index + offset; i >= 0 && i < len(l.items) {
		return l.items[i]
	}
	return value.Undefinedf("there is no %s item", description)
}

func (l *loopState) cycle(args []any, _ *value.Map) (any, error) {
	if len(args) == 0 {
		return nil, errors.New("loop.cycle needs at least one value")
	}
	return args[l.index%len(args)], nil
}

func (l *loopState) changed(args []any, _ *value.Map) (any, error) {
	differs := l.last == nil || !value.Equal(l.last, value.Tuple(args))
	l.last = append(value.Tuple{}, args...)
	return differs, nil
}

func (l *loopState) Call(args []any, kwargs *value.Map) (any, error) {
	if l.recurse == nil || len(args) != 1 || kwargs.Len() > 0 {
		return nil, errors.New("only a loop marked 'recursive' can be called, with the items to go through")
	}
	return l.recurse(args[0])
}
