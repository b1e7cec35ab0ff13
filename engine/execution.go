package engine

import (
	"fmt"
	"slices"

	"gplay/engine/event"
	"gplay/engine/internal/playbook"
	"gplay/engine/internal/vars"
	"gplay/internal/value"
	"gplay/modules"
)

// execution is one task at work for one host. Its layers, from the outermost,
// are the loop (loop.go), the condition (here), retries (retry.go), the time
// limit and async (async.go), and the module.
type execution struct {
	*step
	keywords
	outcome *outcome
	looped  bool
	// ignorable stays set while each failure is one to ignore.
	ignorable bool
	// itemData says that the loop's items may have come from a host.
	itemData bool

	// The rest describes the present item.
	noLog, show, showDiff bool
	delegate              *vars.Host
	args                  *value.Map
}

func (e *execution) run() *value.Map {
	if err := e.scope.CheckFiles(); err != nil {
		return e.judged(failure(err))
	}
	if e.task.Loop != nil {
		return e.loop()
	}
	return e.item(nil)
}

// item runs the task once. loopVars is nil outside a loop.
func (e *execution) item(loopVars *value.Map) *value.Map {
	e.err, e.show, e.delegate = nil, false, nil
	unmet, err := firstFalse(e.scope, e.task.When)
	switch {
	case err != nil:
		return e.judged(failure(err))
	case unmet != nil:
		condition := unmet.Value
		if text, isText := value.AsText(condition); isText {
			condition = text
		}
		return e.judged(value.MapOf("changed", false, "skipped", true, "skip_reason", "Conditional result was False", "false_condition", condition))
	}
	result, err := e.act(loopVars)
	if err != nil {
		result = failure(err)
	}
	return e.judged(result)
}

// judged settles whether result is secret, and whether its failure is ignored.
func (e *execution) judged(result *value.Map) *value.Map {
	e.err = nil
	noLog := e.flag(playbook.NoLog, e.config.NoLog)
	e.noLog = e.noLog || noLog || e.err != nil
	switch statusOf(result) {
	case event.Failed:
		e.ignorable = e.ignorable && e.flag(playbook.IgnoreErrors, false)
	case event.Unreachable:
		e.ignorable = e.ignorable && e.flag(playbook.IgnoreUnreachable, false)
	default:
	}
	return result
}

func (e *execution) act(loopVars *value.Map) (*value.Map, error) {
	t := e.task
	if t.Kind != playbook.RunModule {
		return e.requestInclude(loopVars)
	}
	module, err := e.module()
	if err != nil {
		return nil, err
	}
	e.noLog = e.noLog || e.flag(playbook.NoLog, e.config.NoLog)
	// Faults in these would otherwise pass unseen.
	for _, keyword := range []playbook.Keyword{playbook.RunOnce, playbook.AnyErrorsFatal} {
		e.flag(keyword, false)
	}
	e.number(playbook.Throttle, 0)
	e.findDelegate()
	task := &modules.Task{
		HostName: e.outcome.member.Name, Controller: controller{e},
		Check: e.flag(playbook.CheckMode, e.options.Check), Diff: e.flag(playbook.Diff, e.options.Diff) && !e.noLog,
	}
	e.showDiff = task.Diff
	e.args = e.arguments(module)
	if !slices.Contains(actions, module) {
		e.connect(task, module)
	}
	notify := texts(listOf(e.get(playbook.Notify)))
	if e.err != nil {
		return nil, e.err
	}
	result, err := e.withRetries(func() (*value.Map, error) { return e.withTimeout(module, task, e.args) })
	e.outcome.notify = append(e.outcome.notify, notify...)
	return result, err
}

func (e *execution) module() (*modules.Module, error) {
	t := e.task
	if t.Module != nil {
		return t.Module, nil
	}
	name, err := e.scope.Evaluate(t.ActionTemplate)
	if err != nil {
		return nil, err
	}
	return e.loader.Module(t, value.Str(name))
}

// absorb takes from a module's result what is not only for "register".
func (e *execution) absorb(module *modules.Module, result *value.Map) {
	for _, stream := range []string{"stdout", "stderr"} {
		if text, ok := result.Field(stream).(string); ok && !result.Has(stream+"_lines") {
			result.Set(stream+"_lines", value.ListOf(value.SplitLines(text, false)))
		}
	}
	if !result.Has("failed") {
		code := result.Field("rc")
		result.Set("failed", code != nil && code != "0" && !value.Equal(code, 0))
	}
	for _, warning := range listOf(result.Field("warnings")) {
		if !e.noLog {
			e.warn(fmt.Sprintf("%s: %s", e.outcome.member.Name, value.Str(warning)))
		}
	}
	if facts, ok := result.Field("ansible_facts").(*value.Map); ok && !slices.Contains(actions, module) {
		e.affect(func(h *vars.Host) { e.store.AddFacts(h, facts) })
	}
}

// affect notes a change to the variables of the host that facts go to, and
// reports whether that is the task's own host.
func (e *execution) affect(effect func(h *vars.Host)) (own bool) {
	if delegate := e.delegate; delegate != nil && e.flag(playbook.DelegateFacts, false) {
		e.outcome.effects = append(e.outcome.effects, func(*vars.Host) { effect(delegate) })
		return false
	}
	e.outcome.effects = append(e.outcome.effects, effect)
	return true
}
