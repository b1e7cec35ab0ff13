//go:build e2e && linux

// Package e2e runs the shipped playbooks against real kubeadm, in the lab.
package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"gplay/test/lab"
	"gplay/test/lab/labtest"
)

// site is a lab, and a controller's folder as "gplay init kubeadm" writes it.
type site struct {
	*testing.T
	lab     *lab.Lab
	program string
	assets  string
	dir     string
	runs    int
}

// newSite readies a site for the first of versions.
func newSite(t *testing.T, versions ...string) *site {
	s := &site{T: t, lab: labtest.New(t), program: labtest.Gplay(t)}
	s.assets = assets(t, s.lab.CacheDir(), versions...)
	for _, version := range versions {
		check(t, os.Symlink(filepath.Join(s.assets, version), filepath.Join(s.lab.Files, version)))
	}
	s.dir = s.starter()
	vars, err := os.ReadFile("testdata/lab.yml")
	check(t, err)
	s.write("group_vars/all/lab.yml", fmt.Sprintf("%s\nlab_assets: %q\nkube_version: %s\n", vars, s.assets, versions[0]))
	t.Cleanup(s.holdAfterFailure)
	return s
}

// holdAfterFailure keeps a failed test's hosts until the file that it names is removed, if E2E_HOLD is set.
func (s *site) holdAfterFailure() {
	if !s.Failed() || os.Getenv("E2E_HOLD") == "" {
		return
	}
	s.write("hold", "")
	fmt.Printf("holding: export LAB_DIR=%s; cd %s; rm hold\n", s.lab.Dir, s.dir)
	for _, err := os.Stat(s.path("hold")); err == nil; _, err = os.Stat(s.path("hold")) {
		time.Sleep(time.Second)
	}
}

func (s *site) starter() string {
	dir := filepath.Join(s.TempDir(), "site")
	tool(s.T, ".", s.program, "init", "kubeadm", dir)
	return dir
}

// moveController carries on from a new folder that has nothing but the inventory.
func (s *site) moveController() {
	old := s.dir
	s.dir = s.starter()
	tool(s.T, old, "cp", "-r", "hosts.yaml", "group_vars", s.dir)
	check(s.T, os.RemoveAll(old))
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) write(name, content string) {
	check(s.T, os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	check(s.T, os.WriteFile(s.path(name), []byte(content), 0o600))
}

// boot adds hosts that have nothing of Kubernetes.
func (s *site) boot(names ...string) {
	_, err := s.lab.Add(s.Context(), lab.Debian, names...)
	check(s.T, err)
}

func (s *site) wipe(names ...string) {
	for _, name := range names {
		check(s.T, s.host(name).Wipe(s.Context()))
	}
}

// inventory writes the groups. The lab's own inventory has the addresses.
func (s *site) inventory(controlPlanes, workers string) {
	hosts := func(names string) string { return "{" + strings.Join(strings.Fields(names), ": {}, ") + ": {}}" }
	s.write("hosts.yaml", fmt.Sprintf("kube_control_plane:\n  hosts: %s\nkube_node:\n  hosts: %s\n", hosts(controlPlanes), hosts(workers)))
}

// build makes a cluster of three control planes and a worker, with a ConfigMap to miss.
func (s *site) build() {
	s.boot("cp1", "cp2", "cp3", "w1")
	s.inventory("cp1 cp2 cp3", "w1")
	s.play("cluster.yml")
	s.wantCluster("cp1 cp2 cp3", "w1")
	s.kubectl("cp1", "create configmap keepsake --from-literal=since=the-start")
}

func (s *site) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), s.program, append([]string{"-i", "hosts.yaml", "-i", s.lab.Inventory()}, args...)...)
	cmd.Dir = s.dir
	return cmd
}

var secret = regexp.MustCompile(`\b[a-z0-9]{6}\.[a-z0-9]{16}\b|(certificate.?key|certificateKey)\W+[0-9a-f]{64}`)

// try runs gplay without a terminal. Whatever it does, no secret may show outside the join commands.
func (s *site) try(args ...string) (string, error) {
	s.Helper()
	s.runs++
	log, err := os.Create(filepath.Join(s.lab.Dir, fmt.Sprintf("run-%02d.log", s.runs)))
	check(s.T, err)
	defer log.Close()
	cmd, start := s.command(args...), time.Now()
	cmd.Stdout, cmd.Stderr = log, log
	runErr := s.lab.Run(cmd)
	s.Logf("%4.0f s  gplay %s", time.Since(start).Seconds(), strings.Join(args, " "))
	out, err := os.ReadFile(log.Name())
	check(s.T, err)
	for line := range strings.Lines(string(out)) {
		if secret.MatchString(line) && !strings.Contains(line, "kubeadm join ") {
			s.Errorf("a secret reached the output: %.300s", line)
		}
	}
	return string(out), runErr
}

func (s *site) play(args ...string) string {
	s.Helper()
	out, err := s.try(args...)
	if err != nil {
		s.Fatalf("%v\n%s", err, tail(out))
	}
	return out
}

// refused runs gplay, which must fail and match each pattern of why.
func (s *site) refused(why []string, args ...string) {
	s.Helper()
	out, err := s.try(args...)
	if err == nil {
		s.Fatalf("it was not refused:\n%s", tail(out))
	}
	s.want(out, why...)
}

var someChange = regexp.MustCompile(`changed=[1-9]`)

func (s *site) unchanged(args ...string) string {
	s.Helper()
	out := s.play(args...)
	if someChange.MatchString(out) || !strings.Contains(out, "changed=0") {
		s.Fatalf("something changed:\n%s", strings.Join(regexp.MustCompile(`(?m)^.*\n^changed: .{0,200}`).FindAllString(out, -1), "\n"))
	}
	return out
}

func (s *site) want(text string, patterns ...string) {
	s.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			s.Fatalf("no match for %q in:\n%s", pattern, tail(text))
		}
	}
}

func tail(text string) string { return text[max(len(text)-6000, 0):] }

func (s *site) host(name string) *lab.Host {
	s.Helper()
	h, err := s.lab.Host(name)
	check(s.T, err)
	return h
}

const asAdmin = "export PATH=/usr/local/bin:$PATH KUBECONFIG=/etc/kubernetes/admin.conf\n"

// on runs a script on a host, not through gplay.
func (s *site) on(name, script string) string {
	s.Helper()
	out, err := s.host(name).Shell(s.Context(), asAdmin+script)
	if err != nil {
		s.Fatalf("on %s: %s: %v\n%s", name, script, err, out)
	}
	return strings.TrimSpace(out)
}

// await repeats a script until it succeeds with output that matches pattern.
func (s *site) await(name, script, pattern string) string {
	s.Helper()
	for end := time.Now().Add(6 * time.Minute); ; time.Sleep(2 * time.Second) {
		out, err := s.host(name).Shell(s.Context(), asAdmin+script)
		if out = strings.TrimSpace(out); err == nil && regexp.MustCompile(pattern).MatchString(out) {
			return out
		}
		if time.Now().After(end) {
			s.Fatalf("on %s: %s: no match for %q: %v\n%s", name, script, pattern, err, out)
		}
	}
}

func (s *site) kubectl(name, args string) string {
	s.Helper()
	return s.await(name, "kubectl "+args, "")
}

// wantCluster checks with kubectl and etcdctl that exactly these nodes are Ready, and these members healthy.
func (s *site) wantCluster(controlPlanes, workers string) {
	s.Helper()
	members := slices.Sorted(slices.Values(strings.Fields(controlPlanes)))
	nodes := slices.Compact(slices.Sorted(slices.Values(strings.Fields(controlPlanes + " " + workers))))
	first := members[0]
	s.await(first, `kubectl get nodes --no-headers | awk '{ printf "%s %s ", $1, $2 }'`, "^"+strings.Join(nodes, " Ready ")+" Ready$")
	etcdctl := "kubectl -n kube-system exec etcd-" + first + " -- etcdctl --cacert /etc/kubernetes/pki/etcd/ca.crt " +
		"--cert /etc/kubernetes/pki/etcd/peer.crt --key /etc/kubernetes/pki/etcd/peer.key "
	s.await(first, etcdctl+`member list | awk -F', ' '{ print $3 }' | sort | xargs`, "^"+strings.Join(members, " ")+"$")
	s.await(first, etcdctl+`endpoint health --cluster 2>&1 | grep -c 'is healthy'`, fmt.Sprintf("^%d$", len(members)))
}

func (s *site) wantKeepsake(name string) {
	s.Helper()
	s.await(name, "kubectl get configmap keepsake -o jsonpath={.data.since}", "^the-start$")
}

// wantPod starts a pod that serves HTTP, through the scheduler, and returns its address.
func (s *site) wantPod(from, pod, node string) string {
	s.Helper()
	s.kubectl(from, fmt.Sprintf(`run %s --image="$(ctr -n k8s.io images ls -q | grep /pause: | tail -n 1)" --overrides='%s' -- serve`, pod,
		`{"spec":{"nodeSelector":{"kubernetes.io/hostname":"`+node+`"},"tolerations":[{"key":"node-role.kubernetes.io/control-plane","operator":"Exists"}]}}`))
	out := s.await(from, "kubectl get pod "+pod+" -o jsonpath='{.status.phase} {.spec.nodeName} {.status.podIP}'", "^Running "+node+" 10")
	return strings.Fields(out)[2]
}

// wantBackends checks that a node's balancer has exactly these control planes.
func (s *site) wantBackends(node, controlPlanes string) {
	s.Helper()
	var want []string
	for _, name := range strings.Fields(controlPlanes) {
		want = append(want, s.host(name).Address+":6443")
	}
	slices.Sort(want)
	got := s.on(node, `awk '$1 == "server" { print $3 }' /etc/gplay/kube/balancer.cfg | xargs; curl -sk https://127.0.0.1:6444/readyz`)
	s.want(got, "^"+regexp.QuoteMeta(strings.Join(want, " "))+"\nok$")
}

// fingerprint sums up all that a run could change on the hosts and in the cluster.
func (s *site) fingerprint(names ...string) string {
	var all []string
	for _, name := range names {
		all = append(all, s.on(name, `find /etc /opt /usr/local /var/lib/gplay /var/log/gplay ! -type d -printf '%p %T@\n' 2>/dev/null | sort | sha256sum
			systemctl show -p InvocationID kubelet containerd kube-api-balancer kube-pod-routes`))
	}
	return strings.Join(all, "\n") + s.kubectl(names[0], `-n kube-system get configmap/gplay configmap/kubeadm-config configmap/kubelet-config configmap/kube-proxy -o jsonpath='{..resourceVersion}'`)
}

func because(patterns ...string) []string { return patterns }

const confirmed = "--extra-vars=kube_confirm=true"
