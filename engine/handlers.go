package engine

import (
	"fmt"
	"slices"

	"gplay/engine/internal/playbook"
	"gplay/internal/suggest"
	"gplay/internal/value"
)

// handler is a handler and what it answers to.
type handler struct {
	task *playbook.Task
	// names holds its name with and without its role's. It is empty if the
	// handler has none, or one that cannot be evaluated.
	names, topics []string
	// copy tells apart the uses of a handler with no name, which all run.
	copy int
}

// addHandlers evaluates the handlers' names, which cannot depend on a host.
func (b *batch) addHandlers(tasks []*playbook.Task) {
	for _, t := range tasks {
		h := &handler{task: t, topics: texts(t.Listen)}
		name, err := b.store.Scope(b.ctx, nil, b.currentVars(), taskVars(&t.Inherited)).Evaluate(t.Name)
		if err != nil && t.Listen == nil {
			b.warnOf(value.Errorf(t.Pos, "this handler cannot be notified, as its name cannot be evaluated without a host: %w", err))
		} else if err == nil && name != nil {
			h.names = []string{value.Str(name), t.Title(value.Str(name))}
			if t.Role != nil {
				h.names = append(h.names, t.Role.Name+" : "+value.Str(name))
			}
		}
		b.mu.Lock()
		// A role that is included again brings the same handlers again, and so does
		// each host of a free play.
		if h.names == nil && b.strategy == "linear" {
			h.copy = len(b.handlers)
		}
		if i := slices.IndexFunc(b.handlers, h.repeats); i >= 0 {
			b.handlers = slices.Delete(slices.Clone(b.handlers), i, i+1)
		}
		b.handlers = append(slices.Clip(b.handlers), h)
		b.mu.Unlock()
	}
}

func (h *handler) repeats(other *handler) bool {
	return h.task.Pos == other.task.Pos && h.copy == other.copy && slices.Equal(h.names, other.names)
}

func (b *batch) currentHandlers() []*handler {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.handlers
}

// answering returns the handlers that a notification reaches: the last one of
// that name, and the listeners, of which the last of each name counts.
func answering(handlers []*handler, notification string) []*handler {
	var found []*handler
	named := false
	var seen []string
	for _, h := range slices.Backward(handlers) {
		byName := !named && slices.Contains(h.names, notification)
		listens := slices.Contains(h.topics, notification) && (h.names == nil || !slices.Contains(seen, h.names[0]))
		if listens && h.names != nil {
			seen = append(seen, h.names[0])
		}
		if named = named || byName; byName || listens {
			found = append(found, h)
		}
	}
	return found
}

func (s *step) notify(m *member, notification string, pos value.Pos) {
	handlers := s.currentHandlers()
	if answering(handlers, notification) != nil {
		if !slices.Contains(m.notified, notification) {
			m.notified = append(m.notified, notification)
		}
		return
	}
	err := &value.Error{Pos: pos, Err: missingHandler(handlers, notification)}
	if s.config.ErrorOnMissingHandler {
		s.abort(err)
	} else {
		s.warnOf(err)
	}
}

func missingHandler(handlers []*handler, notification string) error {
	var known []string
	for _, h := range handlers {
		known = slices.Concat(known, h.names, h.topics)
	}
	return fmt.Errorf("no handler is named %q, or listens to it%s", notification, suggest.Hint(notification, known))
}

// flushHandlers runs the notified handlers in the order of their definition.
// One that a handler notifies runs in the same flush if it comes later.
func (w *walker) flushHandlers(members []*member, g guards) {
	for _, h := range w.currentHandlers() {
		var due []*member
		for _, m := range activeOf(members) {
			for _, notification := range m.notified {
				m.due = append(m.due, answering(w.currentHandlers(), notification)...)
			}
			if m.notified = nil; slices.ContainsFunc(m.due, h.repeats) {
				m.due, due = slices.DeleteFunc(m.due, h.repeats), append(due, m)
			}
		}
		w.nodes([]playbook.Node{h.task}, due, g)
	}
}
