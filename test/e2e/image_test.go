//go:build e2e && linux

package e2e

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// image is a container image of one layer.
type image struct {
	name       string
	entrypoint string
	files      map[string]string // from the path in the image to that on this machine
}

// writeImages writes an archive as "docker save" does.
func writeImages(t *testing.T, path string, images []image) {
	f, err := os.Create(path)
	check(t, err)
	archive := tar.NewWriter(f)
	var manifest []string
	for _, img := range images {
		var layer bytes.Buffer
		w := tar.NewWriter(&layer)
		for _, name := range slices.Sorted(maps.Keys(img.files)) {
			content, err := os.ReadFile(img.files[name])
			check(t, err)
			addFile(t, w, name, content)
		}
		check(t, w.Close())
		entrypoint := ""
		if img.entrypoint != "" {
			entrypoint = strconv.Quote(img.entrypoint)
		}
		id := fmt.Sprintf("%x", sha256.Sum256(layer.Bytes()))
		addFile(t, archive, id+"/layer.tar", layer.Bytes())
		addFile(t, archive, id+".json", fmt.Appendf(nil,
			`{"architecture":%q,"os":"linux","config":{"Env":["PATH=/usr/local/bin:/usr/sbin"],"Entrypoint":[%s]},"rootfs":{"type":"layers","diff_ids":["sha256:%s"]}}`,
			runtime.GOARCH, entrypoint, id))
		manifest = append(manifest, fmt.Sprintf(`{"Config":"%s.json","RepoTags":[%q],"Layers":["%s/layer.tar"]}`, id, img.name, id))
	}
	addFile(t, archive, "manifest.json", []byte("["+strings.Join(manifest, ",")+"]"))
	check(t, archive.Close())
	check(t, f.Close())
}

func addFile(t *testing.T, w *tar.Writer, name string, content []byte) {
	check(t, w.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(content))}))
	_, err := w.Write(content)
	check(t, err)
}
