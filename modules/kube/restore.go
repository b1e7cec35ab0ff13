package kube

import (
	"context"
	_ "embed"
	"errors"
	"slices"
	"strings"
	"time"

	"gplay/modules"
	"gplay/modules/kube/internal/archive"
	"gplay/modules/kube/internal/cluster"
)

//go:embed scripts/restore.sh
var restoreScript string

var backupInfoModule = modules.Define(info("kube_backup_check", "Verifies a backup, and refuses if it cannot be restored onto these hosts."), backupInfo)

type restoreArgs struct {
	nodeArgs
	Src string `arg:"src,required" doc:"The backup, on the controller."`
}

type backupInfoResult struct {
	modules.Result
	Version string `result:"version" doc:"The cluster's version in the backup."`
	Created string `result:"created" doc:"When it was taken."`
}

func backupInfo(_ context.Context, t *modules.Task, a *restoreArgs) (*backupInfoResult, error) {
	b, err := readBackup(t, a.Src)
	if err != nil {
		return nil, err
	}
	saved := cluster.State{Version: b.Manifest.Version, CAHash: b.Manifest.CAHash, Live: liveOf(b)}
	return &backupInfoResult{Version: saved.Version, Created: b.Manifest.Created.Format(time.RFC3339)},
		a.Cluster.V.CheckRestore(saved, a.Settings.Settings).Err()
}

var restoreModule = modules.Define(info("kube_restore", "Makes an empty host the only control plane of the cluster in a backup."), restore)

func restore(ctx context.Context, t *modules.Task, a *restoreArgs) (*plain, error) {
	h, s := host{t.Host}, a.Cluster.V
	b, err := readBackup(t, a.Src)
	if err != nil || t.Check {
		return changed(true), err
	}
	m, err := machineOf(s, t.HostName)
	if err != nil {
		return nil, err
	}
	docs, err := liveOf(b).Docs()
	if err != nil {
		return nil, err
	}
	if now, err := h.situation(ctx); err != nil || now.holds {
		return nil, errors.Join(err, errors.New("the host must be reset first"))
	}
	if err := h.begin(ctx, cluster.PendingRestore, a.Settings.Settings, cluster.Revisions{}); err != nil {
		return nil, err
	}
	init := a.Settings.InitConfiguration(m, "DirAvailable--var-lib-etcd")
	if err := h.unpack(ctx, b, m, a.Settings.CRISocket, init, docs.Cluster); err != nil {
		return changed(true), err
	}
	// The snapshot has the add-ons, as their user left them.
	if err := h.found(ctx, "", init, docs, "addon"); err != nil {
		return changed(true), err
	}
	return changed(true), h.finishRestore(ctx, s, m, a.Timeout)
}

func (h host) unpack(ctx context.Context, b archive.Backup, m cluster.Machine, socket string, config ...cluster.Doc) error {
	if _, err := h.sh(ctx, `mkdir -p /var/lib/etcd; chmod 700 /var/lib/etcd`); err != nil {
		return err
	}
	for _, name := range archive.PKI {
		perm := uint32(0o600)
		if strings.HasSuffix(name, ".crt") {
			perm = 0o644
		}
		if err := h.write(ctx, kubernetesDir+"/"+name, b.Files[name], perm); err != nil {
			return err
		}
	}
	if err := h.write(ctx, "/var/lib/etcd/gplay-snapshot.db", b.Files[archive.Snapshot], 0o600); err != nil {
		return err
	}
	text, err := cluster.Marshal(config...)
	if err == nil {
		_, err = h.pipe(ctx, []byte(text), restoreScript, m.Name, "https://"+cluster.JoinHostPort(m.Address, 2380), socketPath(socket))
	}
	return err
}

// finishRestore drops the Node objects whose hosts are empty now, so that they can join.
func (h host) finishRestore(ctx context.Context, s cluster.State, self cluster.Machine, seconds int) error {
	if err := h.awaitAPI(ctx, seconds); err != nil {
		return err
	}
	restored, err := h.inspect(ctx, s)
	if err != nil {
		return err
	}
	var gone []string
	for _, n := range restored.Nodes {
		empty := slices.ContainsFunc(s.Joining, func(host string) bool { return s.Machines[host].Name == n.Name })
		if n.Name != self.Name && (n.ControlPlane || empty) {
			gone = append(gone, n.Name)
		}
	}
	if err := h.deleteNodes(ctx, gone...); err != nil {
		return err
	}
	if err := h.noteRevisions(ctx, restored.Record.Revisions); err != nil {
		return err
	}
	_, err = h.sh(ctx, `rm $state/pending; sync $state`)
	return err
}
