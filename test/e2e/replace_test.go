//go:build e2e && linux

package e2e

import "testing"

const guardedPod = `kubectl create deployment guarded --image="$(ctr -n k8s.io images ls -q | grep /pause:)"
	kubectl create poddisruptionbudget guarded --selector app=guarded --min-available 1
	kubectl rollout status deployment/guarded`

func TestReplace(t *testing.T) {
	s := newSite(t, newVersion)
	s.build()

	t.Log("a removal needs a yes, and respects a disruption budget")
	s.refused(because("not confirmed"), "remove-node.yml", "-e", "node=w1")
	s.refused(because("has a node w9"), "remove-node.yml", "-e", "node=w9", confirmed)
	s.on("cp1", guardedPod)
	s.refused(because("disruption budget"), "remove-node.yml", "-e", "node=w1 kube_drain_timeout=10", confirmed)
	s.wantCluster("cp1 cp2 cp3", "w1")

	for _, name := range []string{"cp3", "cp2", "cp1"} {
		t.Logf("%s is wiped and replaced", name)
		s.wipe(name)
		if name == "cp1" {
			s.moveController()
			// The empty first host must not be taken for a founder.
			s.refused(because("cp1: the host is empty, but the cluster still has a node cp1"), "cluster.yml")
		}
		s.play("replace-node.yml", "-e", "node="+name, confirmed)
		s.wantCluster("cp1 cp2 cp3", "w1")
		s.wantKeepsake(name)
	}
	s.play("cluster.yml")
	s.unchanged("cluster.yml")
}

func TestLoseTheFounder(t *testing.T) {
	s := newSite(t, newVersion)
	s.build()

	t.Log("the founder dies, after which etcd cannot spare another")
	s.host("cp1").Kill()
	s.refused(because("etcd would lose its quorum"), "remove-node.yml", "-e", "node=cp2", confirmed)
	s.want(s.play("status.yml"), "cp1 cannot be reached", `cp1 .* unhealthy`)

	t.Log("it is replaced at a new address")
	old := s.host("cp1").Address
	check(t, s.host("cp1").Remove())
	s.boot("cp1")
	if s.host("cp1").Address == old {
		t.Fatal("the address is not new")
	}
	s.play("replace-node.yml", "-e", "node=cp1", confirmed)
	s.wantCluster("cp1 cp2 cp3", "w1")
	s.wantBackends("w1", "cp1 cp2 cp3")
	s.wantKeepsake("cp1")
	s.wantKubeconfig()

	t.Log("a living control plane and a living worker are replaced, and a dead control plane is removed")
	s.play("replace-node.yml", "-e", "node=cp2", confirmed)
	s.play("replace-node.yml", "-e", "node=w1", confirmed)
	s.host("cp3").Kill()
	s.play("remove-node.yml", "-e", "node=cp3", confirmed)
	s.wantCluster("cp1 cp2", "w1")
	s.wantBackends("w1", "cp1 cp2")
	s.wantPod("cp1", "web", "w1")
}
