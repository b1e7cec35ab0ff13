// Package cluster holds the decisions about a kubeadm cluster: which control plane to ask,
// what is wrong with it, what a setting changes and how it is upgraded.
// It touches no host.
package cluster

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The operations that leave a mark on a host until they have finished.
const (
	PendingInit    = "init"
	PendingJoin    = "join"
	PendingRestore = "restore"
	PendingReset   = "reset"
)

// Machine is what one host says about itself.
type Machine struct {
	Host     string `json:"host" result:"host"`       // its name in the inventory
	Name     string `json:"name" result:"name"`       // the node name that the inventory asks for
	Address  string `json:"address" result:"address"` // the address that the inventory asks for, or the default route's
	Link     string `json:"link" result:"link"`       // the subnet of Address; empty if the host does not have that address
	Arch     string `json:"arch" result:"arch"`
	Systemd  bool   `json:"systemd" result:"systemd"`
	CgroupV1 bool   `json:"cgroup_v1" result:"cgroup_v1"`
	// Distribution is the ID and VERSION_ID of os-release, as in "debian 12".
	Distribution string `json:"distribution" result:"distribution"`
	// Hostname is the kernel's, in lower case: the name that kubeadm gives a node by default.
	Hostname string `json:"hostname" result:"hostname"`

	BusyPorts []int `json:"busy_ports" result:"busy_ports"`
	Balancer  bool  `json:"balancer" result:"balancer"` // the local balancer runs
	Routed    bool  `json:"routed" result:"routed"`     // it has the routes of kube_network: routed

	Member       bool   `json:"member" result:"member"`
	ControlPlane bool   `json:"control_plane" result:"control_plane"`
	Healthy      bool   `json:"healthy" result:"healthy"` // its own API server is ready
	Pending      string `json:"pending" result:"pending"`
	JoinedAs     string `json:"joined_as" result:"joined_as"`
	CAHash       string `json:"ca_hash" result:"ca_hash"`
	APIAddress   string `json:"api_address" result:"api_address"`

	Prepared         bool     `json:"prepared" result:"prepared"`                   // the roles installed its kubelet
	KubeletOverrides []string `json:"kubelet_overrides" result:"kubelet_overrides"` // systemd drop-ins that start another kubelet
	FileFlags        []string `json:"file_flags" result:"file_flags"`               // the flags in its manifests that name a file of the user's

	Runtime           Runtime `json:"runtime" result:"runtime"`
	RuntimeUnfinished bool    `json:"runtime_unfinished" result:"runtime_unfinished"`
	Containerd        string  `json:"containerd" result:"containerd"` // the version on its path, as in 1.6.20
	Docker            bool    `json:"docker" result:"docker"`

	Kubeadm       string            `json:"kubeadm" result:"kubeadm"`
	KubeadmImages map[string]string `json:"kubeadm_images" result:"kubeadm_images"` // the versions that this kubeadm installs
	Registration  string            `json:"registration" result:"registration"`     // the node's settings when it joined, as YAML
	KubeletConfig string            `json:"kubelet_config" result:"kubelet_config"` // its own kubelet settings that are in force, as YAML
	Servers       []string          `json:"servers" result:"servers"`               // the API addresses in its kubeconfig files
	Revisions     Revisions         `json:"revisions" result:"revisions"`           // the changes that it has taken
}

// Node is a Node object of the running cluster.
type Node struct {
	Name         string            `json:"name" result:"name"`
	Address      string            `json:"address" result:"address"`
	PodSubnet    string            `json:"pod_subnet" result:"pod_subnet"`
	ControlPlane bool              `json:"control_plane" result:"control_plane"`
	Ready        bool              `json:"ready" result:"ready"`
	Cordoned     bool              `json:"cordoned" result:"cordoned"`
	Drained      bool              `json:"drained" result:"drained"` // cordoned by a run that has not uncordoned it
	Tainted      bool              `json:"tainted" result:"tainted"` // has the control plane's NoSchedule taint
	Marked       bool              `json:"marked" result:"marked"`   // has labels or taints from the settings
	Kubelet      string            `json:"kubelet" result:"kubelet"`
	BootID       string            `json:"boot_id" result:"boot_id"`
	Components   map[string]string `json:"components" result:"components"`
}

// State is all that a run knows about the cluster: the fact kube_cluster.
type State struct {
	Exists            bool   `json:"exists" result:"exists"`
	FirstControlPlane string `json:"first_control_plane" result:"first_control_plane"`
	DiscoveryAddress  string `json:"discovery_address" result:"discovery_address"`
	CAHash            string `json:"ca_hash" result:"ca_hash"`
	// Problem says why no first control plane could be chosen.
	Problem string `json:"problem" result:"problem"`
	// Unmanaged is the refusal to change a cluster that the roles did not build. It is empty for any other.
	Unmanaged string `json:"unmanaged" result:"unmanaged"`

	ControlPlanes []string           `json:"control_planes" result:"control_planes"` // the inventory's group
	Play          []string           `json:"play" result:"play"`                     // the hosts of this run
	Machines      map[string]Machine `json:"machines" result:"machines"`
	Unreachable   []string           `json:"unreachable" result:"unreachable"`
	Healthy       []string           `json:"healthy" result:"healthy"` // control planes whose API server is ready, sorted
	Joining       []string           `json:"joining" result:"joining"` // hosts of this run that are not members

	Version string            `json:"version" result:"version"`
	Nodes   []Node            `json:"nodes" result:"nodes"`
	Addons  map[string]string `json:"addons" result:"addons"`
	Live    Live              `json:"live" result:"live"`
	Record  Record            `json:"record" result:"record"`
}

// Live is the configuration that the cluster holds, as YAML.
type Live struct {
	Cluster string `json:"cluster" result:"cluster"`
	Kubelet string `json:"kubelet" result:"kubelet"`
	Proxy   string `json:"proxy" result:"proxy"`
}

// Node finds a Node object by its name.
func (s State) Node(name string) (Node, bool) {
	i := slices.IndexFunc(s.Nodes, func(n Node) bool { return n.Name == name })
	if i < 0 {
		return Node{}, false
	}
	return s.Nodes[i], true
}

// IsControlPlane reports whether the inventory lists host as a control plane.
func (s State) IsControlPlane(host string) bool { return slices.Contains(s.ControlPlanes, host) }

// Backends lists the API servers that a local balancer spreads over: those of
// the cluster and those that this run adds, less the node named without.
func (s State) Backends(port int, without string) []string {
	byName := map[string]string{}
	for _, n := range s.Nodes {
		if n.ControlPlane && n.Address != "" {
			byName[n.Name] = JoinHostPort(n.Address, port)
		}
	}
	for host, m := range s.Machines {
		switch {
		case m.Member && m.APIAddress != "":
			byName[m.Name] = m.APIAddress
		case s.IsControlPlane(host) && slices.Contains(s.Joining, host):
			byName[m.Name] = JoinHostPort(m.Address, port)
		}
	}
	delete(byName, without)
	backends := make([]string, 0, len(byName))
	for _, address := range byName {
		backends = append(backends, address)
	}
	slices.Sort(backends)
	return slices.Compact(backends)
}

// Discovery is the address that a joining node calls: the cluster's endpoint,
// unless that only means something on a node, in which case it is direct.
func Discovery(endpoint, direct string) string {
	if endpoint == "" || IsLoopback(endpoint) {
		return direct
	}
	return WithPort(endpoint, 6443)
}

// WithPort adds a port to an endpoint that has none.
func WithPort(endpoint string, port int) string {
	if _, _, err := net.SplitHostPort(endpoint); err != nil {
		return JoinHostPort(endpoint, port)
	}
	return endpoint
}

// IsLoopback reports whether an endpoint names the machine that uses it.
func IsLoopback(endpoint string) bool {
	host := HostOf(endpoint)
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// HostOf drops the port from an endpoint, if it has one.
func HostOf(endpoint string) string {
	if host, _, err := net.SplitHostPort(endpoint); err == nil {
		return host
	}
	return endpoint
}

// JoinHostPort is net.JoinHostPort for a numeric port.
func JoinHostPort(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }

// Machine is the answer that a host gave.
func (s State) Machine(host string) (Machine, error) {
	m, ok := s.Machines[host]
	if !ok {
		return m, fmt.Errorf("kube_cluster has no answer from %s: run the role kube_facts on it first", host)
	}
	return m, nil
}

// NodeName is name, or else the one that follows from the host's.
func NodeName(host, name string) string {
	if name == "" {
		return strings.ToLower(host)
	}
	return name
}

var serverLine = regexp.MustCompile(`(?m)^( *server:) .*$`)

// PointAt gives a kubeconfig another server.
func PointAt(kubeconfig, endpoint string) string {
	return serverLine.ReplaceAllString(kubeconfig, "$1 https://"+strings.ReplaceAll(endpoint, "$", "$$"))
}
