package engine

import (
	"slices"

	"gplay/engine/internal/playbook"
)

// walker takes hosts through a play's tasks in step: all of a batch under the
// linear strategy, and one host under the free one.
type walker struct {
	*batch
	free    bool
	startAt *playbook.Task
}

// guards says what the blocks around a task do about its failure.
type guards struct {
	rescue, always bool
}

func (w *walker) halted() bool {
	return w.stopped() || w.ended.Load() || w.playRun.ended.Load()
}

func (w *walker) walk(members []*member) {
	if w.gather {
		needy := slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return w.gatherOnce && m.Gathered() })
		w.nodes([]playbook.Node{w.play.Gather}, needy, guards{})
	}
	for _, section := range w.play.Sections {
		if w.forceHandlers {
			entered := activeOf(members)
			w.nodes(section, entered, guards{always: true})
			w.despiteFailure(entered, guards{}, func() { w.flushHandlers(entered, guards{}) })
		} else {
			w.nodes(section, members, guards{})
			w.flushHandlers(members, guards{})
		}
	}
	// A host whose rescue or always never came has failed all the same.
	w.settleFailures(members, guards{})
}

func (w *walker) nodes(nodes []playbook.Node, members []*member, g guards) {
	for _, node := range nodes {
		if members = activeOf(members); len(members) == 0 || w.halted() {
			return
		}
		switch node := node.(type) {
		case *playbook.Task:
			if node == w.startAt {
				w.startAt = nil
			}
			begun := w.startAt == nil || node == w.play.Gather
			if node.IsHandler || (begun && w.selection.Runs(node.Tags)) {
				w.runTask(node, members, g)
			}
		case *playbook.Block:
			w.block(node, members, g)
		case *playbook.RoleRun:
			w.role(node, members, g)
		}
	}
}

func (w *walker) block(b *playbook.Block, members []*member, outer guards) {
	inRescue := outer
	inRescue.always = outer.always || len(b.Always) > 0
	inBody := inRescue
	inBody.rescue = outer.rescue || len(b.Rescue) > 0
	w.nodes(b.Body, members, inBody)
	if len(b.Rescue) > 0 && !w.halted() {
		var failed []*member
		for _, m := range members {
			if m.failing && !m.out && !m.passesGuard {
				m.failing, failed = false, append(failed, m)
			}
			m.passesGuard = false
		}
		w.nodes(b.Rescue, failed, inRescue)
	}
	if len(b.Always) > 0 {
		w.despiteFailure(members, outer, func() { w.nodes(b.Always, members, outer) })
	}
	w.settleFailures(members, outer)
}

// despiteFailure lets the members that are failing take part in run too.
func (w *walker) despiteFailure(members []*member, outer guards, run func()) {
	var failed []*member
	for _, m := range members {
		if m.failing && !m.passesGuard {
			m.failing, failed = false, append(failed, m)
		}
		m.passesGuard = false
	}
	run()
	for _, m := range failed {
		m.failing = true
	}
	w.settleFailures(failed, outer)
}

// settleFailures takes the failing members out, unless a block around them has
// more for them to do.
func (w *walker) settleFailures(members []*member, g guards) {
	if g.rescue || g.always {
		return
	}
	changed := false
	for _, m := range members {
		if m.failing && !m.out {
			m.out, changed = true, true
			m.failed.Store(true)
		}
	}
	if changed {
		w.hostsChanged()
		w.checkFailedShare()
	}
}

func (w *walker) checkFailedShare() {
	if w.maxFailed < 0 || w.free {
		return
	}
	failed := 0
	for _, m := range w.members {
		if m.failed.Load() {
			failed++
		}
	}
	if float64(failed)/float64(len(w.members)) > w.maxFailed/100 {
		w.tooManyFailed = true
		w.ended.Store(true)
		for _, m := range w.members {
			m.failed.Store(!m.unreachable.Load())
		}
	}
}

// role runs a role for the members that have not been through it yet.
func (w *walker) role(run *playbook.RoleRun, members []*member, g guards) {
	role := run.Role
	if !role.AllowDuplicates {
		members = slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return m.doneRoles[role.Key] })
	}
	w.nodes(run.Body, members, g)
	for _, m := range members {
		if m.leaving == role {
			m.leaving = nil
		}
		if m.startedRoles[role.Key] && !m.failing {
			m.doneRoles = with(m.doneRoles, role.Key)
		}
	}
}

func with(set map[string]bool, key string) map[string]bool {
	if set == nil {
		set = map[string]bool{}
	}
	set[key] = true
	return set
}
