// Package install_test gets gplay as its users do, and runs what it gets. Each
// file in testdata is a testscript, in which $ROOT is this checkout.
package install_test

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	// Scripts have no home, but should share Go's caches.
	shared := []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB", "CGO_ENABLED"}
	settings, err := exec.CommandContext(t.Context(), "go", append([]string{"env"}, shared...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		for i, setting := range strings.Split(string(settings), "\n")[:len(shared)] {
			env.Setenv(shared[i], setting)
		}
		env.Setenv("HOME", env.WorkDir)
		env.Setenv("GOFLAGS", "-trimpath")
		env.Setenv("ROOT", root)
		env.Setenv("OS", runtime.GOOS)
		env.Setenv("ARCH", runtime.GOARCH)
		return nil
	}})
}
