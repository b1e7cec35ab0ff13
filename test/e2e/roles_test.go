//go:build e2e && linux

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// role writes a user's playbook that has one role, and returns its name.
func (s *site) role(name string) string {
	s.write(name+".yml", fmt.Sprintf("- {hosts: 'kube_control_plane:kube_node', become: true, gather_facts: false, roles: [%s]}\n", name))
	return name + ".yml"
}

func TestRolesAlone(t *testing.T) {
	s := newSite(t, newVersion)
	s.boot("cp1", "w1")
	s.inventory("cp1", "w1")
	const token = "abcdef.0123456789abcdef"
	key := strings.Repeat("5e", 32)
	s.write("group_vars/all/more.yml", fmt.Sprintf("kube_bootstrap_token: %s\nkube_certificate_key: '%s'\nkube_join_secrets_show: false\n", token, key)+
		"kube_join_secrets_force: true\nkube_network: manifest\nkube_network_manifest: network.yaml\n")
	s.write("network.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: keepsake}, data: {since: the-start}}\n")
	for _, name := range []string{"cp1", "w1"} { // what a real network's pods would write
		s.on(name, `mkdir -p /etc/cni/net.d; echo '{"cniVersion":"0.4.0","name":"own","type":"ptp","ipam":{"type":"host-local","subnet":"10.244.0.0/24"}}' >/etc/cni/net.d/own.conf`)
	}

	t.Log("a run for each role builds a cluster, with the user's secrets and manifest")
	for _, name := range strings.Fields(`facts preflight host containerd images binaries endpoint control_plane
		join_secrets worker network reconfigure kubeconfig status backup upgrade`) {
		if out := s.play("-vvvv", "--diff", s.role("kube_"+name)); strings.Contains(out, token) || strings.Contains(out, key) {
			t.Errorf("kube_%s shows the user's token or key", name)
		}
	}
	s.wantCluster("cp1", "w1")
	s.wantKeepsake("cp1")
	s.wantKubeconfig()
	s.kubectl("cp1", "-n kube-system get secret bootstrap-token-abcdef kubeadm-certs")
	s.unchanged(s.role("kube_network"))
	s.refused(because("then run upgrade.yml"), s.role("kube_binaries"), "-e", "kube_version=1.35.0")
	s.play(s.role("kube_certificates"))

	t.Log("no second cluster is founded")
	s.boot("cp2")
	s.inventory("cp2 cp1", "w1")
	s.on("cp1", "systemctl stop ssh")
	s.refused(because("cp1 cannot be reached and may hold one"), "cluster.yml", "--limit", "cp2")
	s.on("cp1", "systemctl start ssh")
	s.inventory("cp2", "w1")
	s.refused(because("refusing to found a second cluster"), "cluster.yml", "--limit", "cp2")

	t.Log("hosts of two clusters are refused")
	s.inventory("cp1", "w1")
	s.on("w1", "echo '"+s.on("cp1", "cat /etc/kubernetes/pki/etcd/ca.crt")+"' >/etc/kubernetes/pki/ca.crt")
	s.refused(because("CA hashes differ"), "cluster.yml")

	t.Log("at a terminal, a reset asks first")
	if s.answer("no", s.role("kube_reset")) == nil {
		t.Error("no was taken for yes")
	}
	s.on("cp1", "test -e /var/lib/etcd/member")
	check(t, s.answer("yes", s.role("kube_reset")))
	s.on("cp1", "test ! -e /var/lib/etcd/member")
}

// answer runs gplay at a terminal, and types a reply to its question.
func (s *site) answer(reply string, args ...string) error {
	s.Helper()
	keyboard, terminal, err := pty.Open()
	check(s.T, err)
	defer keyboard.Close()
	cmd, log := s.command(args...)
	defer log.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	check(s.T, s.lab.StartCommand(cmd))
	check(s.T, terminal.Close())
	screen := bufio.NewScanner(io.TeeReader(keyboard, log))
	screen.Split(bufio.ScanWords)
	asked := false
	for screen.Scan() {
		if screen.Text() == "Type" && !asked {
			asked = true
			_, err = keyboard.WriteString(reply + "\r")
			check(s.T, err)
		}
	}
	if !asked {
		s.Errorf("gplay %s did not ask", strings.Join(args, " "))
	}
	return cmd.Wait()
}
