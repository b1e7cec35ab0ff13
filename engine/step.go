package engine

import (
	"slices"
	"sync"
	"sync/atomic"

	"gplay/engine/event"
	"gplay/engine/internal/action"
	"gplay/engine/internal/playbook"
	"gplay/engine/internal/vars"
	"gplay/internal/value"
)

// step is one task at work on the members that have come to it together.
type step struct {
	*walker
	task   *playbook.Task
	guards guards
	info   *event.Task
	ofPlay *vars.Play
	ofTask *vars.Task
	// local marks a task that needs no host. It is so quick that its events can
	// wait and come in the hosts' order.
	local bool
}

// sharedTask is what the hosts of a free play have in common for one task.
type sharedTask struct {
	info     *event.Task
	throttle chan struct{}
}

var actions = action.Modules()

func (w *walker) newStep(t *playbook.Task, g guards) *step {
	s := &step{walker: w, task: t, guards: g, ofPlay: w.currentVars(), ofTask: taskVars(&t.Inherited)}
	waits := t.Until != nil || t.Retries != nil || (t.Loop != nil && t.Loop.Pause != nil)
	s.local = !waits && (t.Kind != playbook.RunModule || slices.Contains(actions, t.Module))
	s.ofTask.SearchPath = t.SearchPath()
	s.ofTask.Magic.Set("ansible_search_path", value.ListOf(s.ofTask.SearchPath))
	s.ofTask.Connection = s.connectionDefault
	s.ofTask.Secret = w.config.NoLog || (t.Settings[playbook.NoLog] != nil && t.Settings[playbook.NoLog].Value != false)
	return s
}

func (s *step) scopeOf(m *member) *vars.Scope {
	return s.store.Scope(s.ctx, m.Host, s.ofPlay, s.ofTask)
}

func (w *walker) runTask(t *playbook.Task, members []*member, g guards) {
	s := w.newStep(t, g)
	// A fault in these keywords is met again, and reported, for each host.
	first := keywords{settings: &t.Settings, scope: s.scopeOf(members[0])}
	runOnce, fatal := first.flag(playbook.RunOnce, false), first.flag(playbook.AnyErrorsFatal, w.config.AnyErrorsFatal)
	throttle := first.number(playbook.Throttle, 0)
	shared := s.describe(first, throttle)
	if w.free && (runOnce || fatal) {
		w.warn("run_once and any_errors_fatal have no effect under the " + w.strategy + " strategy")
	}
	if t.Kind == playbook.Meta {
		s.meta(members)
		return
	}
	if !w.confirmStep(s.info.Name) {
		return
	}
	workers := members
	if runOnce || (t.Module != nil && t.Module.Once) {
		workers = members[:1]
	}
	w.emit(event.TaskStart{Task: s.info, Hosts: namesOf(workers)})
	sharers := members
	if runOnce && !w.free {
		sharers = slices.DeleteFunc(slices.Clone(w.members), func(m *member) bool { return m.out })
	}
	outcomes := s.runAll(workers, sharers, runOnce, throttle, shared)
	includes := s.loadIncludes(outcomes)
	if !w.free && (fatal || runOnce) && slices.ContainsFunc(outcomes, (*outcome).stopsHost) {
		members = w.members
		s.failTheRest(runOnce)
	}
	w.settleFailures(members, g)
	for _, include := range includes {
		w.nodes(include.nodes, include.members, g)
	}
}

// failTheRest fails the hosts on which the task did not fail itself. As in
// Ansible, no rescue brings them back for later plays.
func (s *step) failTheRest(runOnce bool) {
	rest := activeOf(s.members)
	for _, m := range rest {
		if m.failing, m.dropped, m.passesGuard = true, true, runOnce; runOnce {
			s.leaveLists(m)
		}
	}
	if len(rest) > 0 && s.guards.rescue {
		s.warnOf(value.Errorf(s.task.Pos, "as this task is run_once or any_errors_fatal, the %d other host(s) count as failed in spite of the rescue", len(rest)))
	}
}

// describe fills s.info. The hosts of a free play share it.
func (s *step) describe(k keywords, throttle int) *sharedTask {
	t := s.task
	name := staticName(t)
	if evaluated, err := k.scope.Evaluate(t.Name); err == nil && evaluated != nil && evaluated != (value.Omit{}) {
		name = value.Str(evaluated)
	}
	name = t.Title(name)
	s.mu.Lock()
	defer s.mu.Unlock()
	shared := s.shared[t.Pos]
	if shared == nil {
		shared = &sharedTask{}
		if throttle > 0 {
			shared.throttle = make(chan struct{}, throttle)
		}
	}
	if shared.info == nil || shared.info.Name != name {
		shared.info = &event.Task{
			ID: int(s.taskIDs.Add(1)), Name: name, Action: t.Action, File: displayPath(t.Pos.File()), Line: int(t.Pos.Line),
			Handler: t.IsHandler, Check: k.flag(playbook.CheckMode, s.options.Check),
		}
	}
	if s.info = shared.info; s.free {
		s.shared[t.Pos] = shared
	}
	return shared
}

// runAll runs the task on workers. What it sets takes effect when all are done,
// so that hosts which read each other's variables see the same whatever their
// speed; hosts that go one at a time see what the earlier ones set.
func (s *step) runAll(workers, members []*member, runOnce bool, throttle int, shared *sharedTask) []*outcome {
	outcomes := make([]*outcome, len(workers))
	commit := func(o *outcome) {
		if runOnce {
			s.commit(o, members)
		} else if o != nil {
			s.commit(o, []*member{o.member})
		}
	}
	width := min(s.options.Forks, len(workers))
	if throttle > 0 {
		width = min(width, throttle)
	}
	if width == 1 {
		for i, m := range workers {
			release := s.acquire(shared)
			outcomes[i] = s.runOn(m)
			release()
			commit(outcomes[i])
		}
	} else {
		inParallel(len(workers), width, func(i int) { outcomes[i] = s.runOn(workers[i]) })
		for _, o := range outcomes {
			commit(o)
		}
	}
	return slices.DeleteFunc(outcomes, func(o *outcome) bool { return o == nil })
}

// acquire waits for a turn under the free strategy.
func (s *step) acquire(shared *sharedTask) (release func()) {
	gates := slices.DeleteFunc([]chan struct{}{shared.throttle, s.slots}, func(gate chan struct{}) bool { return gate == nil })
	for _, gate := range gates {
		gate <- struct{}{}
	}
	return func() {
		for _, gate := range gates {
			<-gate
		}
	}
}

func inParallel(count, width int, do func(i int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range width {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	group.Wait()
}
