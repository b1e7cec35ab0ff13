//go:build e2e && linux

package e2e

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// background is a run of gplay that the test means to kill.
type background struct {
	*site
	cmd   *exec.Cmd
	log   string
	ended chan struct{}
}

func (s *site) start(args ...string) *background {
	s.Helper()
	s.Logf("        gplay %s, to be killed", strings.Join(args, " "))
	cmd, log := s.command(args...)
	defer log.Close()
	check(s.T, s.lab.StartCommand(cmd))
	b := &background{s, cmd, log.Name(), make(chan struct{})}
	go func() {
		_ = cmd.Wait() // until reports an early end
		close(b.ended)
	}()
	return b
}

// until lets the run go on until a script succeeds on a host.
func (b *background) until(name, script string) *background {
	b.Helper()
	for {
		if _, err := b.host(name).Shell(b.Context(), asAdmin+script); err == nil {
			return b
		}
		select {
		case <-b.ended:
			out, err := os.ReadFile(b.log)
			check(b.T, err)
			b.Fatalf("the run ended before this held on %s: %s\n%s", name, script, tail(string(out)))
		case <-time.After(200 * time.Millisecond):
		}
	}
}

func (b *background) kill() { b.signal(syscall.SIGKILL) }

func (b *background) signal(how syscall.Signal) {
	check(b.T, b.cmd.Process.Signal(how))
	<-b.ended
}

// awaitKubeadm waits for what a killed run has left at work: a kubeadm, or a script that may yet start one.
func (s *site) awaitKubeadm(name string) {
	s.Helper()
	s.await(name, "pgrep -cx 'kubeadm|sudo' || true", "^0$")
}

// killWhen runs gplay, and kills it as soon as a script succeeds on a host.
func (s *site) killWhen(name, script string, args ...string) {
	s.Helper()
	s.start(args...).until(name, script).kill()
	for _, host := range s.lab.Hosts() {
		s.awaitKubeadm(host.Name)
	}
}

func TestKilledRuns(t *testing.T) {
	s := newSite(t, newVersion)
	s.boot("cp1", "cp2", "w1")
	s.inventory("cp1 cp2", "w1")
	s.write("group_vars/all/more.yml", "kube_cri_socket: unix:///run/containerd/own.sock\n")
	const (
		leftovers = `ls -d /etc/kubernetes/pki /etc/kubernetes/*.conf /var/lib/etcd/member /etc/gplay/kube 2>/dev/null || true
			pgrep -l 'kube|etcd' || true; ss -Hltn sport = :6444`
		hasEtcd   = "test -f /etc/kubernetes/manifests/etcd.yaml"
		resetting = "! systemctl -q is-active kubelet"
	)

	t.Log("a build is killed in apt, together with kubeadm init, and by SIGTERM in a join, which goes on")
	s.start("cluster.yml").until("cp1", "ls /usr/bin/containerd*").kill()
	s.start("cluster.yml").until("cp1", "test -d /var/lib/etcd/member").kill()
	s.on("cp1", "kill -9 $(pgrep -x kubeadm)")
	s.start("cluster.yml").until("cp2", "pgrep -f '^kubeadm join'").signal(syscall.SIGTERM)
	s.awaitKubeadm("cp2")
	s.want(s.on("cp2", "cat /var/log/gplay/kubeadm-join.log"), "has joined the cluster")
	s.play("cluster.yml")
	s.wantCluster("cp1 cp2", "w1")
	s.on("w1", "test -S /run/containerd/own.sock -a ! -S /run/containerd/containerd.sock")
	s.kubectl("cp1", "create configmap keepsake --from-literal=since=the-start")
	s.play("backup.yml", "-e", "kube_backup_file=cluster.backup")

	t.Log("a replacement is killed after the cordon, in the reset, and together with kubeadm join")
	replace := []string{"replace-node.yml", "-e", "node=cp1", confirmed}
	s.killWhen("cp2", "kubectl get node cp1 | grep SchedulingDisabled", replace...)
	s.killWhen("cp1", resetting, replace...)
	s.start(replace...).until("cp1", "pgrep -f '^kubeadm join'").until("cp1", hasEtcd).kill()
	s.on("cp1", "kill -9 $(pgrep -x kubeadm)")
	s.play(replace...)
	s.wantCluster("cp1 cp2", "w1")
	s.wantKeepsake("cp1")

	t.Log("a restore is killed in the reset, after it, and in kubeadm init")
	restore := []string{"restore.yml", "-e", "kube_restore_file=cluster.backup", confirmed}
	s.killWhen("cp2", resetting, restore...)
	s.killWhen("cp1", "test ! -e /etc/gplay/kube", restore...)
	s.refused(because("a restore was interrupted on cp1"), "cluster.yml")
	s.killWhen("cp1", "pgrep -f '^kubeadm init.* --skip-token-print'", restore...)
	s.refused(because("a restore was interrupted on cp1"), "cluster.yml")
	s.play(restore...)
	s.wantCluster("cp1 cp2", "w1")
	s.wantKeepsake("cp2")
	s.unchanged("cluster.yml")

	t.Log("the cluster comes back by itself after a power cut")
	check(t, s.lab.Power(t.Context(), "kill", "cp1", "cp2", "w1"))
	check(t, s.lab.Power(t.Context(), "start", "cp1", "cp2", "w1"))
	for _, name := range []string{"cp1", "cp2", "w1"} {
		s.await("cp1", "kubectl get node "+name+" -o jsonpath={..bootID}", s.on(name, "cat /proc/sys/kernel/random/boot_id"))
		s.await(name, "ip route show proto 147 | wc -l", "^2$")
	}
	s.wantCluster("cp1 cp2", "w1")

	t.Log("a reset is killed")
	s.killWhen("cp1", resetting, "reset.yml", confirmed)
	s.play("reset.yml", confirmed)
	for _, name := range []string{"cp1", "cp2", "w1"} {
		s.want(s.on(name, leftovers), "^$")
	}
}
