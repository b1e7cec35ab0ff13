//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"testing"
	"time"

	"gplay/test/lab"
)

// TestDefaults says only where the programs and images are, to hosts that have their own kernel.
func TestDefaults(t *testing.T) {
	awaitMachine(t)
	s := newSiteAlone(t, latestVersion)
	runtimeAssets(t, s.assets)
	check(t, os.Remove(s.path("group_vars/all/lab.yml")))
	s.write("group_vars/all/sources.yml", fmt.Sprintf("%s\nlab_assets: %q\nlab_network_images: %q\n", s.testdata("sources.yml"), s.assets, s.flannelImages()))
	_, err := s.lab.Add(t.Context(), lab.VM, "cp1", "w1")
	check(t, err)
	s.inventory("cp1", "w1")
	hosts := []string{"cp1", "w1"}
	// Without this line, gpt-auto finds the partition again.
	s.on("w1", "echo 'LABEL=swap none swap sw 0 0' >>/etc/fstab; systemctl daemon-reload")
	for _, name := range hosts {
		s.want(s.on(name, "cat /proc/swaps"), "/dev/vda1", "/dev/zram0")
	}

	s.play("cluster.yml")
	s.wantProven("cp1 w1")
	s.wantDefaults(hosts)
	s.unchanged("cluster.yml")

	t.Log("both hosts reboot at once, with no drain")
	boots := map[string]string{}
	for _, name := range hosts {
		boots[name] = s.on(name, "cat /proc/sys/kernel/random/boot_id; systemd-run --quiet --on-active=2 --timer-property=AccuracySec=1 systemctl reboot")
	}
	for _, name := range hosts {
		boots[name] = s.await(name, "grep -v "+boots[name]+" /proc/sys/kernel/random/boot_id", "")
	}
	// kubectl, run over and over, would take the processor from the API server.
	s.within(20*time.Minute, "cp1", "sleep 15; curl -sk -m 30 https://127.0.0.1:6443/readyz", "^ok$")
	s.await("cp1", "sleep 15; kubectl get nodes -o jsonpath={..bootID}", boots["cp1"]+" "+boots["w1"])
	s.wantDefaults(hosts)
	s.unchanged("cluster.yml", "-e", "kube_proof_nodes=all")
	s.wantPolicies("cp1", "w1")
}

func (s *site) wantDefaults(hosts []string) {
	s.Helper()
	for _, name := range hosts {
		s.await("cp1", "kubectl get node "+name+" -o wide --no-headers", ` Ready .* `+latestVersion+` .* containerd://2\.`)
		s.await(name, "iptables-save -t nat", "KUBE-SVC") // kube-proxy's default mode
		s.want(s.on(name, `echo "swap: $(tail -n +2 /proc/swaps)."; lsmod; sysctl net.bridge.bridge-nf-call-iptables net.ipv4.ip_forward
			systemctl list-units --no-legend --full --type=scope`),
			`swap: \.`, `(?m)^overlay `, `(?m)^br_netfilter `, "call-iptables = 1", "ip_forward = 1",
			// Only the systemd cgroup driver makes a container a unit.
			`cri-containerd-\w+\.scope`)
	}
}
