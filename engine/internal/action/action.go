// Package action holds the modules that steer the run or only evaluate
// variables. They need no connection to a host.
package action

import (
	"context"

	"gplay/engine/internal/vars"
	"gplay/internal/value"
	"gplay/modules"
)

// Runtime is the task that an action runs in. The engine's Controller is one.
// Variables that an action sets take effect when the task has succeeded.
type Runtime interface {
	Scope() *vars.Scope
	Pos() value.Pos
	Verbosity() int
	// Given reports whether the task has the option, even if it is null.
	Given(option string) bool
	// Show asks that the result be printed at any verbosity.
	Show()
	SetFacts(facts *value.Map, cacheable bool)
	IncludeVars(vars *value.Map)
	AddHost(name string, groups []string, vars *value.Map) (changed bool, err error)
	AddToGroup(group string, parents []string) (changed bool, err error)
}

// Modules returns every action.
func Modules() []*modules.Module {
	return []*modules.Module{addHost, assert, debug, fail, groupBy, includeVars, setFact, setStats, validate}
}

// Unevaluated names the option that module gets as it was written, or is "".
func Unevaluated(module *modules.Module) string {
	switch module {
	case assert:
		return "that"
	case debug:
		return "var"
	case validate:
		return "argument_spec"
	}
	return ""
}

func define[A, R any](info modules.Info, run func(r Runtime, args *A) (*R, error)) *modules.Module {
	info.CheckMode = true
	return modules.Define(info, func(_ context.Context, t *modules.Task, args *A) (*R, error) {
		runtime, _ := t.Controller.(Runtime)
		return run(runtime, args)
	})
}

// spread is a result that is all in one map.
type spread struct {
	Entries *modules.Map `result:"*"`
}

func resultOf(pairs ...any) *spread { return &spread{value.MapOf(pairs...)} }
