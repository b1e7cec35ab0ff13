// Package binary builds gplay for the tests that drive it from outside.
package binary

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Gplay returns the path of the program under test: $LAB_GPLAY, or else one
// that it builds, which lasts as long as t.
func Gplay(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("LAB_GPLAY"); path != "" {
		return path
	}
	path := filepath.Join(t.TempDir(), "gplay")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", path, "gplay/cmd/gplay").CombinedOutput(); err != nil {
		t.Fatalf("building gplay: %v\n%s", err, out)
	}
	return path
}
