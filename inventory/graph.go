package inventory

import (
	"cmp"
	"fmt"
	"os/exec"
	"regexp"
	"slices"

	"gplay/internal/value"
	"gplay/internal/value/convert"
	"gplay/internal/xslices"
)

const (
	maxHosts      = 1_000_000
	maxGroupDepth = 200
	priorityVar   = "ansible_group_priority"
)

var errTooManyHosts = fmt.Errorf("the inventory would have more than the limit of %d hosts", maxHosts)

// graph holds the hosts and groups. Maps of variables are replaced, never
// changed, since hosts share them and readers keep them.
type graph struct {
	options        *Options
	hosts          []*host
	groups         []*group
	hostsByName    map[string]*host
	groupsByName   map[string]*group
	all, ungrouped *group
	localhost      *host
	folders        []*varsFolder

	edition   int // counts the changes that outdate every host's view
	lastMark  int
	allHosts  []*Host
	groupsVar *value.Map
}

type host struct {
	*Host
	boxedName any
	groups    []*group
	origin    *value.Map // inventory_file and inventory_dir
	vars      *value.Map
	view      hostView
	mark      int
}

// hostView caches what is derived from a host's place in the graph.
type hostView struct {
	edition    int
	layers     []Layer
	groupNames *value.List
}

type group struct {
	name              string
	hosts             []*host
	parents, children []*group
	vars              *value.Map
	depth, priority   int
	// members and memberNames cache the hosts of the group and those below it.
	members     []*host
	memberNames *value.List
}

func newGraph(options *Options) *graph {
	g := &graph{options: options, hostsByName: map[string]*host{}, groupsByName: map[string]*group{}}
	g.all, g.ungrouped = g.group("all"), g.group("ungrouped")
	g.all.depth = 0
	g.link(g.all, g.ungrouped)
	return g
}

func isLocalName(name string) bool {
	return name == "localhost" || name == "127.0.0.1" || name == "::1"
}

func newHost(name string) *host { return &host{Host: &Host{Name: name}, boxedName: name} }

func (g *graph) find(name string) *host {
	h := g.hostsByName[name]
	if h == nil && isLocalName(name) {
		return g.localhost
	}
	return h
}

func (g *graph) findOrImply(name string) *host {
	if g.localhost == nil && isLocalName(name) {
		python, err := exec.LookPath("python3")
		if err != nil {
			python = "/usr/bin/python3"
		}
		g.localhost = newHost(name)
		g.localhost.vars = value.MapOf("ansible_python_interpreter", python, "ansible_connection", "local")
	}
	return g.find(name)
}

// node returns the host behind h. One that a Refresh dropped is in no group.
func (g *graph) node(h *Host) *host {
	if found := g.find(h.Name); found != nil {
		return found
	}
	return &host{Host: h}
}

func (g *graph) keepHandles(old *graph) {
	if old.localhost != nil && old.hostsByName[old.localhost.Name] == nil {
		g.findOrImply(old.localhost.Name)
	}
	for _, h := range append(slices.Clip(g.hosts), g.localhost) {
		if h == nil {
			continue
		}
		if earlier := old.find(h.Name); earlier != nil && earlier.Name == h.Name {
			h.Host = earlier.Host
		}
	}
}

func (g *graph) viewOf(h *host) hostView {
	if h.view.edition != g.edition {
		return hostView{edition: g.edition}
	}
	return h.view
}

// host returns the host called name, and whether it had to be made.
func (g *graph) host(name string, origin *value.Map) (h *host, made bool, err error) {
	switch h = g.hostsByName[name]; {
	case h != nil:
		return h, false, nil
	case name == "":
		return nil, false, errEmptyHost
	case len(g.hosts) >= maxHosts:
		return nil, false, errTooManyHosts
	}
	h = newHost(name)
	h.origin = origin
	if isLocalName(name) && g.localhost == nil {
		g.localhost = h
	} else if isLocalName(name) && g.localhost.Name == name {
		h.Host, g.localhost = g.localhost.Host, h
	}
	g.hosts, g.hostsByName[name] = append(g.hosts, h), h
	return h, true, nil
}

var unsafeInName = regexp.MustCompile(`^\p{Nd}|[^\pL\pN_]`)

func safeName(name string) string { return unsafeInName.ReplaceAllString(name, "_") }

func (g *graph) groupName(written string) string {
	if g.options.SafeGroupNames {
		return safeName(written)
	}
	return written
}

func (g *graph) hasGroup(name string) bool { return g.groupsByName[g.groupName(name)] != nil }

// group returns the group called name, making it if need be.
func (g *graph) group(name string) *group {
	name = g.groupName(name)
	found := g.groupsByName[name]
	if found == nil {
		found = &group{name: name, depth: 1, priority: 1}
		g.groups, g.groupsByName[name], g.groupsVar = append(g.groups, found), found, nil
	}
	return found
}

// join puts h in a group, and reports whether it was not there before.
func (g *graph) join(h *host, to *group) bool {
	if slices.Contains(h.groups, to) {
		return false
	}
	h.groups, h.view, to.hosts = append(h.groups, to), hostView{}, append(to.hosts, h)
	g.outdate(to)
	return true
}

// outdate drops the cached members of a group and of those above it.
func (g *graph) outdate(changed *group) {
	if g.lastMark == 0 {
		return // nothing was listed yet
	}
	g.allHosts, g.groupsVar = nil, nil
	for _, above := range walk([]*group{changed}, parentsOf) {
		above.members, above.memberNames = nil, nil
	}
}

// nest makes child a child of parent, and reports whether it was not before.
func (g *graph) nest(parent, child *group) (bool, error) {
	if slices.Contains(child.parents, parent) {
		return false, nil
	}
	mayLoop := child.depth <= parent.depth
	if child == g.all || mayLoop && slices.Contains(walk([]*group{parent}, parentsOf), child) {
		return false, fmt.Errorf("group %q cannot be a child of %q: it would contain itself", child.name, parent.name)
	}
	if !child.deepen(parent.depth + 1) {
		return false, fmt.Errorf("groups are nested deeper than the limit of %d levels", maxGroupDepth)
	}
	g.link(parent, child)
	return true, nil
}

func (g *graph) link(parent, child *group) {
	parent.children, child.parents = append(parent.children, child), append(child.parents, parent)
	g.edition++
	g.outdate(parent)
}

func (gr *group) deepen(depth int) bool {
	if depth <= gr.depth {
		return true
	}
	if depth > maxGroupDepth || slices.ContainsFunc(gr.children, func(child *group) bool { return !child.deepen(depth + 1) }) {
		return false
	}
	gr.depth = depth
	return true
}

// adopt puts those of groups that have no parent under "all".
func (g *graph) adopt(groups ...*group) {
	for _, orphan := range groups {
		if orphan != g.all && len(orphan.parents) == 0 {
			g.link(g.all, orphan)
		}
	}
}

// sortOut makes "ungrouped" hold just those of hosts that have no other group.
func (g *graph) sortOut(hosts ...*host) {
	anyLeft := false
	for _, h := range hosts {
		if !slices.ContainsFunc(h.groups, func(gr *group) bool { return gr != g.all && gr != g.ungrouped }) {
			g.join(h, g.ungrouped)
		} else if i := slices.Index(h.groups, g.ungrouped); i >= 0 {
			h.groups, h.view, anyLeft = slices.Delete(h.groups, i, i+1), hostView{}, true
		}
	}
	if !anyLeft {
		return
	}
	left := func(h *host) bool { return !slices.Contains(h.groups, g.ungrouped) }
	if len(hosts) == 1 {
		left = func(h *host) bool { return h == hosts[0] }
	}
	g.ungrouped.hosts = slices.DeleteFunc(g.ungrouped.hosts, left)
	g.outdate(g.ungrouped)
}

// combine returns the entries of low and then of high, changing neither.
func (g *graph) combine(low, high *value.Map) *value.Map {
	switch {
	case high.Len() == 0:
		return low
	case low.Len() == 0:
		return high
	case g.options.MergeHashes:
		return value.Merge(low, high)
	}
	both := low.Clone()
	both.Update(high)
	return both
}

func (g *graph) setGroupVars(gr *group, vars *value.Map) error {
	if priority, ok := vars.Lookup(priorityVar); ok {
		var err error
		if gr.priority, err = convert.Int(priority); err != nil {
			return value.Errorf(vars.PosOf(priorityVar), "%s must be a whole number", priorityVar)
		}
		vars = vars.Clone()
		vars.Delete(priorityVar)
	}
	gr.vars = g.combine(gr.vars, vars)
	return nil
}

func parentsOf(gr *group) []*group  { return gr.parents }
func childrenOf(gr *group) []*group { return gr.children }

// walk returns start and all that next leads to, level by level.
func walk(start []*group, next func(*group) []*group) []*group {
	found := slices.Clone(start)
	seen := map[*group]bool{}
	for _, gr := range start {
		seen[gr] = true
	}
	for i := 0; i < len(found); i++ {
		for _, gr := range next(found[i]) {
			if !seen[gr] {
				seen[gr], found = true, append(found, gr)
			}
		}
	}
	return found
}

// lineage returns the groups that h is in, in rising order of precedence.
func lineage(h *host) []*group {
	groups := walk(h.groups, parentsOf)
	slices.SortFunc(groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.priority, b.priority), cmp.Compare(a.name, b.name))
	})
	return groups
}

func groupNames(h *host) *value.List {
	names := slices.DeleteFunc(namesOfGroups(walk(h.groups, parentsOf)), func(name string) bool { return name == "all" })
	slices.Sort(names)
	return value.ListOf(names)
}

// newMark returns a number that no host's mark has, for use as a set.
func (g *graph) newMark() int {
	g.lastMark++
	return g.lastMark
}

// members returns the hosts of top, then of its children, and so on down.
func (g *graph) members(top *group) []*host {
	if top.members != nil {
		return top.members
	}
	mark := g.newMark()
	top.members = make([]*host, 0, len(top.hosts))
	for _, gr := range walk([]*group{top}, childrenOf) {
		for _, h := range gr.hosts {
			if h.mark != mark {
				h.mark, top.members = mark, append(top.members, h)
			}
		}
	}
	return top.members
}

func (g *graph) listGroups() *value.Map {
	listed := value.NewMap(len(g.groups))
	for _, gr := range g.groups {
		if gr.memberNames == nil {
			gr.memberNames = value.NewList(xslices.Map(g.members(gr), func(h *host) any { return h.boxedName })...)
		}
		listed.Set(gr.name, gr.memberNames)
	}
	g.groupsVar = listed
	return listed
}

func namesOfHosts(hosts []*host) []string {
	return xslices.Map(hosts, func(h *host) string { return h.Name })
}

func namesOfGroups(groups []*group) []string {
	return xslices.Map(groups, func(gr *group) string { return gr.name })
}

func handles(hosts []*host) []*Host {
	out := make([]*Host, len(hosts))
	for i, h := range hosts {
		out[i] = h.Host
	}
	return out
}

// IsLocalhost reports whether h has one of the controller's own names.
func (h *Host) IsLocalhost() bool { return isLocalName(h.Name) }
