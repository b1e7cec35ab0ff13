package project

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"gplay/engine/internal/lookup"
	"gplay/engine/internal/vars"
	"gplay/internal/template/jinja"
	"gplay/internal/value"
	"gplay/modules"
)

func (p *Project) lookup(scope *vars.Scope, name string, terms []any, options *value.Map) ([]any, error) {
	run, shipped := lookup.Find(name)
	found, _ := p.Catalog.Plugin("lookup", name, shipped)
	if found != nil {
		run = func(lookup.Context, []any, *value.Map) ([]any, error) {
			return p.Python.Lookup(scope, *found, terms, options)
		}
	} else if err := p.Catalog.CheckLookup(name); err != nil {
		return nil, err
	}
	if found == nil && !lookup.Varies(name) {
		return run(lookupContext{p, scope}, terms, options)
	}
	drawn, err := scope.Drawn(name, value.Tuple{value.Tuple(terms), options}, func() (any, error) {
		defer p.Early.Drop() // it may have written, or waited
		items, err := run(lookupContext{p, scope}, terms, options)
		return value.NewList(items...), err
	})
	if found != nil && found.ReadsSecrets() {
		p.notePluginSecrets(drawn) // also when it is the journal that gave it
	}
	items, _ := value.AsSlice(drawn)
	return items, err
}

func (p *Project) onlyRearranges(name string) bool {
	_, shipped := lookup.Find(name)
	return shipped && lookup.OnlyRearranges(name) && !p.Catalog.MayReplace("lookup", name)
}

// noPlugins is the Plugin of a library for guesses.
func (p *Project) noPlugins(kind, name string, shipped bool) (*jinja.Filter, error) {
	if shipped && p.Catalog.MayReplace(kind, name) {
		return nil, errors.New("a plugin runs only with its task")
	}
	return nil, nil
}

// lookupContext implements lookup.Context.
type lookupContext struct {
	project *Project
	scope   *vars.Scope
}

type loopActionKey struct{}

// WithLoopAction marks a lookup as the with_* loop of a task with that action.
func WithLoopAction(ctx context.Context, action string) context.Context {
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
func (c lookupContext) Stat(path string) (fs.FileInfo, error) { return c.project.Files.Stat(path) }
func (c lookupContext) Setting(name string) (any, bool)       { return c.project.Config.Setting(name) }
func (c lookupContext) PlaybookDir() string                   { return c.scope.Play.Dir }
func (c lookupContext) Warn(message string)                   { c.scope.Warn(message) }

func (c lookupContext) Find(folder, name string) (string, error) { return c.scope.Find(folder, name) }

func (c lookupContext) ReadFile(path string) ([]byte, error) {
	data, _, err := c.project.Files.Read(path)
	return data, err
}

func (c lookupContext) Render(path string, options modules.RenderOptions, extraVars *value.Map) (any, error) {
	return c.scope.With(extraVars).Render(path, Syntax(options), true)
}

func (c lookupContext) Hosts(pattern string) ([]string, error) {
	// As in Ansible, a pattern that is wrong matches nothing.
	hosts, _, _ := c.project.Inventory.Match(pattern)
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = h.Name
	}
	return names, nil
}

// Syntax returns how the template module's options have a file read.
func Syntax(o modules.RenderOptions) jinja.Options {
	return jinja.Options{
		TrimBlocks: o.TrimBlocks, LstripBlocks: o.LstripBlocks, Newline: o.Newline, BlockStart: o.BlockStart, BlockEnd: o.BlockEnd,
		VariableStart: o.VariableStart, VariableEnd: o.VariableEnd, CommentStart: o.CommentStart, CommentEnd: o.CommentEnd,
	}
}
