//go:build e2e && linux

package e2e

import (
	"fmt"
	"testing"
)

func TestChangeSettings(t *testing.T) {
	s := newSite(t, newVersion)
	s.boot("cp1", "cp2", "w1")
	s.inventory("cp1 cp2", "w1")
	s.write("group_vars/all/more.yml", "kube_api_endpoint: "+s.host("cp1").Address+"\n")
	s.play("cluster.yml")
	s.kubectl("cp1", "create configmap keepsake --from-literal=since=the-start")

	t.Log("changed settings reach every node")
	s.play("cluster.yml", "-e", `{"lab_max_pods": 90, "lab_api_args": [{"name": "event-ttl", "value": "2h"}], "lab_downloads": 7, "lab_proxy_sync": "45s"}`)
	s.await("cp1", "kubectl get nodes -o jsonpath='{..capacity.pods}'", "^90 90 90$")
	for _, name := range []string{"cp1", "cp2"} {
		s.want(s.on(name, "pgrep -a kube-apiserver"), "--event-ttl=2h")
	}

	for _, name := range []string{"cp1", "cp2", "w1"} {
		s.want(s.on(name, "journalctl -u containerd | grep -o 'MaxConcurrentDownloads:[0-9]*' | tail -n 1"), ":7$")
		s.await(name, "curl -sS 127.0.0.1:10249/configz", `"SyncPeriod":"45s"`)
	}

	t.Log("a setting that breaks the API server stops at the first node, and is taken back")
	s.refused(because("old manifests were put back"), "cluster.yml", "-e", `{"kube_timeout": 90, "lab_api_args": [{"name": "no-such-flag", "value": "x"}]}`)
	s.want(s.on("cp2", "pgrep -a kube-apiserver"), "--event-ttl=2h")
	s.await("cp1", "kubectl get --raw /readyz", "ok")
	s.play("cluster.yml")
	s.want(s.on("cp2", "grep -c event-ttl /etc/kubernetes/manifests/kube-apiserver.yaml || true"), "^0$")
	s.unchanged("cluster.yml")

	t.Log("the founder was the endpoint; nothing points at it once it is removed")
	s.refused(because("kube_api_endpoint .* is that node"), "remove-node.yml", "-e", "node=cp1", confirmed)
	s.write("group_vars/all/more.yml", "{}\n")
	s.play("remove-node.yml", "-e", "node=cp1", confirmed)
	s.wantCluster("cp2", "w1")
	s.wantKeepsake("cp2")
	s.wantKubeconfig()
	s.wantNoTraceOf(s.host("cp1").Address, "cp2", "w1")
	s.wantPod("cp2", "web", "w1")

	t.Log("the cluster moves to the user's balancer, through which a node then joins")
	s.boot("lb")
	balancer := s.host("lb").Address + ":8443"
	s.on("lb", fmt.Sprintf(ownBalancer, s.host("cp2").Address))
	s.inventory("cp2", "w1")
	s.write("group_vars/all/more.yml", "kube_api_endpoint: "+balancer+"\n")
	s.play("cluster.yml")
	s.inventory("cp2", "w1 cp1")
	s.play("cluster.yml", "--limit", "cp1")
	s.wantCluster("cp2", "w1 cp1")
	for _, name := range []string{"cp1", "w1"} {
		s.want(s.on(name, "grep server: /etc/kubernetes/kubelet.conf"), balancer)
	}
	s.want(tool(t, s.dir, "grep", "server:", "kubeconfig"), balancer)
	s.wantKubeconfig()
	s.wantNoTraceOf("127.0.0.1:6444", "cp2", "w1", "cp1")
	s.unchanged("cluster.yml")
}

const ownBalancer = `apt-get -qq update; apt-get -qq install -y haproxy >/dev/null 2>&1
	printf 'listen api\n mode tcp\n bind :8443\n timeout client 1h\n timeout server 1h\n server api %s:6443\n' >/etc/haproxy/haproxy.cfg
	systemctl restart haproxy`
