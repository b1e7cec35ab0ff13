//go:build linux

package labtest

import (
	"context"
	"regexp"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"gplay/test/lab"
)

type scriptKey struct{}

// script is the state of one running script.
type script struct {
	t   testscript.T
	ctx context.Context
	lab *lab.Lab
}

type command = func(ts *testscript.TestScript, negated bool, args []string)

func commands() map[string]command {
	return map[string]command{
		"hosts":    define("hosts KIND:NAME[,NAME]...", 1, (*script).hosts),
		"gplay":    define("gplay ARGUMENT...", 0, (*script).gplay),
		"converge": define("converge ARGUMENT...", 1, (*script).converge),
		"task":     define("task HOST[,HOST] ok|changed|failed|converges TASK [CONDITION...]", 3, (*script).task),
		"on":       define("on HOST[,HOST] SCRIPT", 2, (*script).on),
		"await":    define("await HOST SCRIPT", 2, (*script).await),
		"put":      define("put HOST[,HOST] FILE PATH", 3, (*script).put),
		"power":    define("power kill|start|wipe|remove HOST...", 2, (*script).power),
	}
}

// define makes a command that fails when run does, or with "!" when it does not.
func define(usage string, minArgs int, run func(*script, *testscript.TestScript, []string) error) command {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		s, ok := ts.Value(scriptKey{}).(*script)
		if !ok || len(args) < minArgs {
			ts.Fatalf("usage: %s", usage)
		}
		switch err := run(s, ts, args); {
		case err == nil && negated:
			ts.Fatalf("unexpected success")
		case err != nil && !negated:
			ts.Fatalf("%v", err)
		}
	}
}

func (s *script) hosts(ts *testscript.TestScript, args []string) error {
	for _, arg := range args {
		name, names, _ := strings.Cut(arg, ":")
		kind := lab.Kind(name)
		if withAnsible() {
			if kind != lab.Debian && kind != lab.Python {
				s.t.Skip("Ansible cannot manage a host of kind", kind)
			}
			kind = lab.Python
		}
		hosts, err := s.lab.Add(s.ctx, kind, strings.Split(names, ",")...)
		if err != nil {
			return err
		}
		for _, h := range hosts {
			ts.Setenv("ADDRESS_"+h.Name, h.Address)
		}
	}
	return nil
}

func (s *script) gplay(ts *testscript.TestScript, args []string) error {
	return ts.Exec("gplay", args...)
}

var someChange = regexp.MustCompile(`\bchanged=[1-9]`)

// converge runs a playbook that must change something once, and only once.
func (s *script) converge(ts *testscript.TestScript, args []string) error {
	for i, run := range []string{"first", "second"} {
		if err := s.gplay(ts, args); err != nil {
			ts.Fatalf("the %s run: %v", run, err)
		}
		output := ts.ReadFile("stdout")
		if changed := someChange.MatchString(output); changed != (i == 0) || !strings.Contains(output, "changed=") {
			ts.Fatalf("only the first run should change something, but the %s run has changed=%t", run, changed)
		}
	}
	return nil
}

// each does something to every host of a list. It fails the script if only some succeed,
// so that "!" means all of them.
func (s *script) each(ts *testscript.TestScript, names string, do func(*lab.Host) error) error {
	var first error
	for i, name := range strings.Split(names, ",") {
		h, err := s.lab.Host(name)
		ts.Check(err)
		if err = do(h); i == 0 {
			first = err
		} else if (err == nil) != (first == nil) {
			ts.Fatalf("the hosts differ: %v, but on %s: %v", first, name, err)
		}
	}
	return first
}

func (s *script) on(ts *testscript.TestScript, args []string) error {
	return s.each(ts, args[0], func(h *lab.Host) error {
		cmd := h.Command(s.ctx, "sh", "-ec", strings.Join(args[1:], " "))
		ts.Check(cmd.Err)
		cmd.Stdout, cmd.Stderr = ts.Stdout(), ts.Stderr()
		return cmd.Run()
	})
}

func (s *script) await(ts *testscript.TestScript, args []string) error {
	deadline := time.Now().Add(2 * time.Minute)
	return s.each(ts, args[0], func(h *lab.Host) error {
		for {
			_, err := h.Shell(s.ctx, strings.Join(args[1:], " "))
			if err == nil || time.Now().After(deadline) {
				return err
			}
			time.Sleep(200 * time.Millisecond)
		}
	})
}

func (s *script) put(ts *testscript.TestScript, args []string) error {
	return s.each(ts, args[0], func(h *lab.Host) error { return h.CopyFile(s.ctx, ts.MkAbs(args[1]), args[2]) })
}

func (s *script) power(_ *testscript.TestScript, args []string) error {
	return s.lab.Power(s.ctx, lab.PowerAction(args[0]), args[1:]...)
}
