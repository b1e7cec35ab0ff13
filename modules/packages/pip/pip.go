// Package pip holds the module for Python packages. It runs the host's pip, and
// tells a change from what pip prints or from its list before and after.
package pip

import (
	"cmp"
	"context"
	_ "embed" // for functions.sh
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"gplay/internal/fault"
	"gplay/modules"
	"gplay/modules/internal/kit"
	"gplay/modules/internal/kit/steps"
	"gplay/modules/internal/urlauth"
	"gplay/modules/packages/internal/manager"
)

//go:embed functions.sh
var functions string

// Module is the module pip.
var Module = modules.Define(modules.Info{
	Name: "pip", Traits: modules.Traits{InstallsPackages: true}, CheckMode: true,
	Summary: "Installs and removes Python packages with the host's pip.",
	Rules:   []modules.Rule{modules.OneOf("name", "requirements"), modules.Exclusive("name", "requirements"), modules.Exclusive("executable", "virtualenv")},
	Notes: []string{
		"Without `executable` or `virtualenv`, it runs the pip of `ansible_python_interpreter`, or else of `python3`. setuptools is not needed.",
		"Check mode compares plain names and exact versions with what is installed, and asks `pip install --dry-run` about the rest. Where pip cannot tell, as before version 22.2, a change is assumed. Ansible always assumes one for `latest`, `requirements` and `extra_args`.",
		"A URL with a password reaches pip through its environment or a pipe, not on its command line. pip itself names an index on the command line of the pip that it starts to build a package from source.",
		"A change is noticed under `--quiet` too.",
	},
}, runPip)

type pipArgs struct {
	Names               []string     `arg:"name" doc:"Packages, each as pip takes it: a name with or without versions, a URL or a path."`
	Version             string       `arg:"version" doc:"The version of the one package in name."`
	Requirements        string       `arg:"requirements" doc:"A requirements file on the host."`
	State               string       `arg:"state" default:"present" choices:"absent,forcereinstall,latest,present" doc:"latest also upgrades, and forcereinstall always installs anew."`
	ExtraArgs           string       `arg:"extra_args" doc:"More arguments for pip. No shell reads them."`
	Editable            bool         `arg:"editable" doc:"Install each package in editable mode."`
	Chdir               modules.Path `arg:"chdir" doc:"The folder to run in."`
	Executable          modules.Path `arg:"executable" doc:"The pip to run."`
	Umask               string       `arg:"umask" doc:"The umask to run with, in octal."`
	BreakSystemPackages bool         `arg:"break_system_packages" doc:"Change a Python that the system's package manager owns."`
	Virtualenv          modules.Path `arg:"virtualenv" doc:"The virtual environment to change. It is made if it is missing."`
	VirtualenvCommand   modules.Path `arg:"virtualenv_command" default:"virtualenv" doc:"The command that makes it, such as 'python3 -m venv'."`
	VirtualenvPython    string       `arg:"virtualenv_python" doc:"The Python for a new environment. It does not go with venv."`
	SitePackages        bool         `arg:"virtualenv_site_packages" doc:"Let a new environment see the system's packages."`
}

type pipResult struct {
	modules.Result
	Command      []string `result:"cmd,omitzero" doc:"The pip command."`
	Names        []string `result:"name" doc:"The option name."`
	Version      *string  `result:"version" doc:"The option version."`
	State        string   `result:"state" doc:"The option state."`
	Requirements *string  `result:"requirements" doc:"The option requirements."`
	Virtualenv   *string  `result:"virtualenv" doc:"The virtual environment."`
	*manager.Output
}

// pipRun is one run of the pip module.
type pipRun struct {
	*pipArgs
	task *modules.Task
	// python is the interpreter that the user has set, if any.
	python            string
	pip, specs, extra []string
	result            pipResult
}

func runPip(ctx context.Context, t *modules.Task, a *pipArgs) (*pipResult, error) {
	r := &pipRun{pipArgs: a, task: t}
	if err := r.readArgs(); err != nil {
		return nil, err
	}
	r.result = pipResult{Names: kit.Map(a.Names, urlauth.Hide), Version: kit.OrNil(a.Version), State: a.State, Requirements: kit.OrNil(urlauth.Hide(a.Requirements)), Virtualenv: kit.OrNil(string(a.Virtualenv))}
	if r.specs == nil && a.Requirements == "" && a.Virtualenv == "" {
		r.result.Warnings = []string{"No valid name or requirements file found."}
		return &r.result, nil
	}
	if err := r.findPip(ctx); err != nil {
		return &r.result, err
	}
	// In check mode, a new environment has no pip to ask.
	if r.specs == nil && a.Requirements == "" || t.Check && r.result.Changed {
		return &r.result, nil
	}
	r.result.Command = kit.Map(r.command(), urlauth.Hide)
	return &r.result, kit.Pick(t.Check, r.predict, r.change)(ctx)
}

var umaskForm = regexp.MustCompile(`^0*[0-7]{1,3}$`)

func (r *pipRun) readArgs() (err error) {
	if r.extra, err = shellquote.Split(r.ExtraArgs); err != nil {
		return fmt.Errorf("extra_args: %w", err)
	}
	switch {
	case r.Umask != "" && !umaskForm.MatchString(r.Umask):
		return errors.New("umask must be an octal integer")
	case slices.Contains(r.extra, "--isolated") && urlauth.Has(r.ExtraArgs):
		return errors.New("with --isolated, a password in extra_args would have to stand on pip's command line: put it in ~/.netrc")
	case r.Version != "" && r.State == "latest":
		return errors.New("version is incompatible with state=latest")
	}
	if r.Virtualenv != "" && r.Chdir != "" && r.Virtualenv[0] != '/' && r.Chdir[0] == '/' {
		r.Virtualenv = r.Chdir + "/" + r.Virtualenv
	}
	interpreter, varErr := kit.Setting(r.task, "ansible_python_interpreter", "")
	if !strings.HasPrefix(interpreter, "auto") {
		r.python = interpreter
	}
	r.specs, err = pipSpecs(r.Names, r.Version)
	return fault.Join(err, varErr)
}

// pipSpecs joins what a list's commas have split, as in "a>=1,<2" and "a[b,c]", and adds the version.
func pipSpecs(names []string, version string) ([]string, error) {
	var specs []string
	for _, item := range manager.Trimmed(names) {
		if last := len(specs) - 1; last >= 0 && (strings.ContainsAny(item[:1], "<>=!") || strings.HasPrefix(item, "~=") || strings.Count(specs[last], "[") > strings.Count(specs[last], "]")) {
			specs[last] += "," + item
		} else {
			specs = append(specs, item)
		}
	}
	switch {
	case version == "" || specs == nil:
	case len(specs) > 1:
		return nil, errors.New("'version' argument is ambiguous when installing multiple package distributions: put a version beside each name")
	case strings.ContainsAny(specs[0], "<>="):
		return nil, errors.New("the 'version' argument conflicts with any version specifier provided along with a package name")
	default:
		specs[0] += kit.Pick(strings.ContainsAny(version[:1], "<>=!~"), "", "==") + version
	}
	return specs, kit.PlainNames("package name", "", kit.Map(specs, urlauth.Hide)...)
}

func (r *pipRun) add(b *steps.Script, argv ...string) *steps.Step {
	call := withoutPasswords(argv)
	return b.Exec(slices.Concat([]string{"run_in", string(r.Chdir), r.Umask, call.input},
		call.env, kit.FlagIf(r.BreakSystemPackages, "PIP_BREAK_SYSTEM_PACKAGES=1"), []string{"--"}, call.argv)...)
}

// findPip chooses the program, and makes the virtual environment if it is missing.
func (r *pipRun) findPip(ctx context.Context) error {
	switch {
	case r.Executable != "":
		r.pip = []string{string(r.Executable)}
		return nil
	case r.Virtualenv == "":
		r.pip = append(strings.Fields(cmp.Or(strings.TrimSpace(r.python), "python3")), "-m", "pip")
		return nil
	}
	folder := kit.Operand(string(r.Virtualenv))
	r.pip = []string{folder + "/bin/pip"}
	look, change := manager.NewScript(functions), manager.NewScript(functions)
	exists := r.add(&look, "test", "-e", folder+"/bin/activate")
	if err := look.Query(ctx, r.task); err != nil {
		return err
	}
	if exists.OK() {
		return nil
	}
	argv, err := r.virtualenvCommand()
	if err == nil && !r.task.Check {
		made := r.add(&change, append(argv, folder)...).Must("")
		err = change.Run(ctx, r.task)
		r.result.Output = r.result.With(made)
	}
	r.result.Changed = err == nil
	return err
}

func (r *pipRun) virtualenvCommand() ([]string, error) {
	argv, err := shellquote.Split(string(r.VirtualenvCommand))
	if err != nil || len(argv) == 0 {
		return nil, fmt.Errorf("virtualenv_command is not a command: %q", r.VirtualenvCommand)
	}
	isVenv := strings.HasSuffix(argv[0], "pyvenv") || slices.Contains(argv[1:], "venv") || slices.Contains(argv[1:], "-mvenv")
	if isVenv && r.VirtualenvPython != "" {
		return nil, errors.New("virtualenv_python should not be used when using the venv module or pyvenv as virtualenv_command")
	}
	python := cmp.Or(r.VirtualenvPython, r.python)
	return slices.Concat(argv, kit.FlagIf(r.SitePackages, "--system-site-packages"), kit.FlagIf(!isVenv && python != "", "-p"+python)), nil
}

func (r *pipRun) command() []string {
	argv := slices.Concat(r.pip, map[string][]string{
		"present": {"install"}, "latest": {"install", "-U"}, "forcereinstall": {"install", "-U", "--force-reinstall"}, "absent": {"uninstall", "-y"},
	}[r.State], r.extra)
	for _, spec := range r.specs {
		argv = append(append(argv, kit.FlagIf(r.Editable && r.State != "absent", "-e")...), spec)
	}
	return append(argv, kit.FlagIf(r.Requirements != "", "-r", r.Requirements)...)
}
