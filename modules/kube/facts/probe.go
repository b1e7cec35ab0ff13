package facts

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	_ "embed"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"gplay/modules"
	"gplay/modules/internal/kit"
	"gplay/modules/kube/internal/cluster"
	"gplay/modules/kube/internal/define"
	"gplay/modules/kube/internal/node"
	"gplay/modules/kube/internal/staticpod"
)

var (
	//go:embed scripts/probe.sh
	probeScript string
	//go:embed scripts/lock.sh
	lockScript string
)

var probeModule = modules.Define(define.Info("kube_probe", "Asks a host what part it has in a cluster, and takes its lock."), probe)

type probeArgs struct {
	Host    string `arg:"host,required" doc:"The host's name in the inventory."`
	Name    string `arg:"name" doc:"The node's name. The default is the host's, in lower case."`
	Address string `arg:"address" doc:"The node's address. The default is that of the default route."`
	Lock    bool   `arg:"lock" doc:"Lock the host against other runs, until the connection ends."`
}

type probeResult struct {
	modules.Result
	Machine cluster.Machine `result:"machine" doc:"The host's answer, for kube_survey."`
}

func probe(ctx context.Context, t *modules.Task, a *probeArgs) (*probeResult, error) {
	h := node.On(t)
	if a.Lock && !t.Check {
		if err := lock(ctx, h); err != nil {
			return nil, err
		}
	}
	out, err := h.Query(ctx, probeScript+node.ManifestsScript)
	if err != nil {
		return nil, err
	}
	m, err := parseProbe(a, node.Sections(out))
	return &probeResult{Machine: m}, err
}

// runID tells this process's locks from those of others.
var runID = sync.OnceValue(rand.Text)

func lock(ctx context.Context, h node.Host) error {
	controller, _ := os.Hostname() // only for the message
	who := fmt.Sprintf("process %d on %s, since %s", os.Getpid(), controller, time.Now().UTC().Format(time.RFC3339))
	// The connection of a run that has just ended can take a moment to close.
	return node.Retry(ctx, 3, func() error {
		_, err := h.Change(ctx, lockScript, runID(), who, strconv.Itoa(os.Getpid()))
		return err
	})
}

func parseProbe(a *probeArgs, answer map[string]string) (cluster.Machine, error) {
	flags := strings.Fields(answer["flags"])
	m := cluster.Machine{
		Host: a.Host, Name: cluster.NodeName(a.Host, a.Name), Arch: goArch(answer["arch"]), Distribution: answer["distribution"],
		Systemd: slices.Contains(flags, "systemd"), CgroupV1: slices.Contains(flags, "cgroup-v1"), Balancer: slices.Contains(flags, "balancer"),
		ControlPlane: slices.Contains(flags, "control-plane"), Healthy: slices.Contains(flags, "healthy"),
		Pending: answer["pending"], APIAddress: answer["api"], Registration: answer["registration"], KubeletConfig: answer["kubelet-config"],
		Servers: kit.SortedSet(strings.Fields(answer["servers"])),
		Kubeadm: answer["kubeadm"], KubeadmImages: node.ImageTags(strings.Fields(answer["images"])), BusyPorts: listeningPorts(answer["listening"]),
	}
	pods, err := node.ParseManifests(answer)
	if err == nil { // a manifest that is damaged must not keep a restore or a reset from running
		m.FileFlags = staticpod.FileFlags(pods)
	}
	m.Prepared, m.KubeletOverrides = answer["prepared"] != "", strings.Fields(answer["overrides"])
	m.Hostname = strings.ToLower(answer["hostname"])
	m.Routed = slices.Contains(flags, "routed")
	m.Runtime, m.RuntimeUnfinished = cluster.ParseRuntimeNote(answer["runtime"])
	m.Containerd, m.Docker = answer["containerd"], slices.Contains(flags, "docker")
	m.Member = m.Pending == "" && (m.ControlPlane || slices.Contains(flags, "kubelet"))
	m.Address, m.Link = chooseAddress(a.Address, answer["routes"], answer["addresses"])
	if cert, err := parseCertificate(answer["kubelet"]); err == nil {
		m.JoinedAs = strings.TrimPrefix(cert.Subject.CommonName, "system:node:")
	}
	if json.Unmarshal([]byte(answer["revisions"]), &m.Revisions) != nil {
		m.Revisions = cluster.Revisions{} // it joined by hand, and takes every change
	}
	if m.Member && answer["ca"] != "" {
		if m.CAHash, err = caHash(answer["ca"]); err != nil {
			return m, fmt.Errorf("%s/pki/ca.crt: %w", node.KubernetesDir, err)
		}
	}
	return m, nil
}

func goArch(machine string) string {
	if arch, ok := map[string]string{"x86_64": "amd64", "aarch64": "arm64"}[machine]; ok {
		return arch
	}
	return machine
}

// listeningPorts reads the output of ss.
func listeningPorts(text string) []int {
	var ports []int
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) > 3 {
			if port, err := strconv.Atoi(fields[3][strings.LastIndex(fields[3], ":")+1:]); err == nil {
				ports = append(ports, port)
			}
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

// chooseAddress reads the output of ip, and returns the node's address and its subnet.
func chooseAddress(wanted, routes, addresses string) (address, link string) {
	route, _, _ := strings.Cut(routes, "\n")
	after := func(word string) string {
		fields := strings.Fields(route)
		if i := slices.Index(fields, word); i >= 0 && i+1 < len(fields) {
			return fields[i+1]
		}
		return ""
	}
	if wanted == "" {
		wanted = after("src")
	}
	exact, _ := netip.ParseAddr(wanted) // what is no address matches none
	for line := range strings.Lines(addresses) {
		fields := strings.Fields(line)
		if len(fields) < 4 {
			continue
		}
		own, err := netip.ParsePrefix(fields[3])
		if err != nil { // a point-to-point address has no length
			single, _ := netip.ParseAddr(fields[3])
			own = netip.PrefixFrom(single, single.BitLen())
		}
		if own.IsValid() && (own.Addr() == exact || wanted == "" && fields[1] == after("dev")) {
			return own.Addr().String(), own.Masked().String()
		}
	}
	return wanted, ""
}

func parseCertificate(text string) (*x509.Certificate, error) {
	block, _ := pem.Decode([]byte(text))
	if block == nil {
		return nil, errors.New("not a PEM certificate")
	}
	return x509.ParseCertificate(block.Bytes)
}

// caHash is the pin that kubeadm's discovery takes.
func caHash(certificate string) (string, error) {
	cert, err := parseCertificate(certificate)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(cert.RawSubjectPublicKeyInfo)), nil
}
