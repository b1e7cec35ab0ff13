package plugin

import (
	"context"
	"fmt"

	"gplay/internal/value"
	"gplay/inventory"
)

// Inventory reads the source at path. Both earlier and the result are listings
// as an inventory script prints them. The result is nil if the plugin does not
// read such a file. again means that the run has read it before, so that the
// plugin must not answer from its cache.
func (p *Pool) Inventory(ctx context.Context, plugin Plugin, path string, again bool, earlier func() *value.Map) (*value.Map, error) {
	result, err := p.do(ctx, call{
		plugin: plugin, method: "inventory", args: value.MapOf("name", plugin.Name, "path", path, "again", again, "extra", p.ExtraVars.Clone()),
		answers: answers{"inventory": func(*value.Map) (any, error) { return earlier(), nil }},
	})
	if err != nil {
		return nil, fmt.Errorf("%v failed: %w", plugin, err)
	}
	listing, _ := result.(*value.Map)
	return listing, nil
}

// OwnVarsPlugins names the project's vars plugins that need not be enabled.
// one is any of them, for messages.
func (p *Pool) OwnVarsPlugins(ctx context.Context, one Plugin) ([]any, error) {
	result, err := p.do(ctx, call{plugin: one, method: "list_vars_plugins", args: value.NewMap(0)})
	names, _ := value.AsSlice(result)
	return names, err
}

// Vars returns a vars plugin as a source of variables.
func (p *Pool) Vars(ctx context.Context, plugin Plugin) *inventory.VarsPlugin {
	get := func(dir string, of inventory.Entity) (*value.Map, error) {
		args := value.MapOf("name", plugin.Name, "path", dir, "entity", of.Name, "is_host", of.IsHost, "own", of.Vars.Clone(), "groups", value.ListOf(of.Groups))
		result, err := p.do(ctx, call{plugin: plugin, method: "vars", args: args})
		variables, isMap := result.(*value.Map)
		if err == nil && !isMap {
			err = fmt.Errorf("it returned a %s, and must return a dict", value.TypeName(result))
		}
		if err != nil {
			return nil, fmt.Errorf("%v failed: %w", plugin, err)
		}
		p.noteSecrets(plugin, variables)
		return variables, nil
	}
	return &inventory.VarsPlugin{Name: plugin.Name, Get: get}
}
