package plugin

import (
	"errors"

	"gplay/engine/internal/vars"
	"gplay/internal/template/jinja"
	"gplay/internal/value"
)

// Filter returns a filter or a test as a filter.
func (p *Pool) Filter(plugin Plugin) *jinja.Filter {
	filter := &jinja.Filter{Input: jinja.Lazy}
	if plugin.TakesUndefined {
		filter.Input = jinja.Any
	}
	filter.Func = func(c *jinja.Call, in any) (any, error) {
		args := value.NewList(append([]any{in}, c.Args...)...)
		scope := vars.ScopeOf(c.Variables())
		result, err := p.do(c.Context, call{
			plugin: plugin, method: "filter", scope: scope,
			args: value.MapOf("kind", plugin.Kind, "name", plugin.Name, "args", args, "named", c.Kwargs.Clone(), "variables", contextVars{c.Variables()}),
			answers: answers{
				"apply": func(question *value.Map) (any, error) { return apply(c.Session, question) },
				"knows": func(question *value.Map) (any, error) {
					return c.Library.Check(value.Str(question.Field("kind")), value.Str(question.Field("name"))) == nil, nil
				},
			},
		})
		p.noteSecrets(plugin, result)
		return value.View(result, scope), err
	}
	return filter
}

// apply runs a filter or test for a plugin that calls one.
func apply(session *jinja.Session, question *value.Map) (any, error) {
	args, _ := value.AsSlice(question.Field("args"))
	named, _ := question.Field("named").(*value.Map)
	name := value.Str(question.Field("name"))
	switch {
	case len(args) == 0:
		return nil, errors.New(name + " needs a value")
	case question.Field("kind") == "test":
		return session.Test(name, args[0], args[1:], named)
	}
	return session.Filter(name, args[0], args[1:], named)
}

// contextVars is a template's variables, for a filter that asks for its context.
type contextVars struct{ context jinja.Context }

func (v contextVars) Get(key any) (any, bool) { return v.context.Var(value.Str(key)) }
func (v contextVars) Len() int                { return len(v.Keys()) }
func (v contextVars) Keys() []any             { return value.ListOf(vars.ScopeOf(v.context).Names()).Items() }

func (v contextVars) Has(key any) bool {
	_, found := v.Get(key)
	return found
}

// Lookup runs a lookup.
func (p *Pool) Lookup(scope *vars.Scope, plugin Plugin, terms []any, options *value.Map) ([]any, error) {
	args := value.MapOf("name", plugin.Name, "terms", value.NewList(terms...), "named", options.Clone(), "folder", scope.Play.Dir)
	result, err := p.do(scope.Context, call{plugin: plugin, method: "lookup", args: args, scope: scope})
	items, _ := value.AsSlice(value.View(result, scope))
	return items, err
}
