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
	"gplay/test/lab/control"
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
	sources []string // the flags that name the inventory, if it is not hosts.yaml with the lab's own
}

// newSite readies a site for the first of versions. Its test runs beside others.
func newSite(t *testing.T, versions ...string) *site {
	awaitTurn(t)
	return newSiteAlone(t, versions...)
}

func newSiteAlone(t *testing.T, versions ...string) *site {
	s := &site{T: t, lab: labtest.New(t), program: labtest.Gplay(t)}
	check(t, control.Accept(t.Context(), s.lab))
	s.assets = assets(t, s.lab, versions...)
	for _, version := range versions {
		check(t, os.Symlink(filepath.Join(s.assets, version), filepath.Join(s.lab.Files, version)))
	}
	s.dir = s.starter()
	s.write("group_vars/all/lab.yml", fmt.Sprintf("%s\nlab_assets: %q\nkube_version: %s\n", s.testdata("lab.yml"), s.assets, versions[0]))
	return s
}

// must stops the test if step fails. With E2E_HOLD set, it first keeps the hosts until
// the file that it names is removed, or says to retry or skip the step. The test still fails.
func (s *site) must(step func() error) {
	s.Helper()
	for err := step(); err != nil; err = step() {
		s.Error(err)
		switch s.hold() {
		case "retry":
		case "skip":
			return
		default:
			s.FailNow()
		}
	}
}

func (s *site) hold() string {
	if os.Getenv("E2E_HOLD") == "" {
		return ""
	}
	s.write("hold", "")
	fmt.Printf("holding: export LAB_DIR=%s; cd %s; then rm hold, or echo retry or skip into it\n", s.lab.Dir, s.dir)
	for ; ; time.Sleep(time.Second) {
		if answer, err := os.ReadFile(s.path("hold")); err != nil || len(answer) > 0 {
			return strings.TrimSpace(string(answer))
		}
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

// renameHosts gives hosts other names than their nodes get, as a provider does.
func (s *site) renameHosts(names ...string) {
	for _, name := range names {
		s.on(name, `echo "server-$(hostname)" >/etc/hostname; hostname -F /etc/hostname; echo "127.0.1.1 $(hostname)" >>/etc/hosts`)
	}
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
	s.renameHosts("cp1", "cp2", "cp3", "w1")
	s.inventory("cp1 cp2 cp3", "w1")
	s.play("cluster.yml")
	s.wantCluster("cp1 cp2 cp3", "w1")
	s.kubectl("cp1", "create configmap keepsake --from-literal=since=the-start")
}

// command readies a run of gplay, and the file that gets its output.
func (s *site) command(args ...string) (*exec.Cmd, *os.File) {
	s.runs++
	log, err := os.Create(filepath.Join(s.lab.Dir, fmt.Sprintf("run-%02d.log", s.runs)))
	check(s.T, err)
	sources := s.sources
	if sources == nil {
		sources = []string{"-i", "hosts.yaml", "-i", s.lab.Inventory()}
	}
	cmd := exec.CommandContext(s.Context(), s.program, slices.Concat(sources, args)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.dir, log, log
	return cmd, log
}

var secret = regexp.MustCompile(`\b[a-z0-9]{6}\.[a-z0-9]{16}\b|(certificate.?key|certificateKey)\W+[0-9a-f]{64}`)

// slip matches Go's syntax, and a warning about one of the roles' own variables.
var slip = regexp.MustCompile(`map\[|<nil>|%!\w|No role reads`)

// password stands for that of a proxy, a mirror or a registry.
const password = "Lab-Pa55word"

// try runs gplay without a terminal. Whatever it does, no secret may show outside the join commands.
func (s *site) try(args ...string) (string, error) {
	s.Helper()
	cmd, log := s.command(args...)
	defer log.Close()
	start := time.Now()
	runErr := s.lab.Run(cmd)
	s.Logf("%4.0f s  gplay %s", time.Since(start).Seconds(), strings.Join(args, " "))
	out, err := os.ReadFile(log.Name())
	check(s.T, err)
	if folder := os.Getenv("E2E_LOGS"); folder != "" {
		check(s.T, os.WriteFile(filepath.Join(folder, s.Name()+"-"+filepath.Base(log.Name())), out, 0o600))
	}
	for line := range strings.Lines(string(out)) {
		if strings.Contains(line, password) || secret.MatchString(line) && !strings.Contains(line, "kubeadm join ") {
			s.Errorf("a secret reached the output: %.300s", line)
		}
		if slip.MatchString(line) {
			s.Errorf("the output has: %.300s", line)
		}
	}
	return string(out), runErr
}

func (s *site) play(args ...string) (out string) {
	s.Helper()
	s.must(func() (err error) {
		if out, err = s.try(args...); err != nil {
			return fmt.Errorf("%w\n%s", err, tail(out))
		}
		return nil
	})
	return out
}

// refused runs gplay, which must fail and match each pattern of why.
func (s *site) refused(why []string, args ...string) {
	s.Helper()
	s.must(func() error {
		out, err := s.try(args...)
		if err == nil {
			return fmt.Errorf("it was not refused:\n%s", tail(out))
		}
		return match(out, why...)
	})
}

var someChange = regexp.MustCompile(`changed=[1-9]`)

func (s *site) unchanged(args ...string) (out string) {
	s.Helper()
	s.must(func() error {
		if out = s.play(args...); someChange.MatchString(out) || !strings.Contains(out, "changed=0") {
			return fmt.Errorf("something changed:\n%s", strings.Join(regexp.MustCompile(`(?m)^.*\n^changed: .{0,200}`).FindAllString(out, -1), "\n"))
		}
		return nil
	})
	return out
}

// untouched checks that what steps do leaves the hosts and the cluster as they were.
func (s *site) untouched(hosts string, steps func()) {
	s.Helper()
	before := s.fingerprint(strings.Fields(hosts)...)
	steps()
	s.must(func() error {
		if after := s.fingerprint(strings.Fields(hosts)...); after != before {
			return fmt.Errorf("before:\n%s\nafter:\n%s", before, after)
		}
		return nil
	})
}

func (s *site) want(text string, patterns ...string) {
	s.Helper()
	s.must(func() error { return match(text, patterns...) })
}

func match(text string, patterns ...string) error {
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			return fmt.Errorf("no match for %q in:\n%s", pattern, tail(text))
		}
	}
	return nil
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
	return s.within(0, name, script, "")
}

// put copies a file of testdata to a host, for root alone.
func (s *site) put(name, file, to string) {
	s.Helper()
	s.on(name, fmt.Sprintf("mkdir -p %s; umask 077; cat >%s <<'END'\n%sEND", filepath.Dir(to), to, s.testdata(file)))
}

func (s *site) testdata(file string) string {
	content, err := os.ReadFile(filepath.Join("testdata", file))
	check(s.T, err)
	return string(content)
}

// await repeats a script until it succeeds with output that matches pattern.
func (s *site) await(name, script, pattern string) string {
	s.Helper()
	return s.within(8*time.Minute, name, script, pattern)
}

func (s *site) within(patience time.Duration, name, script, pattern string) (out string) {
	s.Helper()
	s.must(func() (err error) {
		for end := time.Now().Add(patience); ; time.Sleep(2 * time.Second) {
			out, err = s.host(name).Shell(s.Context(), asAdmin+script)
			if out = strings.TrimSpace(out); err == nil {
				err = match(out, pattern)
			}
			if err == nil {
				return nil
			}
			if time.Now().After(end) {
				return fmt.Errorf("on %s: %s: %w\n%s", name, script, err, out)
			}
		}
	})
	return out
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
	s.await(first, etcdctl(first)+`member list | awk -F', ' '{ print $3 }' | sort | xargs`, "^"+strings.Join(members, " ")+"$")
	s.await(first, etcdctl(first)+`endpoint health --cluster 2>&1 | grep -c 'is healthy'`, fmt.Sprintf("^%d$", len(members)))
}

// etcdctl starts a command in a control plane's etcd pod.
func etcdctl(name string) string {
	return "kubectl -n kube-system exec etcd-" + name + " -- etcdctl --cacert /etc/kubernetes/pki/etcd/ca.crt " +
		"--cert /etc/kubernetes/pki/etcd/peer.crt --key /etc/kubernetes/pki/etcd/peer.key "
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

// wantNoTraceOf checks that no ConfigMap, and no kubeconfig of the hosts or the controller, points at an address.
func (s *site) wantNoTraceOf(address string, hosts ...string) {
	s.Helper()
	pointer := `(https://|Endpoint: )` + regexp.QuoteMeta(address) + `\b`
	texts := []string{s.kubectl(hosts[0], "get configmaps -A -o yaml"), tool(s.T, s.dir, "grep", "server:", "kubeconfig")}
	for _, name := range hosts {
		texts = append(texts, s.on(name, "grep server: /etc/kubernetes/*.conf"))
	}
	for _, line := range regexp.MustCompile(`.*`+pointer+`.*`).FindAllString(strings.Join(texts, "\n"), -1) {
		s.Errorf("this points at the removed host: %.300s", line)
	}
}

// fingerprint sums up all that a run could change on the hosts and in the cluster.
func (s *site) fingerprint(names ...string) string {
	var all []string
	for _, name := range names {
		all = append(all, s.on(name, `find /etc /opt /usr/local /var/lib/gplay /var/log/gplay ! -type d -printf '%p %T@\n' 2>/dev/null | sort | sha256sum
			systemctl show -p InvocationID kubelet containerd kube-api-balancer kube-pod-routes`))
	}
	return strings.Join(all, "\n") + s.await(names[0], `[ -f $KUBECONFIG ] || exit 0
		kubectl -n kube-system get --ignore-not-found configmap/gplay configmap/kubeadm-config configmap/kubelet-config configmap/kube-proxy -o custom-columns=:metadata.resourceVersion
		kubectl get nodes -o custom-columns=:metadata.uid,:spec.unschedulable`, "")
}

func because(patterns ...string) []string { return patterns }

const confirmed = "--extra-vars=kube_confirm=true"
