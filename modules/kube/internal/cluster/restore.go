package cluster

import (
	"maps"
	"slices"
)

// CheckRestore finds every reason not to put the saved cluster onto these hosts.
func (s State) CheckRestore(saved State, settings Settings) Problems {
	var p Problems
	if len(s.ControlPlanes) == 0 {
		p.addf("the group kube_control_plane has no hosts")
	}
	for _, host := range s.ControlPlanes {
		if !slices.Contains(s.Play, host) {
			p.addf("%s: every control plane must take part, since an old etcd that came back would be a second cluster. "+
				"If the host is gone for good, take it out of the inventory", host)
		}
	}
	version, err := ParseVersion(saved.Version)
	if err != nil {
		p.addf("the backup's version: %v", err)
	}
	for _, host := range slices.Sorted(maps.Keys(s.Machines)) {
		m := s.Machines[host]
		if m.Member && m.CAHash != "" && m.CAHash != saved.CAHash {
			p.addf("%s belongs to another cluster than the backup's: run reset.yml on it first", host)
		}
		if own, err := ParseVersion(m.Kubeadm); err == nil && m.Member && !s.IsControlPlane(host) && own.Minor > version.Minor {
			p.addf("%s runs %s, which is newer than the backup's %s: run reset.yml on it first", host, own, version)
		}
	}
	if wanted, err := ParseVersion(settings.Version); settings.Version != "" && (err != nil || wanted != version) {
		p.addf("kube_version is %s, but the backup is of %s: restore that version, then upgrade", settings.Version, version)
	}
	drift, err := saved.Drift(settings)
	if err != nil {
		p.addf("%v", err)
	}
	for _, c := range drift.EndpointOnly().Cluster {
		p.addf("kube_api_endpoint must be the backup's until it is restored: %s", c)
	}
	return append(p, drift.Refused()...)
}
