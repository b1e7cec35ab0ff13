//go:build linux

// Package rootfs builds and caches what lab hosts are made of: their root file
// systems and the apt repository that they install from. It is the only part of
// the lab that reaches Debian's mirror.
package rootfs

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// Cache is the folder that holds everything built so far.
type Cache struct {
	// Dir can be read by the hosts' root. Its parent keeps other users out.
	Dir string
	log io.Writer
}

// Open returns the user's cache. Slow builds are announced on log.
func Open(log io.Writer) (*Cache, error) {
	base, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	c := &Cache{Dir: filepath.Join(base, "gplay-lab", "v1"), log: log}
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return nil, err
	}
	return c, os.Chmod(c.Dir, 0o755)
}

// Lock waits for the lock of that name, which lasts until the file is closed.
func (c *Cache) Lock(name string) (*os.File, error) {
	f, err := os.OpenFile(filepath.Join(c.Dir, name+".lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX); err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

// entry returns the folder made from recipe, and has fill build it if need be.
// The folder gets its name only when it is whole.
func (c *Cache) entry(name string, recipe []string, fill func(dir string) error) (string, error) {
	sum := sha256.Sum256([]byte(strings.Join(recipe, "\n")))
	name = fmt.Sprintf("%s-%x", name, sum[:5])
	dir := filepath.Join(c.Dir, name)
	lock, err := c.Lock(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	_, _ = fmt.Fprintf(c.log, "lab: building %s\n", dir)
	partial := dir + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return "", err
	}
	if err := os.Mkdir(partial, 0o755); err != nil {
		return "", err
	}
	if err := fill(partial); err != nil {
		return "", fmt.Errorf("building %s: %w", name, err)
	}
	return dir, os.Rename(partial, dir)
}

func run(ctx context.Context, name string, args ...string) error {
	return runCommand(exec.CommandContext(ctx, name, args...))
}

// runCommand runs cmd, and puts the end of its output in the error.
func runCommand(cmd *exec.Cmd) error {
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &out
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd.Args[0], err, out.Bytes()[max(0, out.Len()-4000):])
	}
	return nil
}
