package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
)

// PlanFormat is the version of a Plan's JSON.
const PlanFormat = 1

// ControlPlaneComponents are the static pods that carry Kubernetes's version.
var ControlPlaneComponents = []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler"}

// ByKubeadm stands for a version that only the target's kubeadm knows.
const ByKubeadm = "kubeadm's choice"

// Plan is what an upgrade would do. Current versions come from the cluster
// alone, and Target from the user alone.
type Plan struct {
	Format   int         `json:"format" result:"format"`
	Current  string      `json:"current" result:"current"`
	Target   string      `json:"target" result:"target"`
	Mixed    bool        `json:"mixed" result:"mixed"`
	Nodes    []NodePlan  `json:"nodes" result:"nodes"` // in the order of the upgrade
	Addons   []Component `json:"addons" result:"addons"`
	UpToDate bool        `json:"up_to_date" result:"up_to_date"`
}

// NodePlan is one node's part in a Plan.
type NodePlan struct {
	Name         string      `json:"name" result:"name"`
	Host         string      `json:"host" result:"host"` // empty if no host of the run is this node
	ControlPlane bool        `json:"control_plane" result:"control_plane"`
	Components   []Component `json:"components" result:"components"`
	Steps        []string    `json:"steps" result:"steps"`
}

// Component is a program's version now and afterwards.
type Component struct {
	Name    string `json:"name" result:"name"`
	Current string `json:"current" result:"current"`
	Target  string `json:"target" result:"target"`
}

// StepApply upgrades the first control plane, and the cluster's configuration with it.
const StepApply = "kubeadm upgrade apply"

// Plan works out an upgrade to target, which may be empty. images has the tags that
// the target's kubeadm installs, for the case that no host has that kubeadm yet.
func (s State) Plan(target string, images map[string]string) (Plan, error) {
	running := s.runningVersions()
	plan := Plan{Format: PlanFormat, Current: s.Version, Mixed: len(running) > 1, UpToDate: true}
	if target != "" {
		v, err := ParseVersion(target)
		if err == nil {
			err = checkPath(running, v)
		}
		if err != nil {
			return plan, err
		}
		plan.Target = v.String()
	}
	targets, err := s.imageTargets(plan.Target, images)
	if err != nil {
		return plan, err
	}
	// The kubelet goes last on a node, so one at the target shows that "apply" has finished.
	applied := s.Version == plan.Target &&
		slices.ContainsFunc(s.Nodes, func(n Node) bool { return n.ControlPlane && n.Kubelet == plan.Target })
	for _, n := range s.upgradeOrder() {
		np := s.planNode(n, plan.Target, targets["etcd"], !applied && n.ControlPlane)
		applied = applied || n.ControlPlane
		plan.UpToDate = plan.UpToDate && len(np.Steps) == 0
		plan.Nodes = append(plan.Nodes, np)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Addons)) {
		plan.Addons = append(plan.Addons, Component{name, s.Addons[name], targets[name]})
	}
	if proxy, ok := s.Addons["kube-proxy"]; ok && plan.Target != "" && proxy != plan.Target {
		plan.UpToDate = false
	}
	return plan, nil
}

// runningVersions lists, oldest first, every Kubernetes version in the cluster.
func (s State) runningVersions() []Version {
	texts := []string{s.Version, s.Addons["kube-proxy"]}
	for _, n := range s.Nodes {
		texts = append(texts, n.Kubelet)
		for _, name := range ControlPlaneComponents {
			texts = append(texts, n.Components[name])
		}
	}
	var versions []Version
	for _, text := range texts {
		if v, err := ParseVersion(text); err == nil {
			versions = append(versions, v)
		}
	}
	slices.SortFunc(versions, Version.Compare)
	return slices.Compact(versions)
}

func checkPath(running []Version, target Version) error {
	if len(running) == 0 {
		return fmt.Errorf("the cluster's version is not a release, so there is no path to %s", target)
	}
	oldest, newest := running[0], running[len(running)-1]
	if target.Compare(newest) < 0 {
		return fmt.Errorf("refusing a downgrade: %s -> %s. The path from here leads to %s or later in 1.%d, then to 1.%d",
			newest, target, newest, newest.Minor, newest.Minor+1)
	}
	if target.Major == oldest.Major && target.Minor > oldest.Minor+1 {
		path := []string{oldest.String()}
		for minor := oldest.Minor + 1; minor < target.Minor && len(path) < 10; minor++ {
			path = append(path, fmt.Sprintf("v%d.%d.x", target.Major, minor))
		}
		return fmt.Errorf("refusing to skip a minor version. Upgrade along this path: %s -> %s", strings.Join(path, " -> "), target)
	}
	return target.Supported()
}

// upgradeOrder puts control planes first, and among them those that an
// interrupted run has begun, so that no second one is disturbed meanwhile.
func (s State) upgradeOrder() []Node {
	rank := func(n Node) int {
		r := 0
		if !n.ControlPlane {
			r = 2
		}
		begun := n.Drained || slices.ContainsFunc(ControlPlaneComponents, func(name string) bool {
			return n.ControlPlane && n.Components[name] != n.Kubelet
		})
		if !begun {
			r++
		}
		return r
	}
	nodes := slices.Clone(s.Nodes)
	slices.SortFunc(nodes, func(a, b Node) int {
		if d := rank(a) - rank(b); d != 0 {
			return d
		}
		return strings.Compare(a.Name, b.Name)
	})
	return nodes
}

func (s State) planNode(n Node, target, etcd string, apply bool) NodePlan {
	np := NodePlan{Name: n.Name, ControlPlane: n.ControlPlane, Steps: []string{}}
	if hosts := s.hostsWhere(func(m Machine) bool { return m.Member && m.Name == n.Name }); len(hosts) > 0 {
		np.Host = hosts[0]
		np.Components = append(np.Components, Component{"kubeadm", s.Machines[np.Host].Kubeadm, target})
	}
	behind := n.Kubelet != target
	if n.ControlPlane {
		for _, name := range ControlPlaneComponents {
			np.Components = append(np.Components, Component{name, n.Components[name], target})
			behind = behind || n.Components[name] != target
		}
		np.Components = append(np.Components, Component{"etcd", n.Components["etcd"], etcd})
	}
	np.Components = append(np.Components, Component{"kubelet", n.Kubelet, target})
	switch {
	case target == "":
	case apply:
		np.Steps = []string{"install kubeadm", StepApply, "drain", "install kubelet", "health check", "uncordon"}
	case behind:
		np.Steps = []string{"install kubeadm", "kubeadm upgrade node", "drain", "install kubelet", "health check", "uncordon"}
	case n.Drained:
		np.Steps = []string{"health check", "uncordon"}
	}
	return np
}

// imageTargets gives the tags of etcd and the add-ons after an upgrade. One that the cluster's configuration pins stays.
func (s State) imageTargets(target string, images map[string]string) (map[string]string, error) {
	if target == "" {
		return nil, nil
	}
	docs, err := s.Live.Docs()
	for _, host := range s.hostsWhere(func(m Machine) bool { return m.Kubeadm == target && len(m.KubeadmImages) > 0 }) {
		images = s.Machines[host].KubeadmImages
	}
	return map[string]string{
		"kube-proxy": target,
		"etcd":       cmp.Or(Text(docs.Cluster, "etcd", "local", "imageTag"), images["etcd"], ByKubeadm),
		"coredns":    cmp.Or(Text(docs.Cluster, "dns", "imageTag"), images["coredns"], ByKubeadm),
	}, err
}

// Obstacles lists what forbids carrying the plan out now.
func (s State) Obstacles(plan Plan) Problems {
	if s.Unmanaged != "" {
		return Problems{s.Unmanaged}
	}
	var p Problems
	if plan.Target == "" {
		p.addf("there is no target: set kube_version")
	}
	docs, err := s.Live.Docs()
	if err != nil {
		p.addf("%v", err)
	}
	if !plan.UpToDate {
		p.checkHandEdits(s, docs.Cluster)
	}
	for _, np := range plan.Nodes {
		n, _ := s.Node(np.Name)
		inRun := slices.Contains(s.Play, np.Host)
		if inRun && len(np.Steps) > 0 {
			p.checkKubelet(s.Machines[np.Host])
			own, _ := ParseDoc(s.Machines[np.Host].KubeletConfig) // a damaged note holds nothing
			p.checkCgroups(s.Machines[np.Host], plan.Target, Merge(docs.Kubelet, own))
			p.checkHostname(s.Machines[np.Host], plan.Target)
		}
		switch {
		case np.ControlPlane && !s.Machines[np.Host].Healthy:
			p.addf("%s: the control plane is not healthy, or no host of the inventory answers for it: repair, replace or remove it first", np.Name)
		case len(np.Steps) == 0:
		case np.ControlPlane && !inRun && s.upgradesBefore(plan, np):
			p.addf("%s must be upgraded first, but is not in this run", np.Name)
		case inRun && !n.Ready && !n.Drained:
			p.addf("%s is not Ready: repair it, or leave it out with --limit", np.Name)
		}
	}
	return p
}

// upgradesBefore reports whether the control plane np has to precede some host of this run.
func (s State) upgradesBefore(plan Plan, np NodePlan) bool {
	return slices.ContainsFunc(plan.Nodes, func(other NodePlan) bool {
		return len(other.Steps) > 0 && slices.Contains(s.Play, other.Host) && (!other.ControlPlane || slices.Contains(np.Steps, StepApply))
	})
}

// Table is the plan for reading.
func (p Plan) Table() []string {
	rows := [][]string{{"NODE", "COMPONENT", "CURRENT", "TARGET", "STEPS"}}
	for _, n := range p.Nodes {
		steps := strings.Join(n.Steps, ", ")
		for _, c := range n.Components {
			rows = append(rows, []string{n.Name, c.Name, orDash(c.Current), orDash(c.Target), steps})
			steps = ""
		}
	}
	for _, c := range p.Addons {
		rows = append(rows, []string{"(cluster)", c.Name, orDash(c.Current), orDash(c.Target), ""})
	}
	lines := Table(rows)
	if p.Mixed {
		lines = append(lines, "The cluster runs more than one version: an upgrade is unfinished.")
	}
	if p.Target == "" {
		lines = append(lines, "There is no target. Set kube_version to see the steps.")
	} else if p.UpToDate {
		lines = append(lines, "Everything is at "+p.Target+".")
	}
	return lines
}

func orDash(text string) string {
	if text == "" {
		return "-"
	}
	return text
}

// Table aligns rows in columns.
func Table(rows [][]string) []string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(w, strings.Join(row, "\t")) // a Builder takes everything
	}
	_ = w.Flush()
	var lines []string
	for line := range strings.Lines(out.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return lines
}
