package engine

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"gplay/engine/internal/phase"
	"gplay/engine/internal/playbook"
	"gplay/internal/suggest"
	"gplay/internal/value"
)

// loadPhases checks the declared phases against the tasks, with those of each
// include that can be followed before the run.
func (p *project) loadPhases() (err error) {
	o := p.options
	var tasks [][]string
	follow := p.loader.Phases() != nil || len(o.Tags)+len(o.SkipTags)+len(o.Phases)+len(o.SkipPhases) > 0
	for play := range p.plays {
		walker := includeWalker{project: p, follow: follow, visit: func(t *playbook.Task) { tasks = append(tasks, t.Tags) }}
		play.Walk(walker.task)
	}
	p.phases, err = phase.New(p.loader.Phases(), tasks)
	return err
}

func (p *project) selectTasks() (err error) {
	o := p.options
	if o.WithDeps && o.NoDeps {
		return errors.New("--with-deps and --no-deps cannot be used together")
	}
	p.selection, err = p.phases.Resolve(phase.Request{
		Tags: o.Tags, SkipTags: o.SkipTags, Phases: o.Phases, SkipPhases: o.SkipPhases, WithDeps: o.WithDeps, NoDeps: o.NoDeps,
	}, p.warn)
	if len(p.selection.Only) > 0 {
		p.store.Run.Set("ansible_run_tags", value.ListOf(p.selection.Only))
	}
	p.store.Run.Set("ansible_skip_tags", value.ListOf(p.selection.Skip))
	if err != nil || o.StartAtTask == "" {
		return err
	}
	var names []string
	for play := range p.plays {
		if p.startTask(play) != nil {
			return nil
		}
		play.Walk(func(t *playbook.Task) { names = append(names, staticName(t)) })
	}
	return fmt.Errorf("--start-at-task: no selected task is named %q (tasks behind an include cannot be started at)%s",
		o.StartAtTask, suggest.Hint(o.StartAtTask, names))
}

// staticName is the task's own name as it was written, or "".
func staticName(t *playbook.Task) string {
	if t.Name == nil {
		return ""
	}
	return value.Str(t.Name)
}

// startTask returns the first task of play that --start-at-task names, or nil.
func (p *project) startTask(play *playbook.Play) (first *playbook.Task) {
	wanted := p.options.StartAtTask
	play.Walk(func(t *playbook.Task) {
		matches := slices.ContainsFunc([]string{staticName(t), t.Title(staticName(t))}, func(name string) bool {
			matched, _ := path.Match(wanted, name)
			return matched || name == wanted
		})
		if first == nil && matches && p.selection.Runs(t.Tags) {
			first = t
		}
	})
	return first
}
