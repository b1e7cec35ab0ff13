package engine

import (
	"slices"
	"sync"
	"sync/atomic"

	"gplay/engine/event"
	"gplay/engine/internal/playbook"
	"gplay/engine/internal/vars"
	"gplay/internal/value"
)

// playRun is one play at work.
type playRun struct {
	*run
	playSettings
	play *playbook.Play
	vars *vars.Play
	// hosts is in the play's order, and listed in that of its pattern.
	hosts, listed []*host
	ended         atomic.Bool
}

// batch is a play at work on the hosts of one "serial" step.
type batch struct {
	*playRun
	members []*member
	ended   atomic.Bool
	// tooManyFailed is set when max_fail_percentage is passed.
	tooManyFailed bool
	// startAt is the task before which all are passed over, or nil.
	startAt *playbook.Task
	// slots bounds the hosts at work under the free strategy.
	slots chan struct{}

	mu       sync.Mutex // guards the rest, which includes and failures change
	vars     *vars.Play
	roles    []*playbook.Role
	handlers []*handler
	living   map[string]*value.List
	shared   map[value.Pos]*sharedTask
}

// member is a host's state within one batch.
type member struct {
	*host
	// failing is set from a failure until a rescue takes it, or the play ends.
	failing bool
	// passesGuard makes a failing host go past the nearest rescue or always.
	passesGuard bool
	// dropped means that the host counts as failed once the play is over.
	dropped bool
	// out is set once the host takes no further part in the batch.
	out bool
	// leaving is the role that end_role has ended.
	leaving *playbook.Role
	// notified holds the names that wait for the next flush of handlers.
	notified []string
	// due holds the handlers that those names reach, once a flush has begun.
	due []*handler
	// startedRoles holds the keys of the roles in which a task has run, and
	// doneRoles those of them that have ended.
	startedRoles, doneRoles map[string]bool
}

func (m *member) active() bool { return !m.failing && !m.out && m.leaving == nil }

func activeOf(members []*member) []*member {
	inactive := func(m *member) bool { return !m.active() }
	if !slices.ContainsFunc(members, inactive) {
		return members
	}
	return slices.DeleteFunc(slices.Clone(members), inactive)
}

func namesOf(members []*member) []string {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.Name
	}
	return names
}

var playMagicNames = []string{
	"ansible_play_name", "ansible_play_hosts_all", "ansible_play_hosts", "ansible_play_batch", "play_hosts",
	"ansible_role_names", "ansible_play_role_names", "ansible_dependent_role_names", "role_names",
}

// runBatch runs the play on hosts. It returns why the whole run must stop, or "".
func (p *playRun) runBatch(hosts []*host) (stop string) {
	b := &batch{playRun: p, roles: slices.Clip(p.play.Roles), shared: map[value.Pos]*sharedTask{}}
	playVars := *p.vars
	playVars.Magic, playVars.MagicNames, b.vars = b.magic, playMagicNames, &playVars
	for _, h := range hosts {
		b.members = append(b.members, &member{host: h, out: !h.alive()})
	}
	b.addHandlers(p.play.Handlers)
	entered := activeOf(b.members)
	p.emit(event.PlayStart{Name: p.name, Hosts: namesOf(b.members), Check: p.options.Check})
	if !p.started {
		if b.startAt = p.startTask(p.play); b.startAt == nil {
			return ""
		}
		p.started = true
	}
	if p.strategy == "linear" {
		(&walker{batch: b, startAt: b.startAt}).walk(entered)
	} else {
		b.runFree(entered)
	}
	for _, m := range b.members {
		if m.dropped {
			m.failed.Store(true)
		}
	}
	switch {
	case b.tooManyFailed:
		return "more hosts failed than max_fail_percentage allows"
	case len(entered) == len(hosts) && !slices.ContainsFunc(hosts, (*host).alive):
		return "no hosts are left"
	}
	return ""
}

// runFree lets each host go through the play at its own pace.
func (b *batch) runFree(members []*member) {
	slots := make(chan struct{}, b.options.Forks)
	pinned := b.strategy == "host_pinned"
	if !pinned {
		b.slots = slots
	}
	var group sync.WaitGroup
	for _, m := range members {
		if pinned {
			slots <- struct{}{}
		}
		group.Go(func() {
			(&walker{batch: b, free: true, startAt: b.startAt}).walk([]*member{m})
			if pinned {
				<-slots
			}
		})
	}
	group.Wait()
}

func (b *batch) currentVars() *vars.Play {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.vars
}

func (b *batch) addRoles(roles []*playbook.Role) {
	if roles != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.vars, b.roles = withRoles(b.vars, roles), append(b.roles, roles...)
	}
}

// leaveLists takes m out of ansible_play_hosts and its like.
func (b *batch) leaveLists(m *member) {
	m.leftPlay.Store(b.playRun)
	b.hostsChanged()
}

// hostsChanged drops the lists of living hosts, to be made again when read.
func (b *batch) hostsChanged() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.living = nil
}

// magic gives the variables that describe the play.
func (b *batch) magic(name string) (any, bool) {
	if !slices.Contains(playMagicNames, name) {
		return nil, false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch name {
	case "ansible_play_name":
		return b.name, true
	case "ansible_play_hosts_all", "ansible_play_hosts", "ansible_play_batch", "play_hosts":
		if b.living[name] == nil {
			if b.living == nil {
				b.living = map[string]*value.List{}
			}
			b.living[name] = b.hostList(name)
		}
		return b.living[name], true
	}
	return b.roleNames(name), true
}

func (b *batch) hostList(name string) *value.List {
	list := value.NewList()
	if name == "ansible_play_batch" || name == "play_hosts" {
		for _, m := range b.members {
			if m.inPlay(b.playRun) {
				list.Append(m.Name)
			}
		}
		return list
	}
	for _, h := range b.listed {
		if name == "ansible_play_hosts_all" || h.inPlay(b.playRun) {
			list.Append(h.Name)
		}
	}
	return list
}

func (h *host) inPlay(p *playRun) bool { return h.alive() && h.leftPlay.Load() != p }

func (b *batch) roleNames(name string) *value.List {
	var listed, dependent []string
	for _, role := range b.roles {
		listed = append(listed, role.FullName())
		members := family(role)
		for _, dependency := range members[:len(members)-1] {
			dependent = append(dependent, dependency.FullName())
		}
	}
	switch name {
	case "ansible_role_names":
		listed = append(listed, dependent...)
	case "ansible_dependent_role_names":
		listed = dependent
	default:
		return value.ListOf(listed)
	}
	slices.Sort(listed)
	return value.ListOf(slices.Compact(listed))
}
