package engine

import (
	"context"
	"slices"

	"gplay/engine/internal/playbook"
)

// Outline is what a run would do, as far as that is known without a host.
type Outline struct {
	Playbooks []PlaybookOutline
	// Phases is in playbook order.
	Phases []Phase
}

// PlaybookOutline is one playbook, with those that it imports.
type PlaybookOutline struct {
	Path  string
	Plays []PlayOutline
}

// PlayOutline is one play and its selected tasks.
type PlayOutline struct {
	Name     string
	Patterns []string
	Tags     []string
	// Hosts is nil if the patterns need a variable that only a run sets.
	Hosts []string
	Tasks []TaskOutline
}

// TaskOutline is one task. Those in rescue and always are not listed.
type TaskOutline struct {
	Name string
	Tags []string
}

// Phase is a tag that declares what it needs.
type Phase struct {
	Name, Description string
	Needs             []string
	Tasks             int
}

// List loads the playbooks and contacts no host. With strict, a module that is
// not known is a fault, as it is for Run; otherwise it is a warning.
func List(ctx context.Context, options Options, strict bool) (*Outline, error) {
	p, err := load(ctx, options, !strict)
	if err != nil {
		return nil, err
	}
	r := newRun(p)
	if options.Limit != "" {
		if err := r.applyLimit(); err != nil {
			return nil, err
		}
	}
	outline := &Outline{}
	for _, book := range p.books {
		listed := PlaybookOutline{Path: book.Path}
		for _, play := range book.Plays {
			listed.Plays = append(listed.Plays, r.outlinePlay(play))
		}
		outline.Playbooks = append(outline.Playbooks, listed)
	}
	for _, declared := range p.phases.Phases {
		outline.Phases = append(outline.Phases, Phase{declared.Name, declared.Description, declared.Needs, len(declared.Tasks)})
	}
	return outline, nil
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func (r *run) outlinePlay(play *playbook.Play) PlayOutline {
	// Faults in vars_files were reported by load.
	playVars, _ := r.playVars(play, nil)
	scope := r.store.Scope(r.ctx, nil, playVars, taskVars(&play.Inherited))
	outline := PlayOutline{Name: playName(play, scope), Patterns: texts(listOf(play.Hosts)), Tags: sortedSet(play.Tags)}
	if patterns, err := scope.Evaluate(play.Hosts); err == nil {
		outline.Patterns = texts(listOf(patterns))
	}
	hosts, err := r.matchHosts(play, scope, false)
	if err == nil {
		hosts, err = inOrder(hosts, play, scope)
	}
	if err == nil {
		outline.Hosts = make([]string, len(hosts))
		for i, h := range hosts {
			outline.Hosts[i] = h.Name
		}
	}
	for _, section := range play.Sections {
		outline.Tasks = r.outlineTasks(outline.Tasks, section)
	}
	return outline
}

func (r *run) outlineTasks(tasks []TaskOutline, nodes []playbook.Node) []TaskOutline {
	for _, node := range nodes {
		switch node := node.(type) {
		case *playbook.Block:
			tasks = r.outlineTasks(tasks, node.Body)
		case *playbook.RoleRun:
			tasks = r.outlineTasks(tasks, node.Body)
		case *playbook.Task:
			name := node.Action
			if own := staticName(node); own != "" {
				name = node.Title(own)
			}
			if r.selection.Runs(node.Tags) {
				tasks = append(tasks, TaskOutline{Name: name, Tags: sortedSet(node.Tags)})
			}
		}
	}
	return tasks
}
