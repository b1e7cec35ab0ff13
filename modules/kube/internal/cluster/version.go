package cluster

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
)

// The minor versions of Kubernetes 1 whose kubeadm reads the v1beta4 format and the roles know.
const (
	oldestMinor = 31
	newestMinor = 37
)

// Version is a Kubernetes release.
type Version struct{ Major, Minor, Patch int }

var versionPattern = regexp.MustCompile(`^v?(0|[1-9]\d{0,3})\.(0|[1-9]\d{0,3})\.(0|[1-9]\d{0,3})$`)

// ParseVersion reads 1.34.3 or v1.34.3.
func ParseVersion(text string) (Version, error) {
	m := versionPattern.FindStringSubmatch(text)
	if m == nil {
		return Version{}, fmt.Errorf("%q is not a version like 1.34.3 or v1.34.3", text)
	}
	var n [3]int
	for i := range n {
		n[i], _ = strconv.Atoi(m[i+1]) // the pattern admits only short numbers
	}
	return Version{n[0], n[1], n[2]}, nil
}

func (v Version) String() string { return fmt.Sprintf("v%d.%d.%d", v.Major, v.Minor, v.Patch) }

// Compare orders versions.
func (v Version) Compare(w Version) int {
	return cmp.Or(cmp.Compare(v.Major, w.Major), cmp.Compare(v.Minor, w.Minor), cmp.Compare(v.Patch, w.Patch))
}

// Supported is an error for a release that the roles cannot install.
func (v Version) Supported() error {
	if v.Major != 1 || v.Minor < oldestMinor || v.Minor > newestMinor {
		return fmt.Errorf("version %s is not supported: the roles know 1.%d to 1.%d", v, oldestMinor, newestMinor)
	}
	return nil
}

// checkCgroups refuses a host on which the kubelet of a release would not start with its configuration.
func (p *Problems) checkCgroups(m Machine, release string, kubelet Doc) {
	v, _ := ParseVersion(release) // what is no version is reported elsewhere
	if m.CgroupV1 && v.Minor >= 35 && kubelet["failCgroupV1"] != false {
		p.addf("%s: the host has cgroup v1, on which the kubelet %s does not start: boot it with cgroup v2, or set failCgroupV1: false in kube_kubelet_config", m.Host, v)
	}
}

// checkHostname refuses a worker whose Node the kubeadm of a release would not find (kubernetes/kubeadm#3244).
func (p *Problems) checkHostname(m Machine, release string) {
	if (release == "v1.34.0" || release == "v1.34.1") && !m.ControlPlane && m.Hostname != m.Name {
		p.addf("%s: kubeadm %s cannot upgrade a worker whose node name (%s) is not its host name (%s): upgrade to 1.34.2 or later", m.Host, release, m.Name, m.Hostname)
	}
}
