package inventory

import (
	"errors"
	"slices"
	"strings"

	"gplay/internal/value"
)

var (
	errEmptyHost  = errors.New("a host's name is empty")
	errEmptyGroup = errors.New("a group's name is empty")
)

// AddHost adds a host, or adds groups and variables to one that exists, as the
// add_host task does. The name may end in ":PORT". The inventory keeps vars.
func (inv *Inventory) AddHost(name string, groups []string, vars *value.Map) (changed bool, err error) {
	name, vars = portAsVariable(name, vars)
	if slices.Contains(groups, "") {
		return false, errEmptyGroup
	}
	groups = slices.Clone(groups)
	return inv.add(func(g *graph) (bool, error) { return g.addHost(name, groups, vars) })
}

// WouldAddHost reports what AddHost would, and changes nothing.
func (inv *Inventory) WouldAddHost(name string, groups []string, vars *value.Map) (changed bool, err error) {
	name, vars = portAsVariable(name, vars)
	if name == "" {
		return false, errEmptyHost
	}
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	g := inv.graph
	h := g.hostsByName[name]
	if h == nil {
		return true, nil
	}
	combined := g.combine(h.vars, vars)
	isNewGroup := func(name string) bool { return !slices.Contains(h.groups, g.groupsByName[g.groupName(name)]) }
	isNewValue := func(key any) bool {
		before, isSet := h.vars.Get(key)
		after, _ := combined.Get(key)
		return !isSet || !value.Equal(before, after)
	}
	return slices.ContainsFunc(groups, isNewGroup) || slices.ContainsFunc(vars.Keys(), isNewValue), nil
}

// portAsVariable moves the ":PORT" of name, if it has one, into a copy of vars.
func portAsVariable(name string, vars *value.Map) (string, *value.Map) {
	if bare, port := splitPort(name); port != 0 && !strings.Contains(bare, "[") {
		name, vars = bare, vars.Clone()
		vars.Set("ansible_ssh_port", port)
	}
	return name, vars
}

// AddToGroup puts h in a group, and that group under parents, as the group_by
// task does. Spaces in the groups' names become dashes.
func (inv *Inventory) AddToGroup(h *Host, group string, parents []string) (changed bool, err error) {
	if group == "" || slices.Contains(parents, "") {
		return false, errEmptyGroup
	}
	parents = slices.Clone(parents)
	if len(parents) == 0 && group != "all" {
		parents = []string{"all"}
	}
	return inv.add(func(g *graph) (bool, error) { return g.addToGroup(h.Name, group, parents) })
}

// WouldAddToGroup reports whether AddToGroup would give h a group that it is not
// in or below, or that group a new parent. It changes nothing.
func (inv *Inventory) WouldAddToGroup(h *Host, group string, parents []string) bool {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	g := inv.graph
	target := g.groupsByName[g.groupName(dashed(group))]
	if target == nil {
		return true
	}
	if len(parents) == 0 && target != g.all {
		parents = []string{"all"}
	}
	isNew := func(name string) bool {
		return !slices.Contains(target.parents, g.groupsByName[g.groupName(dashed(name))])
	}
	return slices.ContainsFunc(parents, isNew) || !slices.Contains(lineage(g.node(h)), target)
}

func dashed(group string) string { return strings.ReplaceAll(group, " ", "-") }

func (inv *Inventory) add(addition func(*graph) (bool, error)) (bool, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	changed, err := addition(inv.graph)
	if err == nil {
		inv.additions = append(inv.additions, addition)
	}
	return changed, err
}

var noOrigin = value.MapOf("inventory_file", nil, "inventory_dir", nil)

func (g *graph) addHost(name string, groups []string, vars *value.Map) (bool, error) {
	h, changed, err := g.host(name, noOrigin)
	if err != nil {
		return false, err
	}
	if changed {
		g.join(h, g.all)
	}
	if combined := g.combine(h.vars, vars); combined != h.vars && (h.vars == nil || !value.Equal(combined, h.vars)) {
		h.vars, h.view, changed = combined, hostView{}, true
	}
	for _, name := range groups {
		target := g.group(name)
		g.adopt(target)
		changed = g.join(h, target) || changed
	}
	g.sortOut(h)
	return changed, nil
}

func (g *graph) addToGroup(hostName, groupName string, parents []string) (changed bool, err error) {
	h := g.findOrImply(hostName)
	if h == nil {
		return false, nil // a Refresh dropped it
	}
	named := func(name string) *group { return g.group(dashed(name)) }
	target := named(groupName)
	defer g.adopt(target)
	for _, name := range parents {
		parent := named(name)
		g.adopt(parent)
		nested, err := g.nest(parent, target)
		if err != nil {
			return changed, err
		}
		changed = changed || nested
	}
	changed = g.join(h, target) || changed
	g.sortOut(h)
	return changed, nil
}
