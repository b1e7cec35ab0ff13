package inventory

import (
	"slices"

	"gplay/internal/fault"
	"gplay/internal/value"
)

// LayerKind is the kind of place that sets variables. By default, a later kind
// beats an earlier one.
type LayerKind int

// The kinds of layer.
const (
	GroupInSource LayerKind = iota // a group's variables in an inventory source
	GroupVarsFile                  // a file in group_vars
	HostSource                     // inventory_file and inventory_dir
	HostInSource                   // a host's variables in a source, or from add_host
	HostVarsFile                   // a file in host_vars
)

// Layer is the variables that one place gives a host.
type Layer struct {
	Kind LayerKind
	// Origin describes the place, as in "group_vars of web".
	Origin string
	// Group names the group that has the variables, or is "" for the host's own.
	Group string
	Vars  *value.Map
}

// SetPlaybookDir adds the group_vars and host_vars in dir, the folder of a
// playbook, in place of those of an earlier call.
func (inv *Inventory) SetPlaybookDir(dir string) error {
	folder, err := openVarsFolder(dir, &inv.options)
	if err != nil {
		return err
	}
	inv.mu.Lock()
	defer inv.mu.Unlock()
	if inv.playbook == nil || inv.playbook.dir != folder.dir {
		inv.playbook = folder
		inv.graph.edition++
	}
	return nil
}

// Layers returns h's variables, lowest precedence first. A file in group_vars or
// host_vars is read when the first host needs it, so its faults show here.
func (inv *Inventory) Layers(h *Host) (layers []Layer, err error) {
	layers = cached(inv, func() ([]Layer, bool) {
		view := inv.graph.viewOf(inv.graph.node(h))
		return view.layers, view.layers != nil
	}, func() []Layer {
		g := inv.graph
		node := g.node(h)
		groups := lineage(node)
		if len(groups) == 0 {
			groups = []*group{g.all}
		}
		node.view = g.viewOf(node)
		node.view.layers, err = g.stack(groups, node, g.folders, inv.playbook)
		return node.view.layers
	})
	return inv.masked(layers), err
}

// GroupLayers returns the variables that are set on the group called name
// itself, lowest precedence first.
func (inv *Inventory) GroupLayers(name string) ([]Layer, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	found := inv.graph.groupsByName[name]
	if found == nil {
		return nil, nil
	}
	layers, err := inv.graph.stack([]*group{found}, nil, inv.graph.folders, inv.playbook)
	return inv.masked(layers), err
}

// withFolder returns folders with last at the end, and nowhere else.
func withFolder(folders []*varsFolder, last *varsFolder) []*varsFolder {
	if last == nil {
		return folders
	}
	others := slices.DeleteFunc(slices.Clone(folders), func(f *varsFolder) bool { return f.dir == last.dir })
	return append(others, last)
}

// stack lists the layers of groups and of h, from the folders beside the sources
// and the one beside the playbook. That one and h may be nil.
func (g *graph) stack(groups []*group, h *host, folders []*varsFolder, playbook *varsFolder) ([]Layer, error) {
	var all []*group
	if len(groups) > 0 && groups[0] == g.all {
		all, groups = groups[:1], groups[1:]
	}
	var besidePlaybook []*varsFolder
	if playbook != nil {
		besidePlaybook = []*varsFolder{playbook}
		// A folder that is beside both is read once.
		folders = slices.Clone(folders)
		if i := slices.IndexFunc(folders, func(f *varsFolder) bool { return f.dir == playbook.dir }); i >= 0 {
			folders[i] = playbook
		}
	}
	plugins, err := g.options.VarsPlugins()
	if err != nil {
		return nil, err
	}
	s := stacker{plugins: plugins, layers: make([]Layer, 0, 4)}
	for _, place := range g.options.Precedence {
		switch place {
		case "all_inventory":
			s.addGroups(all)
		case "groups_inventory":
			s.addGroups(groups)
		case "all_plugins_inventory":
			s.addGroupFiles(folders, all)
		case "all_plugins_play":
			s.addGroupFiles(besidePlaybook, all)
		case "groups_plugins_inventory":
			s.addGroupFiles(folders, groups)
		case "groups_plugins_play":
			s.addGroupFiles(besidePlaybook, groups)
		}
	}
	if h != nil {
		s.add(Layer{HostSource, "inventory source", "", h.origin})
		s.add(Layer{HostInSource, "inventory vars of host " + h.Name, "", h.vars})
		entity := Entity{Name: h.Name, IsHost: true, Vars: h.vars, Groups: namesOfGroups(slices.Concat(all, groups))}
		for _, folder := range withFolder(folders, playbook) {
			for _, plugin := range plugins {
				s.addFiles(folder.layersOf(plugin, entity))
			}
		}
	}
	if s.faults != nil {
		return nil, fault.Join(s.faults...)
	}
	return slices.Clip(s.layers), nil
}

type stacker struct {
	plugins []*VarsPlugin
	layers  []Layer
	faults  []error
}

func (s *stacker) add(layer Layer) {
	if layer.Vars.Len() > 0 {
		s.layers = append(s.layers, layer)
	}
}

func (s *stacker) addGroups(groups []*group) {
	for _, gr := range groups {
		s.add(Layer{GroupInSource, "inventory vars of group " + gr.name, gr.name, gr.vars})
	}
}

func (s *stacker) addGroupFiles(folders []*varsFolder, groups []*group) {
	for _, folder := range folders {
		for _, plugin := range s.plugins {
			for _, gr := range groups {
				s.addFiles(folder.layersOf(plugin, Entity{Name: gr.name, Vars: gr.vars}))
			}
		}
	}
}

// addFiles keeps a file that comes twice only in its later place.
func (s *stacker) addFiles(found []Layer, err error) {
	for _, layer := range found {
		s.layers = append(slices.DeleteFunc(s.layers, func(earlier Layer) bool { return earlier == layer }), layer)
	}
	if err != nil && !slices.Contains(s.faults, err) {
		s.faults = append(s.faults, err)
	}
}
