//go:build e2e && linux

package e2e

import (
	"os"
	"testing"
)

func TestRestore(t *testing.T) {
	s := newSite(t, newVersion)
	s.build()
	s.write("password", "correct horse\n")
	s.play("backup.yml", "-e", "kube_backup_file=cluster.backup", "--vault-password-file=password")
	s.wantPrivate("cluster.backup")
	content, err := os.ReadFile(s.path("cluster.backup"))
	check(t, err)
	s.want(string(content[:20]), `^\$ANSIBLE_VAULT;`)
	restore := []string{"restore.yml", "-e", "kube_restore_file=cluster.backup", "--vault-password-file=password"}
	s.refused(because("not confirmed"), restore...)

	t.Log("all three control planes are wiped")
	s.wipe("cp1", "cp2", "cp3")
	s.refused(because("refusing to found a second cluster"), "cluster.yml")
	s.play(append(restore, confirmed)...)
	s.wantCluster("cp1 cp2 cp3", "w1")
	s.wantKeepsake("cp2")
	s.wantPod("cp1", "after-the-wipe", "w1")

	t.Log("etcd loses its quorum")
	s.wipe("cp1", "cp3")
	s.await("cp2", "curl -sk -m 20 https://127.0.0.1:6443/readyz | grep -cx ok || true", "^0$")
	s.refused(because("no control plane is healthy"), "cluster.yml")
	s.play(append(restore, confirmed)...)
	s.wantCluster("cp1 cp2 cp3", "w1")
	s.wantKeepsake("cp3")
	s.want(s.kubectl("cp1", "get pod after-the-wipe --ignore-not-found"), "^$")
	s.wantPod("cp1", "after-the-loss", "w1")
	s.unchanged("cluster.yml")

	t.Log("the certificates are renewed")
	const served = "curl -skv https://127.0.0.1:6443/readyz 2>&1 | grep 'expire date'"
	before := s.on("cp2", served)
	s.play("renew-certs.yml")
	if s.on("cp2", served) == before {
		t.Errorf("the API server still has the certificate with the %s", before)
	}
	s.wantCluster("cp1 cp2 cp3", "w1")
	s.wantKubeconfig()

	t.Log("after a reset the cluster is built again")
	s.play("reset.yml", confirmed)
	s.unchanged("reset.yml", confirmed)
	s.play("cluster.yml")
	s.wantCluster("cp1 cp2 cp3", "w1")
	s.want(s.kubectl("cp1", "get configmap keepsake --ignore-not-found"), "^$")
	s.wantPod("cp1", "after-the-reset", "w1")
}
