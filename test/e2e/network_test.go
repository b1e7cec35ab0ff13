//go:build e2e && linux

package e2e

import (
	"fmt"
	"regexp"
	"testing"

	"gplay/test/lab"
)

// TestFlannel builds the default pod network on two subnets, whose router knows nothing of the pods.
func TestFlannel(t *testing.T) {
	s := newSite(t, newVersion)
	images := s.flannelImages()
	s.boot("cp1", "w1", "router")
	s.inventory("cp1", "w1")
	s.on("router", "sysctl -qw net.ipv4.ip_forward=1; ip route del default")
	for i, name := range []string{"cp1", "w1"} {
		// Each subnet is a tunnel to the router, with an MTU below that of the default route's link.
		const link = "ip link add %[1]s mtu 1400 up type vxlan id %[2]d remote %[3]s dstport 4789; ip address add 10.78.%[2]d.%[4]d/24 dev %[1]s"
		s.on("router", fmt.Sprintf(link, name, i+1, s.host(name).Address, 1))
		s.on(name, fmt.Sprintf(link+"; ip route add 10.78.0.0/16 via 10.78.%[2]d.1", "subnet", i+1, s.host("router").Address, 2))
		s.write("host_vars/"+name+".yml", fmt.Sprintf("kube_node_address: 10.78.%d.2\n", i+1))
	}
	s.refused(because("routed needs every node on one link"), "cluster.yml")
	s.write("group_vars/all/network.yml", "lab_network: ''\n")

	s.write("group_vars/kube_node.yml", "kube_network_policies: false\n")
	s.refused(because("kube_network_policies differs between hosts"), "cluster.yml", "--limit", "w1", "--phases", "facts,network")
	s.write("group_vars/kube_node.yml", "")

	_, err := s.host("w1").Shell(t.Context(), "nft -c 'add table inet t; add chain inet t c; add rule inet t c queue'")
	hasQueue := err == nil
	if !hasQueue {
		t.Log("this kernel has no nft_queue, so policies are left to TestDefaults")
		s.refused(because("NetworkPolicy needs a kernel with nft_queue"), "cluster.yml")
	}

	s.write("group_vars/all/images.yml", fmt.Sprintf("lab_more_images: [%q]\nkube_network_policies: %t\n", images, hasQueue))
	s.play("cluster.yml")

	near, far := s.wantPod("cp1", "near", "cp1"), s.wantPod("cp1", "far", "w1")
	s.await("cp1", call("near", far), "hello, "+regexp.QuoteMeta(near)+":")
	s.want(s.on("w1", "cat /sys/class/net/kube-pods/mtu; bridge fdb show dev flannel.1"), `^1350\n.* dst 10\.78\.1\.2 `)
	s.want(s.on("router", "ip route get "+far+" 2>&1 || true"), "unreachable")
	// The lab's server has no route to the pods, so only masquerading gets an answer.
	s.await("cp1", "kubectl exec far -- /pause get http://"+lab.Gateway+"/files/", newVersion)
	if hasQueue {
		s.wantPolicies("cp1", "w1")
	}
	s.unchanged("cluster.yml")
	s.refused(because(`cannot change on a running cluster \(flannel to none\)`), "cluster.yml", "--phases", "facts,network", "-e", "lab_network=none")

	t.Log("an image that cannot be pulled is named, and policies can be turned off")
	const absent = lab.Gateway + ":80/absent:v1"
	s.refused(because("cannot pull", flannelImage+" and "+absent), "cluster.yml", "--phases", "facts,network",
		"-e", "kube_network_policies=true kube_network_policies_image="+absent+" kube_timeout=20")
	s.play("cluster.yml", "--phases", "facts,network", "-e", "kube_network_policies=false")
	s.await("cp1", "kubectl -n kube-system get daemonsets,clusterroles -o name -l app.kubernetes.io/part-of=gplay-network", `^\S+/flannel\n\S+:flannel$`)

	s.play("reset.yml", confirmed)
	for _, name := range []string{"cp1", "w1"} {
		s.want(s.on(name, "{ ip link; iptables-save; nft list tables; ls /etc/cni/net.d; } | grep -iE 'flannel|kube-pods|policies|gplay' || true"), "^$")
	}
}

// call is a script in which a pod asks the one at an address.
func call(pod, address string) string {
	return "kubectl exec " + pod + " -- /pause get http://" + address + ":8080"
}

// wantPolicies checks that a NetworkPolicy lets one pod in and keeps others out, on its own node and from another.
func (s *site) wantPolicies(controlPlane, node string) {
	s.Helper()
	guarded := s.wantPod(controlPlane, "guarded", node)
	callers := map[string]string{"friend": controlPlane, "stranger": controlPlane, "neighbour": node}
	for pod, on := range callers {
		s.wantPod(controlPlane, pod, on)
		s.await(controlPlane, call(pod, guarded), "hello")
	}
	enforced := func() {
		s.await(controlPlane, call("stranger", guarded)+" 2>&1 || true", "Timeout")
		s.await(controlPlane, call("neighbour", guarded)+" 2>&1 || true", "Timeout")
		s.await(controlPlane, call("friend", guarded), "hello")
	}
	s.put(controlPlane, "policy.yaml", "/root/policy.yaml")
	s.kubectl(controlPlane, "apply -f /root/policy.yaml")
	enforced()

	s.Log("the rules come back after a firewall's restart has taken them")
	s.on(node, "nft delete table inet kube-network-policies")
	s.await(node, "nft list tables", "kube-network-policies")
	enforced()
	s.kubectl(controlPlane, "delete --ignore-not-found --wait=false -f /root/policy.yaml")
	s.kubectl(controlPlane, "delete --ignore-not-found --wait=false pod guarded friend stranger neighbour")
}
