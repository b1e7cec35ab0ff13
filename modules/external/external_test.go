package external

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"gplay/internal/host/link"
	"gplay/internal/value"
	"gplay/modules"
	"gplay/modules/internal/moduletest"
)

const failed = "'failed': True"

// library is the modules of testdata, and a host that must be left clean.
type library struct {
	*testing.T
	dir, scratch string
	task         *modules.Task
}

func newLibrary(t *testing.T) *library {
	l := &library{T: t, dir: t.TempDir(), scratch: t.TempDir()}
	archive, err := txtar.ParseFile("testdata/modules.txtar")
	if err == nil {
		err = txtar.Write(archive, l.dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	l.task = moduletest.NewTask(t, link.Target{Local: true}, "TMPDIR="+l.scratch, "HOME="+l.scratch)
	t.Cleanup(func() {
		if left := l.leftovers(); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
	return l
}

func (l *library) leftovers() []string {
	left, _ := filepath.Glob(l.scratch + "/*")
	return left
}

func (l *library) load(file string) *modules.Module {
	l.Helper()
	options := Options{CollectionsPath: []string{l.dir + "/more"}, ModuleUtils: []string{l.dir + "/none", l.dir + "/module_utils"}}
	module, err := Load(strings.TrimSuffix(filepath.Base(file), ".py"), filepath.Join(l.dir, file), options)
	if err != nil {
		l.Fatal(err)
	}
	return module
}

func (l *library) expect(file, yaml string, parts ...string) {
	l.Helper()
	moduletest.Expect(l, l.task, l.load(file), yaml, parts...)
}

func (l *library) setVar(name, text string) {
	l.task.Controller = moduletest.Controller{Vars: map[string]any{name: text}}
}

func TestStyles(t *testing.T) {
	l := newLibrary(t)
	l.task.Check = true
	l.expect("library/json", `{a: [1, "$(id)\n"], b: null}`, `'given': {'a': [1, '$(id)\n'], 'b': None, '_ansible_check_mode': True, '_ansible_diff': False`, "'folder': 'drwx------'")
	l.expect("library/old", `{a: "it's $(id)", b: [1, x]}`, `"it's $(id)|[1, 'x']|True"`)
	l.expect("library/old", `{"a;b": 1}`, failed, "cannot name an option")
	l.expect("library/inline", `{a: 1}`, "'given': {'a': 1, ", "'_ansible_tmpdir': None")
	l.expect("library/ruby", `{}`, failed, "it needs the interpreter /no/such/ruby")
	l.setVar("ansible_ruby_interpreter", "/usr/bin/env sh")
	l.expect("library/ruby", `{}`, "'ran': True")
	l.expect("library/headless", `{}`, failed, "no interpreter line")
	if _, err := Load("gone", l.dir+"/gone", Options{}); err == nil {
		t.Error("a missing file was loaded")
	}
}

func TestResults(t *testing.T) {
	l := newLibrary(t)
	for output, parts := range map[string][]string{
		`{"changed": true, "n": NaN}`:                       {"{'changed': True, 'n': nan}"},
		`noise\n{"a": 1}\nmore`:                             {"'a': 1", "after its result: more"},
		`{"failed": true, "msg": "no", "a": 1}`:             {failed, "'msg': 'no'", "'a': 1"},
		`{"rc": 3}`:                                         {failed},
		`{"rc": 3, "failed": false, "_ansible_no_log": 1}`:  {"'rc': 3", "!_ansible"},
		`{"warnings": "w", "deprecations": [{"msg": "d"}]}`: {"'warnings': ['w', 'd']"},
		`[1]`: {failed, `'module_stdout': '[1]', 'module_stderr': 'complaint\n', 'rc': 4`},
	} {
		l.expect("library/print", "text: '"+output+"'", parts...)
	}
}

func TestCancelledModuleLeavesNothing(t *testing.T) {
	l := newLibrary(t)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for ctx.Err() == nil {
			if started, _ := filepath.Glob(l.scratch + "/*/args"); started != nil {
				cancel()
			}
			time.Sleep(10 * time.Millisecond)
		}
	}()
	if _, err := l.load("library/slow").Run(ctx, l.task, moduletest.Args(t, "{}")); err == nil {
		t.Error("the module succeeded")
	}
}

func TestPythonWithoutAnsible(t *testing.T) {
	l := newLibrary(t)
	t.Setenv(installationVariable, l.dir)
	l.expect("library/helped.py", "{}", failed, "where there is no ansible-core")
	t.Setenv(installationVariable, "")
	t.Setenv("PATH", l.dir)
	l.expect("library/helped.py", "{}", failed, "ansible-core is not installed")
	if found := FindCollections(); found != nil {
		t.Errorf("found %v", found)
	}
}

func TestChoiceOfPython(t *testing.T) {
	l := newLibrary(t)
	l.expect("library/snake", "{}", "!'ran'", failed)
	for _, mode := range []string{"auto", "auto_silent", "auto_legacy", "auto_legacy_silent"} {
		for _, fallback := range []any{"/no/such python, sh", value.NewList("/no/such python", "sh")} {
			l.task.Controller = moduletest.Controller{Vars: map[string]any{
				"ansible_python_interpreter": mode, "ansible_interpreter_python_fallback": fallback,
			}}
			l.expect("library/snake", "{}", "'ran': True")
		}
	}
	l.setVar("ansible_python_interpreter", "/usr/bin/env sh")
	l.expect("library/snake", "{}", "'ran': True")
}

func TestSettingsReachTheModule(t *testing.T) {
	l, own := newLibrary(t), t.TempDir()+"/own"
	l.task.Controller = moduletest.Controller{Vars: map[string]any{"ansible_remote_tmp": own, "ansible_shell_executable": "/bin/bash"}}
	l.expect("library/json", "{}", "'_ansible_tmpdir': '"+own+"/", "'_ansible_remote_tmp': '"+own+"'", "'_ansible_shell_executable': '/bin/bash'")
}

func TestPython(t *testing.T) {
	if _, err := FindAnsibleCore(); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	l := newLibrary(t)
	l.setVar("ansible_python_interpreter", "python3")
	l.expect("library/helped.py", "{do: greet, secret: hush}", "'changed': True", "'hello, ********'", "!hush", "'warnings': ['careful']", "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER")
	l.expect("library/helped.py", "{do: fail}", failed, "'msg': 'as asked'")
	l.expect("library/helped.py", "{do: crash}", failed, "ValueError: boom")
	l.expect("library/helped.py", "{do: respawn}", "'respawned': True")
	l.expect("library/helped.py", "{typo: 1}", failed, "missing required arguments: do")
	l.task.Check, l.task.Diff = true, true
	l.expect("library/helped.py", "{do: greet}", "'check': True, 'wants_diff': True")
	const collected = "ansible_collections/ns/one/plugins/modules/sum.py"
	l.expect(collected, "{}", "'skipped': True")
	l.task.Check = false
	l.expect(collected, "{}", "'sum': 111")
}

func TestProjectsHelpersStayApart(t *testing.T) {
	if _, err := FindAnsibleCore(); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	l := newLibrary(t)
	l.setVar("ansible_python_interpreter", "/usr/bin/python3")
	for _, folder := range []string{"module_utils", "other_utils", "patched_utils", "module_utils"} {
		module, err := Load("greeter", l.dir+"/library/greeter.py", Options{ModuleUtils: []string{l.dir + "/" + folder, l.dir + "/module_utils"}})
		if err != nil {
			t.Fatal(err)
		}
		want := map[string]string{"module_utils": "'hello, you'", "other_utils": "'hi, you'", "patched_utils": "'patched': True"}[folder]
		moduletest.Expect(t, l.task, module, "{}", want)
	}
}
