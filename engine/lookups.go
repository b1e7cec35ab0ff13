package engine

import (
	"context"
	"io/fs"
	"strings"

	"gplay/engine/internal/lookup"
	"gplay/engine/internal/vars"
	"gplay/internal/value"
	"gplay/modules"
)

func (p *project) lookup(scope *vars.Scope, name string, terms []any, options *value.Map) ([]any, error) {
	run, found := lookup.Find(name)
	if !found {
		return nil, p.catalog.CheckLookup(name)
	}
	return run(lookupContext{p, scope}, terms, options)
}

// lookupContext implements lookup.Context.
type lookupContext struct {
	project *project
	scope   *vars.Scope
}

type loopActionKey struct{}

// withLoopAction marks a lookup as the with_* loop of a task with that action.
func withLoopAction(ctx context.Context, action string) context.Context {
	return context.WithValue(ctx, loopActionKey{}, action[strings.LastIndex(action, ".")+1:])
}

func (c lookupContext) LoopAction() string {
	action, _ := c.scope.Context.Value(loopActionKey{}).(string)
	return action
}

func (c lookupContext) Context() context.Context              { return c.scope.Context }
func (c lookupContext) Var(name string) (any, bool)           { return c.scope.Var(name) }
func (c lookupContext) VarNames() []string                    { return c.scope.Names() }
func (c lookupContext) SearchPath() []string                  { return c.scope.SearchPath() }
func (c lookupContext) Stat(path string) (fs.FileInfo, error) { return c.project.files.Stat(path) }
func (c lookupContext) Setting(name string) (any, bool)       { return c.project.config.Setting(name) }
func (c lookupContext) PlaybookDir() string                   { return c.scope.Play.Dir }
func (c lookupContext) Warn(message string)                   { c.scope.Warn(message) }

func (c lookupContext) Find(folder, name string) (string, error) { return c.scope.Find(folder, name) }

func (c lookupContext) ReadFile(path string) ([]byte, error) {
	data, _, err := c.project.files.Read(path)
	return data, err
}

func (c lookupContext) Render(path string, options modules.RenderOptions, extraVars *value.Map) (any, error) {
	return c.scope.With(extraVars).Render(path, syntaxOf(options), true)
}

func (c lookupContext) Hosts(pattern string) ([]string, error) {
	// As in Ansible, a pattern that is wrong matches nothing.
	hosts, _, _ := c.project.inventory.Match(pattern)
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = h.Name
	}
	return names, nil
}
