//go:build e2e && linux

package e2e

import (
	"strings"
	"testing"
)

// TestOperate takes one cluster through what its operators do, since each cluster costs minutes.
func TestOperate(t *testing.T) {
	s := newSite(t, newVersion)
	s.boot("cp1", "w1")
	s.inventory("cp1", "cp1 w1")
	s.write("host_vars/w1.yml", `{kube_node_labels: {node-role.kubernetes.io/gpu: "", disk: ssd},
  kube_node_taints: ["gpu=true:NoSchedule"], kube_node_kubelet_config: {maxPods: 30}}`)
	s.play("cluster.yml")
	s.wantProven("cp1 w1")

	s.changeNodes()
	s.failProofs()
	s.stayUp()
	s.reboot()
}

func (s *site) wantProven(hosts string) {
	s.Helper()
	for name := range strings.FieldsSeq(hosts) {
		s.on(name, "test -e /var/lib/gplay/kube/registration.yaml -a ! -e /var/lib/gplay/kube/unproven")
	}
}

func (s *site) failProofs() {
	s.Log("the proof finds each kind of fault")
	proof := []string{"cluster.yml", "--phases", "proof", "--with-deps", "-e", "kube_proof_timeout=60"}
	s.on("w1", "touch /var/lib/gplay/kube/unproven")
	for rule, why := range map[string]string{
		"th dport 8080":             "does not reach one on cp1",
		"ct original proto-dst 443": "does not reach the service kubernetes",
		"th dport 53":               "does not resolve kubernetes.default.svc.cluster.local",
	} {
		s.on("w1", "nft 'add table ip fault; add chain ip fault f { type filter hook forward priority 0; }; add rule ip fault f meta l4proto { tcp, udp } "+rule+" drop'")
		s.refused(because(why, "--- kube-system/kube-proxy-"), proof...)
		s.on("w1", "nft delete table ip fault")
	}
	s.kubectl("cp1", `-n kube-system patch ds kube-proxy --type json -p '[{"op": "add", "path": "/spec/template/spec/containers/0/command/-", "value": "--no-such-flag"}]'
		kubectl -n kube-system delete pods -l k8s-app=kube-proxy`)
	s.refused(because("unknown flag: --no-such-flag"), proof...)
	s.kubectl("cp1", "-n kube-system rollout undo ds/kube-proxy")
	s.unchanged("cluster.yml")
	s.wantProven("w1")
	s.await("cp1", "kubectl -n kube-system get pods -l k8s-app=gplay-proof -o name", "^$")
}

func (s *site) stayUp() {
	s.Log("routes and masquerading heal")
	s.on("w1", `ip link set eth0 down; test -z "$(ip route show proto 147)"; sleep 6; ip link set eth0 up; ip route add default via 10.77.0.1`)
	s.await("w1", "ip route show proto 147", "via "+s.host("cp1").Address)
	s.on("w1", "systemctl restart nftables")
	s.await("w1", "nft list table inet gplay", "masquerade")

	s.Log("swap stays off") // the lab has none, so a service stands in for a generator's unit
	s.on("w1", `printf '[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=touch /root/swapped\n[Install]\nWantedBy=swap.target\n' >/etc/systemd/system/swapper.service
		systemctl -q enable swapper; touch /etc/fstab`)
	boot := func(check string) {
		s.host("w1").Kill()
		s.must(func() error { return s.host("w1").Start(s.Context()) })
		s.await("w1", "systemctl is-active kubelet", "")
		s.on("w1", check)
	}
	host := []string{"cluster.yml", "--limit", "w1", "--phases", "host"}
	s.on("w1", "mount --bind /dev/null /proc/swaps") // it is the machine's
	s.play(append(host, "-e", "kube_host_disable_swap=true")...)
	s.unchanged(append(host, "-e", "kube_host_disable_swap=true")...)
	boot("test ! -e /root/swapped; systemctl show -p ExecStartPre kubelet | grep 'swapoff -a.*code=exited'")
	s.play(host...)
	boot("test -e /root/swapped")
}

func (s *site) changeNodes() {
	s.Log("a node has its own settings, and loses only those")
	wantNode := func(pattern string) {
		s.Helper()
		s.await("cp1", "kubectl get node w1 -o jsonpath='{.status.capacity.pods} {.metadata.labels.disk},{.metadata.labels.theirs} {.spec.taints[*].key}'", pattern)
	}
	s.on("w1", "grep register-with-taints=gpu=true:NoSchedule /var/lib/kubelet/kubeadm-flags.env")
	s.kubectl("cp1", "label node w1 theirs=x")
	wantNode("^30 ssd,x gpu$")
	s.unchanged("cluster.yml")
	s.refused(because("cpuManagerPolicy cannot change"), "cluster.yml", "-e", `{"kube_node_kubelet_config": {"cpuManagerPolicy": "static"}}`)
	configure := []string{"cluster.yml", "--diff", "--phases", "configure,labels", "--with-deps"}
	s.refused(because(`unknown field \W*maxPod\b`), append(configure, "-e", `{"kube_node_kubelet_config": {"maxPod": 1}}`)...)
	s.untouched("w1", func() { // the first failure stops the run
		s.refused(because("old ones were put back"), append(configure, "-e", `{"kube_timeout": 20, "kube_node_kubelet_config": {"maxPods": -1}}`)...)
	})
	s.write("host_vars/w1.yml", "{}")
	s.want(s.play(append(configure, "--check")...), "w1: loses disk", `maxPods \(30 to unset\)`)
	wantNode("^30 ssd,x gpu$")
	s.want(s.play(configure...), `cp1 +: ok=\d+ +changed=0`)
	wantNode("^110 ,x$")
	s.want(s.play(append(configure, "-e", "lab_max_pods=90")...), `w1 +: ok=\d+ +changed=1`)
	wantNode("^90 ,x$")
	s.write("group_vars/all/more.yml", "lab_max_pods: 90")
}

func (s *site) reboot() {
	s.Log("the nodes reboot, with the user's tasks")
	const boots = "kubectl get nodes -o jsonpath='{..bootID}'"
	before := strings.Fields(s.on("cp1", boots))
	s.write("patch.yml", `- shell: kubectl --kubeconfig /etc/kubernetes/kubelet.conf get node {{ inventory_hostname }} >/root/during`)
	reboot := []string{"reboot.yml", "-e", "kube_reboot_allow_outage=true kube_reboot_tasks=patch.yml"}
	s.untouched("cp1 w1", func() {
		s.refused(because("kube_reboot_allow_outage"), "reboot.yml", confirmed)
		s.refused(because("there is no file"), append(reboot, confirmed, "-e", "kube_reboot_tasks=none.yml")...)
		s.refused(because("not confirmed"), reboot...)
		s.play(append(reboot, "--check")...)
	})
	s.play(append(reboot, confirmed)...)
	for _, boot := range before {
		if strings.Contains(s.on("cp1", boots), boot) {
			s.Error("a node has not rebooted")
		}
	}
	s.want(s.on("w1", "cat /root/during"), "SchedulingDisabled")
	s.wantCluster("cp1", "w1")
	s.wantProven("cp1 w1")
}
