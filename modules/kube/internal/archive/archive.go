// Package archive is the format of a cluster's backup: a gzipped tar file
// whose first entry, manifest.json, gives the format's version and the
// checksum of every other entry.
package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"
)

// Format is the version that Pack writes.
const Format = 1

// MaxSize bounds a backup's unpacked content: etcd's largest advised quota, and a little.
const MaxSize = 9 << 30

// The entries besides the PKI.
const (
	manifestName  = "manifest.json"
	Snapshot      = "etcd.db"
	ClusterConfig = "config/cluster.yaml"
	KubeletConfig = "config/kubelet.yaml"
	ProxyConfig   = "config/kube-proxy.yaml"
)

// PKI lists the files, under /etc/kubernetes, that all control planes share.
var PKI = []string{
	"pki/ca.crt", "pki/ca.key", "pki/sa.pub", "pki/sa.key",
	"pki/front-proxy-ca.crt", "pki/front-proxy-ca.key", "pki/etcd/ca.crt", "pki/etcd/ca.key",
}

// Manifest describes a backup.
type Manifest struct {
	Format  int               `json:"format"`
	Created time.Time         `json:"created"`
	Version string            `json:"kubernetes_version"`
	CAHash  string            `json:"ca_hash"`
	SHA256  map[string]string `json:"sha256"`
}

// Backup is an archive's content.
type Backup struct {
	Manifest Manifest
	Files    map[string][]byte
}

// Pack verifies the backup and writes it.
func Pack(b Backup) ([]byte, error) {
	b.Manifest.Format, b.Manifest.SHA256 = Format, map[string]string{}
	for name, content := range b.Files {
		b.Manifest.SHA256[name] = checksum(content)
	}
	if err := b.verify(); err != nil {
		return nil, err
	}
	manifest, err := json.MarshalIndent(b.Manifest, "", "  ")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	w := tar.NewWriter(zipped)
	for _, name := range append([]string{manifestName}, slices.Sorted(maps.Keys(b.Files))...) {
		content := b.Files[name]
		if name == manifestName {
			content = manifest
		}
		if err := w.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: int64(len(content)), ModTime: b.Manifest.Created}); err != nil {
			return nil, err
		}
		if _, err := w.Write(content); err != nil {
			return nil, err
		}
	}
	err = errors.Join(w.Close(), zipped.Close())
	return out.Bytes(), err
}

// Unpack reads a backup and verifies all of it.
func Unpack(data []byte) (Backup, error) {
	files, err := readEntries(data)
	if err != nil {
		return Backup{}, fmt.Errorf("not a readable backup: %w", err)
	}
	b := Backup{Files: files}
	if err := json.Unmarshal(files[manifestName], &b.Manifest); err != nil {
		return Backup{}, fmt.Errorf("not a backup: %s: %w", manifestName, err)
	}
	delete(files, manifestName)
	if b.Manifest.Format != Format {
		return Backup{}, fmt.Errorf("the backup has format %d, and this gplay reads format %d", b.Manifest.Format, Format)
	}
	return b, b.verify()
}

func readEntries(data []byte) (map[string][]byte, error) {
	zipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	left := int64(MaxSize)
	for r := tar.NewReader(zipped); ; {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.CopyN(io.Discard, zipped, 1<<20) // gzip's own checksum comes last
			if errors.Is(err, io.EOF) {
				err = nil
			}
			return files, err
		}
		if err != nil {
			return nil, err
		}
		if left -= header.Size; left < 0 || header.Size > MaxSize || len(files) > 100 {
			return nil, errors.New("it unpacks to more than 9 GiB or 100 files")
		}
		if files[header.Name], err = io.ReadAll(r); err != nil {
			return nil, err
		}
	}
}

func (b Backup) verify() error {
	for _, name := range append([]string{Snapshot, ClusterConfig, KubeletConfig}, PKI...) {
		if len(b.Files[name]) == 0 {
			return fmt.Errorf("the backup lacks %s", name)
		}
	}
	for name, content := range b.Files {
		if checksum(content) != b.Manifest.SHA256[name] {
			return fmt.Errorf("the backup is damaged: %s does not match its checksum", name)
		}
	}
	// etcd ends a snapshot with the SHA-256 of the database.
	snapshot := b.Files[Snapshot]
	size := max(len(snapshot)-sha256.Size, 0)
	if sum := sha256.Sum256(snapshot[:size]); !bytes.Equal(sum[:], snapshot[size:]) {
		return errors.New("the etcd snapshot does not match its own checksum")
	}
	return nil
}

func checksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }
