// Package inventory reads the hosts of a run, their groups and their variables,
// from the sources that Ansible reads: YAML, JSON, TOML and INI files, scripts,
// folders of those, lists like "a,b," and the "constructed" plugin.
//
// A loader (source.go) hands each source to the reader of its format, which adds
// to one graph of hosts and groups. An Inventory guards that graph and caches
// what is derived from it. Variables are not merged here: Layers lists them by
// precedence, and reads group_vars and host_vars when a host first needs them.
package inventory

import (
	"regexp"
	"slices"
	"sync"

	"gplay/internal/value"
)

// Options says how to read an inventory. The zero value is usable.
type Options struct {
	// Decrypt opens vaulted files and values.
	Decrypt value.Decrypter
	// OnVaulted, unless nil, hears of each !vault value as it is loaded.
	OnVaulted func(*value.Vaulted)
	// MaskOpened, unless nil, hides in a text the secrets that plugins have read. MaskSecrets uses it.
	MaskOpened func(text string) string
	// Warn hears of what is suspect but does not stop a run. It must not call
	// the Inventory.
	Warn func(error)
	// MergeHashes merges a map that is set twice on one host or group.
	MergeHashes bool
	// Evaluate computes a bare Jinja expression for the constructed plugin.
	Evaluate func(expression string, vars *value.Map) (any, error)
	// ExtraVars are what a constructed source with use_extra_vars sees too.
	ExtraVars *value.Map
	// IgnoreExtensions are the endings of the names to pass over in a folder of
	// sources. Nil stands for Ansible's list.
	IgnoreExtensions []string
	// IgnorePatterns match further names to pass over.
	IgnorePatterns []*regexp.Regexp
	// SafeGroupNames replaces what a variable's name could not hold with "_"
	// in the names of groups.
	SafeGroupNames bool
	// YAMLExtensions and VarsExtensions are the endings of YAML sources, and of
	// the files in group_vars and host_vars. Nil stands for Ansible's list.
	YAMLExtensions, VarsExtensions []string
	// Enabled names the kinds of source that may be read, as enable_plugins does.
	// Nil allows all.
	Enabled []string
	// Precedence orders the places that set groups' variables, as the setting of
	// that name does. Nil stands for Ansible's order.
	Precedence []string
	// UseExtraVars is the default of a constructed source's use_extra_vars.
	UseExtraVars bool
	// CachedFacts returns a host's facts, or nil, for a constructed source.
	CachedFacts func(host string) *value.Map
	// Plugin has the inventory plugin called name read the source at path. The result,
	// like that of earlier, is a listing as a script prints it. It is nil if the
	// plugin does not read such a file.
	Plugin func(name, path string, earlier func() *value.Map) (*value.Map, error)
	// OwnPlugins names the plugins that, if Enabled, are offered every file.
	OwnPlugins []string
	// VarsPlugins lists the sources of variables in the folders beside the
	// inventory and the playbook, lowest first. Nil stands for VarsFiles alone.
	VarsPlugins func() ([]*VarsPlugin, error)
	// QuietScripts drops the standard error of a script that succeeds.
	QuietScripts bool
	// RequireSource makes it a fault that no source was read at all, and
	// RefuseEmptyFolders that a folder holds none.
	RequireSource, RefuseEmptyFolders bool
}

func (o *Options) warnf(pos value.Pos, format string, args ...any) {
	if o.Warn != nil {
		o.Warn(value.Errorf(pos, format, args...))
	}
}

// Host is a host of an Inventory. One name keeps one *Host, even across Refresh.
type Host struct {
	Name string
}

// Inventory is a set of hosts and groups. It is safe for concurrent use. The
// slices, maps and lists that it returns are shared and must not be changed.
type Inventory struct {
	sources []string
	options Options

	mu       sync.RWMutex
	graph    *graph
	playbook *varsFolder
	// onMask is set if secrets are masked.
	onMask func()
	// additions are repeated after a Refresh.
	additions []func(*graph) (bool, error)
}

// Load reads sources in order, and reports all their faults at once.
func Load(sources []string, options Options) (*Inventory, error) {
	inv := &Inventory{sources: slices.Clone(sources), options: options.withDefaults()}
	var err error
	if inv.graph, err = loadSources(inv.sources, &inv.options); err != nil {
		return nil, err
	}
	return inv, nil
}

// Refresh reads the sources and variable files again. What AddHost and
// AddToGroup added stays. After an error the inventory is as it was.
func (inv *Inventory) Refresh() error {
	fresh, err := loadSources(inv.sources, &inv.options)
	if err != nil {
		return err
	}
	inv.mu.Lock()
	defer inv.mu.Unlock()
	for _, add := range inv.additions {
		if _, err := add(fresh); err != nil {
			return err
		}
	}
	if inv.playbook != nil {
		folder, err := openVarsFolder(inv.playbook.dir, &inv.options)
		if err != nil {
			return err
		}
		inv.playbook = folder
	}
	fresh.keepHandles(inv.graph)
	inv.graph = fresh
	return nil
}

// DropAdditions takes back what AddHost and AddToGroup have added.
func (inv *Inventory) DropAdditions() error {
	if inv.additions == nil {
		return nil
	}
	inv.additions = nil
	return inv.Refresh()
}

// cached returns what peek finds under the read lock, or else what fill makes
// under the write lock.
func cached[T any](inv *Inventory, peek func() (T, bool), fill func() T) T {
	inv.mu.RLock()
	result, ok := peek()
	inv.mu.RUnlock()
	if ok {
		return result
	}
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return fill()
}

// Host returns the host called name, or nil. The names "localhost", "127.0.0.1"
// and "::1" always give one: it is implicit, and in no group, if no source has it.
func (inv *Inventory) Host(name string) *Host {
	return cached(inv, func() (*Host, bool) {
		if h := inv.graph.find(name); h != nil {
			return h.Host, true
		}
		return nil, !isLocalName(name)
	}, func() *Host { return inv.graph.findOrImply(name).Host })
}

// Hosts returns the hosts of the group "all", in its order.
func (inv *Inventory) Hosts() []*Host {
	return cached(inv, func() ([]*Host, bool) {
		return inv.graph.allHosts, inv.graph.allHosts != nil
	}, func() []*Host {
		g := inv.graph
		g.allHosts = handles(g.members(g.all))
		return g.allHosts
	})
}

// Groups returns the variable "groups": the names of each group's hosts.
func (inv *Inventory) Groups() *value.Map {
	return cached(inv, func() (*value.Map, bool) {
		return inv.graph.groupsVar, inv.graph.groupsVar != nil
	}, func() *value.Map { return inv.graph.listGroups() })
}

// GroupNames returns the variable "group_names": h's groups but "all", sorted.
func (inv *Inventory) GroupNames(h *Host) *value.List {
	return cached(inv, func() (*value.List, bool) {
		view := inv.graph.viewOf(inv.graph.node(h))
		return view.groupNames, view.groupNames != nil
	}, func() *value.List {
		node := inv.graph.node(h)
		node.view = inv.graph.viewOf(node)
		node.view.groupNames = groupNames(node)
		return node.view.groupNames
	})
}

// Group describes a group as the sources define it.
type Group struct {
	Name string
	// Hosts and Children name its direct members.
	Hosts, Children []string
	// Priority is ansible_group_priority, 1 by default.
	Priority int
}

// Group returns the group called name, and whether there is one.
func (inv *Inventory) Group(name string) (Group, bool) {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	found := inv.graph.groupsByName[name]
	if found == nil {
		return Group{}, false
	}
	return Group{Name: name, Priority: found.priority, Hosts: namesOfHosts(found.hosts), Children: namesOfGroups(found.children)}, true
}
