package engine

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"gplay/engine/internal/playbook"
	"gplay/internal/value"
)

// includeWalker visits tasks, and those of the dynamic includes whose target is
// known before any host is.
type includeWalker struct {
	*project
	follow bool
	// guess also follows a name such as "{{ os }}.yml", to each file that it
	// could give.
	guess bool
	visit func(*playbook.Task)
	// loaded, if set, hears of each include: what it gave, or why it did not.
	loaded func(t *playbook.Task, included *playbook.Included, err error)
	// open holds the includes being followed, since one may include itself.
	open []value.Pos
	// guessed keeps a guess from being followed twice.
	guessed []string
}

// errNotStatic marks an include whose target depends on the host.
var errNotStatic = errors.New("its target is known only during a run")

func (w *includeWalker) task(t *playbook.Task) {
	w.visit(t)
	if !w.follow || (t.Kind != playbook.IncludeTasks && t.Kind != playbook.IncludeRole) || slices.Contains(w.open, t.Pos) {
		return
	}
	targets, known := w.targets(t)
	if !known && w.loaded != nil {
		w.loaded(t, nil, errNotStatic)
	}
	for _, args := range targets {
		included, err := w.loader.Include(t, args, playbook.Layer{})
		if w.loaded != nil {
			w.loaded(t, included, err)
		}
		if included != nil {
			w.open = append(w.open, t.Pos)
			playbook.Walk(included.Nodes, w.task)
			w.open = w.open[:len(w.open)-1]
		}
	}
}

// targets returns the arguments for each thing that t may include.
func (w *includeWalker) targets(t *playbook.Task) (targets []*value.Map, known bool) {
	if !holdsTemplate(t.Args) && t.MoreArgs == nil {
		return []*value.Map{t.Args}, true
	}
	name, isTemplate := t.Args.Field("file").(*value.Template)
	// A playbook's own folder holds playbooks too, and those are no task files.
	if !w.guess || !isTemplate || (t.Role == nil && !strings.Contains(name.Text, "/")) {
		return nil, false
	}
	paths := w.files.Matching(filepath.Dir(t.Pos.File()), name.Text)
	for _, path := range paths {
		if extension := filepath.Ext(path); (extension == ".yml" || extension == ".yaml") && path != t.Pos.File() && !slices.Contains(w.guessed, path) {
			w.guessed, targets = append(w.guessed, path), append(targets, value.MapOf("file", path))
		}
	}
	return targets, len(paths) > 0
}
