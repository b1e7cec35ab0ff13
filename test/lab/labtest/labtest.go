//go:build linux

// Package labtest gives tests a lab, and runs test scripts that use one.
// docs/lab.md lists the scripts' commands.
package labtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/rogpeppe/go-internal/testscript"

	"gplay/test/binary"
	"gplay/test/lab"
)

// New starts a lab that ends with the test.
func New(t testing.TB) *lab.Lab {
	t.Helper()
	l, err := lab.Start(t.Context(), lab.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := l.Close(); err != nil {
			t.Error(err)
		}
	})
	return l
}

// Gplay returns the path of the program under test.
func Gplay(t testing.TB) string { return binary.Gplay(t) }

// Program returns what scripts run as "gplay": $LAB_ANSIBLE if that is set.
func Program(t testing.TB) string {
	t.Helper()
	if withAnsible() {
		return os.Getenv("LAB_ANSIBLE")
	}
	return Gplay(t)
}

func withAnsible() bool { return os.Getenv("LAB_ANSIBLE") != "" }

// Run runs each script in dir in a lab of its own, with program as "gplay".
func Run(t *testing.T, dir, program string) {
	t.Helper()
	testscript.Run(t, testscript.Params{
		Dir:                dir,
		RequireUniqueNames: true,
		Setup:              func(env *testscript.Env) error { return setUp(t, env, program) },
		Cmds:               commands(),
		Condition: func(name string) (bool, error) {
			if name != "ansible" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return withAnsible(), nil
		},
	})
}

func setUp(t *testing.T, env *testscript.Env, program string) error {
	l, err := lab.Start(t.Context(), lab.Options{Files: filepath.Join(env.WorkDir, "www")})
	if err != nil {
		return err
	}
	env.Defer(func() {
		if err := l.Close(); err != nil {
			t.Error(err)
		}
	})
	env.Values[scriptKey{}] = &script{t: env.T(), ctx: t.Context(), lab: l}

	bin, home := filepath.Join(env.WorkDir, ".bin"), filepath.Join(env.WorkDir, ".home")
	for _, dir := range []string{bin, home} {
		if err := os.Mkdir(dir, 0o755); err != nil {
			return err
		}
	}
	// Ansible's programs tell by their own name which one they are.
	wrapper := "#!/bin/sh\nexec " + shellquote.Join(program) + " \"$@\"\n"
	if err := writeProgram(filepath.Join(bin, "gplay"), wrapper); err != nil {
		return err
	}
	for _, variable := range append(l.Env(), "PATH="+bin+":"+env.Getenv("PATH"), "HOME="+home, "LC_ALL=C.UTF-8") {
		name, value, _ := strings.Cut(variable, "=")
		env.Setenv(name, value)
	}
	if withAnsible() {
		env.Setenv("ANSIBLE_PIPELINING", "true")
		env.Setenv("ANSIBLE_SSH_ARGS", "-o ControlMaster=auto -o ControlPersist=10s")
	}
	// The script runs on this goroutine, so all that it executes is in the lab's network.
	return l.Join()
}

// writeProgram keeps other scripts from forking meanwhile: a child that
// inherited the open file would make it too busy to execute.
func writeProgram(path, text string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(text), 0o755)
}
