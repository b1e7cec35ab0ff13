//go:build linux

package rootfs

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// Repository returns a flat, unsigned apt repository that holds packages and
// all that they need on top of Debian's root.
func (c *Cache) Repository(ctx context.Context, packages []string) (string, error) {
	debian, err := c.Debian(ctx)
	if err != nil {
		return "", err
	}
	return c.entry("apt", append([]string{filepath.Base(debian)}, packages...), func(dir string) error {
		if err := download(ctx, debian, packages, dir); err != nil {
			return err
		}
		return writeIndex(ctx, dir)
	})
}

// download fetches into dir the packages that root lacks in order to have
// packages. It uses the machine's apt-get, but none of its state.
func download(ctx context.Context, root string, packages []string, dir string) error {
	state := filepath.Join(dir, "state")
	for _, folder := range []string{filepath.Join(state, "partial"), filepath.Join(dir, "partial")} {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
	}
	sources := filepath.Join(state, "sources.list")
	source := fmt.Sprintf("deb [signed-by=%s/usr/share/keyrings/debian-archive-keyring.gpg] %s %s main\n", root, mirror, suite)
	if err := os.WriteFile(sources, []byte(source), 0o644); err != nil {
		return err
	}
	// APT_CONFIG is read first, so it can turn off the machine's hooks and pins.
	config := filepath.Join(state, "apt.conf")
	settings := fmt.Sprintf(`Dir::Etc { parts "/dev/null"; sourcelist %q; sourceparts "/dev/null"; preferencesparts "/dev/null"; };
Dir::State %[2]q; Dir::State::status %[3]q; Dir::Cache %[2]q; Dir::Cache::archives %[4]q;
Acquire { Languages "none"; Retries "3"; }; APT { Sandbox::User "root"; Install-Recommends "false"; };
`, sources, state, filepath.Join(root, "var/lib/dpkg/status"), dir)
	if err := os.WriteFile(config, []byte(settings), 0o644); err != nil {
		return err
	}
	for _, args := range [][]string{{"update", "--error-on=any"}, append([]string{"install", "--yes", "--download-only", "-o", "Debug::NoLocking=1"}, packages...)} {
		cmd := exec.CommandContext(ctx, "apt-get", args...)
		cmd.Env = append(os.Environ(), "APT_CONFIG="+config)
		if err := runCommand(cmd); err != nil {
			return err
		}
	}
	return os.RemoveAll(state)
}

func writeIndex(ctx context.Context, dir string) error {
	scan := exec.CommandContext(ctx, "dpkg-scanpackages", ".")
	scan.Dir = dir
	index, err := scan.Output()
	if err != nil {
		return fmt.Errorf("dpkg-scanpackages: %w", err)
	}
	if err := os.WriteFile(filepath.Join(dir, "Packages"), index, 0o644); err != nil {
		return err
	}
	release := fmt.Sprintf("Origin: lab\nLabel: lab\nSuite: lab\nCodename: lab\nDate: %s\nSHA256:\n %x %d Packages\n",
		time.Now().UTC().Format(time.RFC1123), sha256.Sum256(index), len(index))
	return os.WriteFile(filepath.Join(dir, "Release"), []byte(release), 0o644)
}
