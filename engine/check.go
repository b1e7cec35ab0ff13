package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gplay/engine/internal/playbook"
	"gplay/engine/internal/vars"
	"gplay/internal/value"
)

// Findings is what Check found.
type Findings struct {
	// Faults would fail a run that came to them.
	Faults []Fault
	// Unchecked lists the includes that could not be followed.
	Unchecked []Fault
	// Tasks is how many were checked.
	Tasks int
}

// Check reads the playbooks, with all that they include, and reports every
// fault that can be seen without a host.
func Check(ctx context.Context, options Options) (*Findings, error) {
	p, inventoryErr, err := open(ctx, options)
	if err != nil {
		return nil, err
	}
	loadFaults, err := p.loadPlaybooks()
	if err != nil {
		return nil, err
	}
	c := &checker{project: p, faults: []error{inventoryErr, loadFaults, p.loadPhases()}, seen: map[any]bool{}, tasks: map[value.Pos]bool{}}
	for play := range p.plays {
		c.play(play)
	}
	c.faults = append(c.faults, p.checkPlugins())
	findings := &Findings{Faults: faultsOf(c.faults...), Unchecked: faultsOf(c.unchecked...), Tasks: len(c.tasks)}
	slices.SortStableFunc(findings.Faults, func(a, b Fault) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return findings, nil
}

type checker struct {
	*project
	faults, unchecked []error
	// seen holds the lists, maps and template files that were checked already.
	seen  map[any]bool
	tasks map[value.Pos]bool
}

func (c *checker) fault(pos value.Pos, err error) {
	if _, placed := errors.AsType[*value.Error](err); err != nil && !placed {
		err = &value.Error{Pos: pos, Err: err}
	}
	if err != nil {
		c.faults = append(c.faults, err)
	}
}

func (c *checker) play(play *playbook.Play) {
	playVars, _ := c.playVars(play, nil)
	b := &batch{playRun: &playRun{run: newRun(c.project)}, vars: playVars}
	b.addHandlers(play.Handlers)
	var notifiers []*playbook.Task
	walker := &includeWalker{project: c.project, follow: true, guess: true}
	walker.visit = func(t *playbook.Task) {
		notifiers = append(notifiers, t)
		c.task(t)
	}
	complete := true
	walker.loaded = func(t *playbook.Task, included *playbook.Included, err error) {
		if errors.Is(err, errNotStatic) {
			c.unchecked, complete = append(c.unchecked, value.Errorf(t.Pos, "%s: %w", t.Action, err)), complete && t.Kind != playbook.IncludeRole
		} else if c.fault(t.Pos, err); included != nil {
			b.addHandlers(included.Handlers)
		}
	}
	play.Walk(walker.task)
	for _, h := range b.currentHandlers() {
		walker.task(h.task)
	}
	if complete {
		c.notifications(notifiers, b.currentHandlers())
	}
	c.values(play.Name, play.Hosts, play.Serial, play.PlayVars)
	for _, file := range playVars.Files {
		c.values(file.Vars)
	}
	c.inventoryVars(play)
}

func (c *checker) inventoryVars(play *playbook.Play) {
	c.fault(play.Pos, c.inventory.SetPlaybookDir(play.Dir))
	hosts, _ := newRun(c.project).matchHosts(play, nil, false)
	for _, h := range hosts {
		layers, err := c.inventory.Layers(h)
		c.fault(play.Pos, err)
		for _, layer := range layers {
			c.values(layer.Vars)
			c.supported(layer.Vars.Field("ansible_connection"), layer.Vars.Field("ansible_become_method"), layer.Vars.PosOf)
		}
	}
}

// supported checks a connection and a become method, where they are plain.
func (c *checker) supported(connection, method any, posOf func(key any) value.Pos) {
	if name, isName := connection.(string); isName {
		_, err := isLocal(name)
		c.fault(posOf("ansible_connection"), err)
	}
	if name, isName := method.(string); isName && !slices.Contains([]string{"sudo", "su"}, strings.TrimPrefix(name, "ansible.builtin.")) {
		c.fault(posOf("ansible_become_method"), fmt.Errorf("the become method %q is not supported; gplay has sudo and su", name))
	}
}

func (c *checker) notifications(tasks []*playbook.Task, handlers []*handler) {
	for _, t := range tasks {
		if setting := t.Settings[playbook.Notify]; setting != nil {
			for _, name := range listOf(setting.Value) {
				if text, isText := name.(string); isText && answering(handlers, text) == nil {
					c.fault(setting.Pos, missingHandler(handlers, text))
				}
			}
		}
	}
}

func (c *checker) task(t *playbook.Task) {
	c.tasks[t.Pos] = true
	c.faults = append(c.faults, t.OptionFaults()...)
	c.values(t.Name, t.Retries, t.Delay, t.Async, t.Poll, value.NewList(t.Environment...))
	conditions := slices.Concat(t.When, t.Until, t.ChangedWhen, t.FailedWhen)
	if t.Loop != nil {
		c.values(t.Loop.Items, t.Loop.Label)
		conditions = append(conditions, t.Loop.BreakWhen...)
	}
	for key, v := range t.Args.All() {
		if t.Module != nil && t.Module.Name == "assert" && key == "that" {
			conditions = append(conditions, playbook.Conditions(v, t.Args.PosOf(key))...)
		} else if key != "argument_spec" {
			c.values(v)
		}
	}
	for _, condition := range conditions {
		c.condition(condition)
	}
	scoped := taskVars(&t.Inherited)
	for _, layer := range slices.Concat(scoped.RoleDefaults, scoped.Vars, scoped.Params) {
		c.values(layer.Vars)
	}
	for keyword, setting := range t.Settings {
		if setting == nil {
			continue
		}
		c.values(setting.Value)
		switch at := func(any) value.Pos { return setting.Pos }; playbook.Keyword(keyword) {
		case playbook.Connection:
			c.supported(setting.Value, nil, at)
		case playbook.BecomeMethod:
			c.supported(nil, setting.Value, at)
		default:
		}
	}
	if t.Module != nil {
		c.fault(t.Pos, c.catalog.CheckRunnable(t.Module))
		c.plainOptions(t)
		c.sourceFile(t)
	}
}

// plainOptions checks the values that have no template in them against the
// choices of their options.
func (c *checker) plainOptions(t *playbook.Task) {
	for _, option := range t.Module.Options() {
		text, isText := t.Args.Field(option.Name).(string)
		if isText && option.Type == "str" && option.Choices != nil && !slices.Contains(option.Choices, text) {
			c.fault(t.Args.PosOf(option.Name), fmt.Errorf("%s: %s must be one of %s, not %q", t.Action, option.Name, strings.Join(option.Choices, ", "), text))
		}
	}
}

func (c *checker) condition(condition playbook.Condition) {
	text, isText := value.AsText(condition.Value)
	if vars.IsWhole(text) {
		c.values(condition.Value)
	} else if isText && strings.TrimSpace(text) != "" {
		parsed, err := c.store.ParseExpression(text, condition.Pos)
		c.uses(parsed, err)
	}
}
