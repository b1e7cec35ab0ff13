package kube

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"gplay/modules"
	"gplay/modules/kube/internal/cluster"
)

var (
	//go:embed scripts/kubeadm.sh
	kubeadmScript string
	//go:embed scripts/reset.sh
	resetScript string
)

// secretPattern matches a bootstrap token or a certificate key, but not a hash after "sha256:".
var secretPattern = regexp.MustCompile(`\b[a-z0-9]{6}\.[a-z0-9]{16}\b|(?:^|[^:0-9a-f])[0-9a-f]{64}\b`)

// kubeadm runs kubeadm with a configuration, and keeps its output in the log of that name.
func (h host) kubeadm(ctx context.Context, log string, config []cluster.Doc, args ...string) error {
	return h.kubeadmThen(ctx, log, "", config, args...)
}

// kubeadmThen also removes the file done if kubeadm succeeds, whether or not the run is still there.
func (h host) kubeadmThen(ctx context.Context, log, done string, config []cluster.Doc, args ...string) error {
	text, err := cluster.Marshal(config...)
	if err != nil {
		return err
	}
	_, err = h.pipe(ctx, []byte(text), kubeadmScript, append([]string{log, done}, args...)...)
	if err == nil || errors.Is(err, modules.ErrUnreachable) || ctx.Err() != nil {
		return err
	}
	return errors.New(secretPattern.ReplaceAllString(err.Error(), " ********"))
}

// validate has kubeadm check a configuration. It only warns of a key that it does not know, which would then be ignored.
func (h host) validate(ctx context.Context, config ...cluster.Doc) error {
	text, err := cluster.Marshal(config...)
	if err != nil {
		return err
	}
	_, err = h.pipe(ctx, []byte(text), `
		scratch
		cat >"$dir/config.yaml"
		out=$(kubeadm config validate --config "$dir/config.yaml" 2>&1) || fail "$out"
		case $out in *"unknown field"*) fail "$out" ;; esac`)
	if err != nil {
		return fmt.Errorf("kubeadm rejects the configuration: %w", err)
	}
	return nil
}

// situation is what a host holds right now, which can be newer than the facts.
type situation struct {
	pending string
	holds   bool
}

func (s situation) member() bool { return s.holds && s.pending == "" }

func (h host) situation(ctx context.Context) (situation, error) {
	seen, err := h.Look(ctx, modules.Query{Path: stateDir + "/pending", Content: true}, modules.Query{Path: kubernetesDir + "/kubelet.conf"},
		modules.Query{Path: kubernetesDir + "/manifests/kube-apiserver.yaml"}, modules.Query{Path: "/var/lib/etcd/member"})
	if err != nil {
		return situation{}, err
	}
	return situation{strings.TrimSpace(string(seen[0].Content)), seen[1].Exists || seen[2].Exists || seen[3].Exists}, nil
}

// reset runs scripts/reset.sh, which explains how.
func (h host) reset(ctx context.Context, s cluster.Settings, how string) error {
	_, err := h.sh(ctx, resetScript, s.CRISocket, strconv.Itoa(s.APIPort), how)
	return err
}

// begin marks the host as half-made, and notes the settings with which it joins.
func (h host) begin(ctx context.Context, operation string, s cluster.Settings, revisions cluster.Revisions) error {
	registration, err := cluster.Marshal(s.Registration())
	if err != nil {
		return err
	}
	if _, err := h.pipe(ctx, []byte(registration), `mark "$1"; cat >$state/registration.yaml`, operation); err != nil {
		return err
	}
	return h.noteRevisions(ctx, revisions)
}

func (h host) noteRevisions(ctx context.Context, revisions cluster.Revisions) error {
	text, err := json.Marshal(revisions)
	if err != nil {
		return err
	}
	return h.write(ctx, stateDir+"/revisions.json", text, 0o644)
}

// machineOf is the answer that a host gave.
func machineOf(s cluster.State, host string) (cluster.Machine, error) {
	m, ok := s.Machines[host]
	if !ok {
		return m, fmt.Errorf("kube_cluster has no answer from %s: run the role kube_facts on it first", host)
	}
	return m, nil
}

// found runs kubeadm init. It is told to print neither the token nor the key.
func (h host) found(ctx context.Context, done string, init cluster.Doc, docs cluster.Docs, skip ...string) error {
	init = cluster.Merge(init, cluster.Doc{
		"skipPhases": append(skip, "show-join-command"),
		// kubeadm always makes a token. Nobody learns this one, so it need not last.
		"bootstrapTokens": []any{cluster.Doc{"token": newToken(), "ttl": "1m"}},
	})
	return h.kubeadmThen(ctx, "init", done, append([]cluster.Doc{init}, docs.List()...), "init", "--skip-token-print")
}

var initModule = modules.Define(info("kubeadm_init", "Founds the cluster, if no host holds one and this host was chosen."), initCluster)

type nodeArgs struct {
	onCluster
	withSettings
	withTimeout
}

func initCluster(ctx context.Context, t *modules.Task, a *nodeArgs) (*plain, error) {
	h, s := host{t.Host}, a.Cluster.V
	if s.Exists || s.FirstControlPlane != t.HostName {
		return changed(false), nil
	}
	now, err := h.situation(ctx)
	if err != nil || now.member() || t.Check {
		return changed(err == nil && !now.member()), err
	}
	version, err := cluster.ParseVersion(a.Settings.Release)
	if err != nil {
		return nil, err
	}
	init, docs := a.Settings.InitConfiguration(s.Machines[t.HostName]), a.Settings.Docs()
	record, err := newRecord(a.Settings.Settings, cluster.Record{})
	if err != nil {
		return nil, err
	}
	docs.Cluster["kubernetesVersion"] = version.String()
	if err := h.validate(ctx, append(docs.List(), init)...); err != nil {
		return nil, err
	}
	if now.pending != "" {
		if err := h.reset(ctx, a.Settings.Settings, "found"); err != nil {
			return nil, err
		}
	}
	if err := h.begin(ctx, cluster.PendingInit, a.Settings.Settings, record.Revisions); err != nil {
		return nil, err
	}
	if err := h.found(ctx, stateDir+"/pending", init, docs); err != nil {
		return changed(true), err
	}
	if err := h.awaitAPI(ctx, a.Timeout); err != nil {
		return changed(true), err
	}
	return changed(true), h.writeRecord(ctx, record)
}

var joinModule = modules.Define(info("kubeadm_join", "Joins a node, after clearing what a half-made join left on it."), join)

type joinArgs struct {
	nodeArgs
	Token          string `arg:"token,required,secret" doc:"A bootstrap token."`
	CertificateKey string `arg:"certificate_key,secret" doc:"The key of the uploaded certificates. With it, the node joins as a control plane."`
}

func join(ctx context.Context, t *modules.Task, a *joinArgs) (*plain, error) {
	h, s := host{t.Host}, a.Cluster.V
	now, err := h.situation(ctx)
	if err != nil || now.member() || t.Check {
		return changed(err == nil && !now.member()), err
	}
	m, err := machineOf(s, t.HostName)
	if err != nil {
		return nil, err
	}
	if !s.Exists {
		return nil, errors.New("there is no cluster to join")
	}
	if a.Token == "" || s.IsControlPlane(t.HostName) != (a.CertificateKey != "") {
		return nil, errors.New("a node needs a token to join, and a control plane, alone, a certificate key")
	}
	if now.pending != "" {
		if err := h.reset(ctx, a.Settings.Settings, "retry"); err != nil {
			return nil, err
		}
	}
	if err := h.awaitDiscovery(ctx, a.Timeout, s.DiscoveryAddress, a.Settings.Endpoint()); err != nil {
		return nil, err
	}
	if err := h.begin(ctx, cluster.PendingJoin, a.Settings.Settings, s.Record.Revisions); err != nil {
		return nil, err
	}
	config := a.Settings.JoinConfiguration(m, cluster.Invitation{
		Address: s.DiscoveryAddress, CAHash: s.CAHash, Token: a.Token, CertificateKey: a.CertificateKey,
	})
	err = h.kubeadmThen(ctx, "join", stateDir+"/pending", []cluster.Doc{config}, "join")
	if err == nil && a.CertificateKey != "" {
		if err = h.awaitAPI(ctx, a.Timeout); err != nil {
			_, markErr := h.sh(ctx, `mark "$1"`, cluster.PendingJoin) // it is half-made after all
			err = errors.Join(err, markErr)
		}
	}
	return changed(true), err
}

// awaitDiscovery waits until the node reaches the API at each address. It sends
// nothing, so it need not trust the answer: kubeadm checks the CA's hash.
func (h host) awaitDiscovery(ctx context.Context, seconds int, addresses ...string) error {
	return await(ctx, seconds, func() error {
		_, err := h.sh(ctx, `for address; do
			code=$(curl -gsSk --noproxy '*' -m 10 -o /dev/null -w '%{http_code}' "https://$address/readyz") || fail "the API does not answer at $address"
			case $code in 200 | 401 | 403) ;; *) fail "the API at $address is not ready" ;; esac
		done`, addresses...)
		return err
	})
}

var resetModule = modules.Define(info("kubeadm_reset", "Takes a node's part in its cluster away. The programs and the images stay."), resetNode)

type resetArgs struct {
	withSettings
	KeepData bool `arg:"keep_data" doc:"Set etcd's data aside, in /var/lib/gplay/kube/old-etcd."`
}

func resetNode(ctx context.Context, t *modules.Task, a *resetArgs) (*plain, error) {
	h := host{t.Host}
	now, err := h.situation(ctx)
	if err != nil {
		return nil, err
	}
	noBalancer, err := lacks(ctx, t, true, balancerUnitPath)
	if dirty := now.holds || now.pending != "" || !noBalancer; err != nil || !dirty || t.Check {
		return changed(dirty), err
	}
	if a.KeepData {
		return changed(true), h.reset(ctx, a.Settings.Settings, "aside")
	}
	return changed(true), h.reset(ctx, a.Settings.Settings, "all")
}
