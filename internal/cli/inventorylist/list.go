// Package inventorylist shows an inventory in the forms that ansible-inventory prints.
package inventorylist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gplay/internal/value"
	"gplay/internal/yaml/yamlout"
	"gplay/inventory"
)

// Lister shows some hosts of an inventory. Variables are not evaluated.
type Lister struct {
	Inventory *inventory.Inventory
	// Shown holds the names of the hosts to show; nil stands for all.
	Shown map[string]bool
	// Export leaves each group's variables on the group, in place of its hosts.
	Export bool
	// MergeHashes merges a map that several layers set.
	MergeHashes bool

	err error // the first fault of a variables file
}

// JSON returns the inventory as an inventory script prints it.
func (l *Lister) JSON() (string, error) {
	listing, hostvars := value.NewMap(0), value.NewMap(0)
	for _, name := range l.Inventory.Groups().Keys() {
		group, entry := l.group(name.(string)), value.NewMap(3)
		setFilled(entry, "hosts", value.ListOf(group.Hosts))
		setFilled(entry, "children", value.ListOf(group.Children))
		if l.Export {
			setFilled(entry, "vars", markData(l.groupVars(group)))
		}
		setFilled(listing, group.Name, entry)
	}
	for _, h := range l.Inventory.Hosts() {
		if l.shows(h.Name) {
			setFilled(hostvars, h.Name, markData(l.hostVars(h.Name)))
		}
	}
	listing.Set("_meta", value.MapOf("hostvars", hostvars, "profile", "inventory_legacy"))
	return l.format(listing, false)
}

// YAML returns the inventory as a YAML inventory.
func (l *Lister) YAML() (string, error) {
	return l.format(value.MapOf("all", l.nested("all", map[string]bool{}, map[string]bool{})), true)
}

// nested describes each group and host in full only where it first appears.
func (l *Lister) nested(name string, seenGroups, seenHosts map[string]bool) *value.Map {
	group := l.group(name)
	entry, children, hosts := value.NewMap(3), value.NewMap(0), value.NewMap(0)
	for _, child := range group.Children {
		if seenGroups[child] {
			children.Set(child, value.NewMap(0))
			continue
		}
		seenGroups[child] = true
		setFilled(children, child, l.nested(child, seenGroups, seenHosts))
	}
	for _, host := range group.Hosts {
		if seenHosts[host] {
			hosts.Set(host, value.NewMap(0))
			continue
		}
		seenHosts[host] = true
		hosts.Set(host, l.hostVars(host))
	}
	setFilled(entry, "children", children)
	setFilled(entry, "hosts", hosts)
	if l.Export {
		setFilled(entry, "vars", l.groupVars(group))
	}
	return entry
}

// Host returns the variables of one host.
func (l *Lister) Host(name string, asYAML bool) (string, error) {
	return l.format(l.hostVars(name), asYAML)
}

// Graph returns the tree below a group.
func (l *Lister) Graph(name string, withVars bool) (string, error) {
	if _, ok := l.Inventory.Group(name); !ok {
		return "", fmt.Errorf("there is no group %q", name)
	}
	g := grapher{Lister: l, withVars: withVars}
	g.draw(name, 0)
	return g.out.String(), l.err
}

type grapher struct {
	*Lister
	withVars bool
	out      strings.Builder
}

func (g *grapher) draw(name string, depth int) {
	if g.out.Len() > value.MaxText {
		g.err = fmt.Errorf("the graph is larger than the limit of %d MiB", value.MaxText>>20)
		return
	}
	group := g.group(name)
	g.line(depth, "@"+name+":")
	for _, child := range group.Children {
		g.draw(child, depth+1)
	}
	for _, host := range group.Hosts {
		g.line(depth+1, host)
		if g.withVars {
			g.variables(depth+2, g.hostVars(host))
		}
	}
	if g.withVars {
		g.variables(depth+1, g.groupVars(group))
	}
}

func (g *grapher) line(depth int, text string) {
	if depth > 0 {
		g.out.WriteString(strings.Repeat("  |", depth) + "--")
	}
	g.out.WriteString(text + "\n")
}

func (g *grapher) variables(depth int, vars *value.Map) {
	names := slices.Clone(vars.Keys())
	slices.SortFunc(names, func(a, b any) int { return strings.Compare(value.Str(a), value.Str(b)) })
	for _, name := range names {
		item, _ := vars.Get(name)
		g.line(depth, fmt.Sprintf("{%s = %s}", value.Str(name), value.Str(value.MapLeaves(item, asWritten))))
	}
}

func asWritten(leaf any) any {
	if text, ok := value.AsText(leaf); ok {
		return text
	}
	if _, ok := leaf.(*value.Vaulted); ok {
		return "!vault"
	}
	return leaf
}

// markData keeps text that only looks like a template from becoming one when
// the listing is read as an inventory.
func markData(v any) any {
	return value.MapLeaves(v, func(leaf any) any {
		if text, ok := leaf.(string); ok && value.HasDelimiters(text) {
			return value.MapOf("__ansible_unsafe", text)
		}
		return leaf
	})
}

func setFilled(m *value.Map, key string, v any) {
	if value.Truth(v) {
		m.Set(key, v)
	}
}

func (l *Lister) shows(host string) bool { return l.Shown == nil || l.Shown[host] }

// group returns a group with the hosts to show under it; "all" shows none itself.
func (l *Lister) group(name string) inventory.Group {
	group, _ := l.Inventory.Group(name)
	group.Hosts = slices.DeleteFunc(group.Hosts, func(host string) bool { return name == "all" || !l.shows(host) })
	return group
}

func (l *Lister) groupVars(group inventory.Group) *value.Map {
	vars := l.flatten(l.Inventory.GroupLayers(group.Name))
	if group.Priority != 1 {
		vars.Set("ansible_group_priority", group.Priority)
	}
	return vars
}

func (l *Lister) hostVars(name string) *value.Map {
	layers, err := l.Inventory.Layers(l.Inventory.Host(name))
	if l.Export {
		layers = slices.DeleteFunc(slices.Clone(layers), func(layer inventory.Layer) bool { return layer.Group != "" })
	}
	vars := l.flatten(layers, err)
	vars.Delete("inventory_file")
	vars.Delete("inventory_dir")
	return vars
}

func (l *Lister) flatten(layers []inventory.Layer, err error) *value.Map {
	l.err = cmp.Or(l.err, err)
	vars := value.NewMap(0)
	for _, layer := range layers {
		if l.MergeHashes {
			vars = value.Merge(vars, layer.Vars)
		} else {
			vars.Update(layer.Vars)
		}
	}
	return vars
}

func (l *Lister) format(v any, asYAML bool) (string, error) {
	if l.err != nil {
		return "", l.err
	}
	if asYAML {
		return yamlout.Dump(v, yamlout.Options{SortKeys: true})
	}
	options := value.JSONOptions{Indent: new(4), SortKeys: true, Unicode: true}
	text, err := value.JSON(v, options)
	if err != nil { // keys of mixed types have no order
		options.SortKeys = false
		text, err = value.JSON(v, options)
	}
	return text + "\n", err
}
