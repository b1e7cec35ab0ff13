package engine

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"time"

	"gplay/engine/event"
	"gplay/engine/internal/playbook"
	"gplay/engine/internal/vars"
	"gplay/internal/value"
)

// outcome is what a task came to on one host.
type outcome struct {
	member *member
	result *value.Map
	status event.Status
	// ignored is set when every failure in it is to be ignored.
	ignored bool
	// effects change variables, for each host that shares the outcome.
	effects  []func(h *vars.Host)
	notify   []string
	includes []includeRequest
	// events wait here for a local task.
	events []event.Event
}

func (o *outcome) stopsHost() bool {
	return (o.status == event.Failed || o.status == event.Unreachable) && !o.ignored
}

func statusOf(result *value.Map) event.Status {
	switch {
	case value.Truth(result.Field("unreachable")):
		return event.Unreachable
	// failed_when has the last word, even over retries that have run out.
	case value.Truth(result.Field("failed")) && result.Field("failed_when_result") != false:
		return event.Failed
	case value.Truth(result.Field("skipped")):
		return event.Skipped
	case value.Truth(result.Field("changed")):
		return event.Changed
	}
	return event.OK
}

func failure(err error) *value.Map {
	return value.MapOf("failed", true, "msg", err.Error(), "changed", false)
}

// runOn runs the task for m. It gives nil if the run has been stopped.
func (s *step) runOn(m *member) *outcome {
	if s.stopped() {
		return nil
	}
	o := &outcome{member: m}
	s.send(o, event.HostStart{Task: s.info, Host: m.Name})
	start := time.Now()
	e := &execution{step: s, outcome: o, keywords: keywords{settings: &s.task.Settings, scope: s.scopeOf(m)}, ignorable: true}
	o.result = e.guarded()
	o.status, o.ignored = statusOf(o.result), e.ignorable
	if len(o.includes) == 0 || o.status != event.OK {
		report := e.report(o.result)
		report.Looped, report.Duration = e.looped, time.Since(start)
		report.Rescued = o.status == event.Failed && !o.ignored && s.guards.rescue
		report.Ignored = (o.status == event.Failed || o.status == event.Unreachable) && o.ignored
		s.send(o, report)
	}
	return o
}

// guarded turns a panic in a module or a filter into that host's failure, so
// that the other hosts are not left half way.
func (e *execution) guarded() (result *value.Map) {
	defer func() {
		if cause := recover(); cause != nil {
			result, e.ignorable = failure(fmt.Errorf("a fault in gplay itself: %v\n%s", cause, debug.Stack())), false
		}
	}()
	return e.run()
}

func (s *step) send(o *outcome, e event.Event) {
	if s.local {
		o.events = append(o.events, e)
	} else {
		s.emit(e)
	}
}

// commit counts an outcome, and gives what it sets to each of sharers.
func (s *step) commit(o *outcome, sharers []*member) {
	if o == nil {
		return
	}
	for _, e := range o.events {
		s.emit(e)
	}
	o.events = nil
	succeeded := o.status == event.OK || o.status == event.Changed
	for _, m := range sharers {
		if succeeded {
			for _, effect := range o.effects {
				effect(m.Host)
			}
		}
		if s.task.Register != "" {
			m.Set(s.task.Register, o.result, s.task.Pos)
		}
	}
	s.count(o)
	if o.status == event.Changed {
		for _, name := range o.notify {
			s.notify(o.member, name, s.task.Settings[playbook.Notify].Pos)
		}
	}
	if role := s.task.Role; role != nil && o.status != event.Skipped && o.status != event.Unreachable {
		o.member.startedRoles = with(o.member.startedRoles, role.Key)
	}
}

func (s *step) count(o *outcome) {
	m, counts := o.member, &o.member.counts
	switch {
	case o.status == event.Skipped:
		counts.Skipped++
	case o.status == event.Unreachable && !o.ignored:
		counts.Unreachable++
		m.out = true
		m.unreachable.Store(true)
		s.leaveLists(m)
	case o.stopsHost():
		s.failMember(m, o.result)
	case len(o.includes) > 0:
		// Each include counts when it has loaded.
	default:
		counts.OK++
		if o.status == event.Failed || o.status == event.Unreachable {
			counts.Ignored++
		}
		if value.Truth(o.result.Field("changed")) {
			counts.Changed++
		}
	}
}

// failMember counts a failure of m, and tells a rescue about it.
func (s *step) failMember(m *member, result *value.Map) {
	m.failing = true
	if !s.guards.rescue {
		m.counts.Failed++
		s.leaveLists(m)
		return
	}
	m.counts.Rescued++
	m.Set("ansible_failed_task", s.asValue(m), s.task.Pos)
	m.Set("ansible_failed_result", result, s.task.Pos)
}

// asValue describes the task to a rescue.
func (s *step) asValue(m *member) *value.Map {
	t, k := s.task, keywords{settings: &s.task.Settings, scope: s.scopeOf(m)}
	written := func(conditions []playbook.Condition) *value.List {
		list := value.NewList()
		for _, condition := range conditions {
			if text, isText := value.AsText(condition.Value); isText {
				condition.Value = text
			}
			list.Append(condition.Value)
		}
		return list
	}
	described := value.MapOf(
		"name", cmp.Or(k.evaluate("name", t.Name), any(staticName(t))), "action", t.Action, "tags", value.ListOf(t.Tags),
		"args", cmp.Or(k.evaluate("args", t.Args), any(value.NewMap(0))), "register", nil, "delegate_to", k.get(playbook.DelegateTo),
		"when", written(t.When), "until", written(t.Until), "changed_when", written(t.ChangedWhen), "failed_when", written(t.FailedWhen),
	)
	if t.Register != "" {
		described.Set("register", t.Register)
	}
	return described
}
