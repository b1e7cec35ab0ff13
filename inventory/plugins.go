package inventory

import (
	"slices"

	"gplay/internal/fqcn"
	"gplay/internal/value"
)

// VarsPlugin is a source of variables that is asked about each folder beside the
// inventory or the playbook.
type VarsPlugin struct {
	Name string
	Get  func(dir string, of Entity) (*value.Map, error)
}

// VarsFiles stands among vars plugins for group_vars and host_vars.
var VarsFiles = &VarsPlugin{Name: "host_group_vars"}

// Entity is a host or a group, with the variables that the sources gave it.
type Entity struct {
	Name   string
	IsHost bool
	Vars   *value.Map
	// Groups are those that a host is in.
	Groups []string
}

type pluginQuestion struct {
	plugin, name string
	isHost       bool
}

// layersOf returns what plugin has for an entity in this folder.
func (f *varsFolder) layersOf(plugin *VarsPlugin, of Entity) ([]Layer, error) {
	switch {
	case plugin == VarsFiles && of.IsHost:
		return f.hosts.layersOf(of.Name)
	case plugin == VarsFiles:
		return f.groups.layersOf(of.Name)
	}
	question := pluginQuestion{plugin.Name, of.Name, of.IsHost}
	known, asked := f.answers[question]
	if !asked {
		layer := Layer{Kind: HostVarsFile, Origin: "the vars plugin " + plugin.Name + " for " + of.Name}
		if !of.IsHost {
			layer.Kind, layer.Group = GroupVarsFile, of.Name
		}
		if layer.Vars, known.err = plugin.Get(f.dir, of); layer.Vars.Len() > 0 {
			known.layers = []Layer{layer}
		}
		f.answers[question] = known
	}
	return known.layers, known.err
}

// ForgetLayers makes Layers ask Options.VarsPlugins again.
func (inv *Inventory) ForgetLayers() {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	inv.graph.edition++
}

// plugin reads a source that names its plugin.
func (l *loader) plugin(path string, settings *value.Map) {
	name, _ := value.AsText(settings.Field("plugin"))
	pos, short := settings.PosOf("plugin"), fqcn.Short(name)
	switch {
	case !l.enabled(pos, short, "auto"):
	case short == "constructed":
		l.constructed(settings)
	case l.options.Plugin == nil:
		l.failf(pos, "the inventory plugin %q needs Options.Plugin", name)
	case !l.runPlugin(name, path, pos):
		l.failf(pos, "the inventory plugin %q does not read this file; many take only names with a certain ending", name)
	}
}

// offerToPlugins reports whether one of the project's enabled plugins has read a file.
func (l *loader) offerToPlugins(path string) bool {
	return slices.ContainsFunc(l.options.Enabled, func(name string) bool {
		return slices.Contains(l.options.OwnPlugins, name) && l.runPlugin(name, path, filePos(path))
	})
}

// runPlugin reports whether the plugin reads such a file.
func (l *loader) runPlugin(name, path string, pos value.Pos) bool {
	listing, err := l.options.Plugin(name, path, l.listing)
	if listing == nil {
		l.fail(pos, err)
		return err != nil
	}
	// A plugin's hosts keep their order, and need not be in any group.
	meta, _ := listing.Field("_meta").(*value.Map)
	hostvars, _ := meta.Field("hostvars").(*value.Map)
	var hosts []*host
	for _, name := range hostvars.Keys() {
		h, _, err := l.host(value.Str(name), l.origin)
		if err != nil {
			l.fail(pos, err)
			return true
		}
		hosts = append(hosts, h)
	}
	l.addListing(path, listing, hosts)
	return true
}

// listing returns what the sources so far have made, as a script would list it.
func (l *loader) listing() *value.Map {
	listing, hostvars := value.NewMap(len(l.groups)), value.NewMap(len(l.hosts))
	for _, gr := range l.groups {
		hosts, children := value.ListOf(namesOfHosts(gr.hosts)), value.ListOf(namesOfGroups(gr.children))
		listing.Set(gr.name, value.MapOf("hosts", hosts, "children", children, "vars", gr.vars.Clone()))
	}
	for _, h := range l.hosts {
		hostvars.Set(h.Name, h.vars.Clone())
	}
	listing.Set("_meta", value.MapOf("hostvars", hostvars))
	return listing
}
