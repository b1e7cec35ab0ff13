package kube

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gplay/internal/value"
	"gplay/modules"
	"gplay/modules/kube/internal/archive"
	"gplay/modules/kube/internal/cluster"
)

var backupModule = modules.Define(info("kube_backup", "Saves etcd's snapshot, the PKI and the configuration to the controller. It runs on a control plane."), backup)

type backupArgs struct {
	onCluster
	Dest   string `arg:"dest" doc:"The file to write. The default is a dated name in folder."`
	Folder string `arg:"folder" default:"backups" doc:"The folder for a dated name."`
}

type backupResult struct {
	modules.Result
	Path      string `result:"path" doc:"The file that was written."`
	Encrypted bool   `result:"encrypted" doc:"Whether it is a vault."`
}

func backup(ctx context.Context, t *modules.Task, a *backupArgs) (*backupResult, error) {
	s, now := a.Cluster.V, time.Now().UTC().Truncate(time.Second)
	result := &backupResult{Path: a.Dest}
	if a.Dest == "" {
		result.Path = filepath.Join(a.Folder, fmt.Sprintf("%s-%s.backup", now.Format("20060102T150405Z"), s.Version))
	}
	if result.Path, result.Changed = localPath(t, result.Path), true; t.Check {
		return result, nil
	}
	files, err := host{t.Host}.collect(ctx, s.Live)
	if err != nil {
		return nil, err
	}
	data, err := archive.Pack(archive.Backup{Manifest: archive.Manifest{Created: now, Version: s.Version, CAHash: s.CAHash}, Files: files})
	if err != nil {
		return nil, err
	}
	sealed, encrypted, err := t.Controller.Encrypt(data)
	if err != nil {
		return nil, err
	}
	if result.Encrypted = encrypted; encrypted {
		data = sealed
	} else {
		result.Warnings = []string{"The backup holds the CA's key and every Secret, and is not encrypted. Give a vault password to encrypt it."}
	}
	if strings.Contains(s.Live.Cluster, "encryption-provider-config") {
		result.Warnings = append(result.Warnings, "The backup does not hold the API server's encryption configuration, without which its Secrets cannot be read.")
	}
	if err := writePrivate(result.Path, data); err != nil {
		return nil, err
	}
	_, err = readBackup(t, result.Path)
	return result, err
}

func (h host) collect(ctx context.Context, live cluster.Live) (map[string][]byte, error) {
	snapshot, err := h.etcdSnapshot(ctx)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{
		archive.Snapshot: snapshot, archive.ClusterConfig: []byte(live.Cluster),
		archive.KubeletConfig: []byte(live.Kubelet), archive.ProxyConfig: []byte(live.Proxy),
	}
	queries := make([]modules.Query, len(archive.PKI))
	for i, name := range archive.PKI {
		queries[i] = modules.Query{Path: kubernetesDir + "/" + name, Follow: true, Content: true}
	}
	seen, err := h.Look(ctx, queries...)
	for i, f := range seen {
		files[archive.PKI[i]] = f.Content
	}
	return files, err
}

func readBackup(t *modules.Task, path string) (b archive.Backup, err error) {
	data, err := os.ReadFile(localPath(t, path))
	if err != nil {
		return b, err
	}
	if value.IsVault(data) {
		data, err = t.Controller.Decrypt(data)
	}
	if err == nil {
		b, err = archive.Unpack(data)
	}
	if err != nil {
		return b, fmt.Errorf("%s: %w", path, err)
	}
	return b, nil
}

func liveOf(b archive.Backup) cluster.Live {
	return cluster.Live{
		Cluster: string(b.Files[archive.ClusterConfig]), Kubelet: string(b.Files[archive.KubeletConfig]), Proxy: string(b.Files[archive.ProxyConfig]),
	}
}
