package packages

import (
	"context"
	"fmt"
	"slices"

	"gplay/internal/value"
	"gplay/modules"
	"gplay/modules/internal/kit"
)

var packageModule = modules.Define(modules.Info{
	Name: "package", Traits: modules.Traits{InstallsPackages: true}, ReadAhead: true, CheckMode: true,
	Summary: "Installs and removes packages with the host's own package manager.",
	Notes: []string{
		"The manager is `use`, or else the variable `ansible_package_use`, or else the fact `pkg_mgr`, which is gathered if it is missing. The task runs that module, and returns what it returns.",
		"apt, dnf, apk, zypper and pacman are built in. Other managers, such as portage, need their collection.",
	},
}, runPackage)

type packageArgs struct {
	Use     string       `arg:"use" default:"auto" doc:"The module to run, such as apt."`
	Options *modules.Map `arg:"*" doc:"name, state, and any other option of that module."`
}

type packageResult struct {
	Returned *modules.Map `result:"*"`
}

// A fact comes from the host, so it may choose among these modules only.
var packageManagers = []string{
	"apk", "apt", "apt_rpm", "dnf", "dnf5", "homebrew", "macports", "openbsd_pkg", "opkg", "pacman",
	"pkg5", "pkgin", "pkgng", "portage", "sorcery", "svr4pkg", "swupd", "urpmi", "xbps", "yum", "zypper",
}

func runPackage(ctx context.Context, t *modules.Task, a *packageArgs) (*packageResult, error) {
	manager := a.Use
	if manager == "auto" {
		var err error
		if manager, err = findManager(ctx, t); err != nil {
			return nil, err
		}
	}
	if manager == "package" || manager == "ansible.builtin.package" || manager == "ansible.legacy.package" {
		return nil, fmt.Errorf("%q is not a package manager", manager)
	}
	returned, err := t.Controller.RunModule(ctx, t, manager, a.Options)
	return &packageResult{returned}, err
}

func findManager(ctx context.Context, t *modules.Task) (string, error) {
	if chosen, err := kit.Setting(t, "ansible_package_use", "auto"); err != nil || chosen != "auto" {
		return chosen, err
	}
	facts, _, err := t.Controller.Var("ansible_facts")
	if err != nil {
		return "", err
	}
	manager := textField(facts, "pkg_mgr")
	if manager == "" {
		gathered, err := t.Controller.RunModule(ctx, t, "ansible.builtin.setup", value.MapOf("gather_subset", "!all,!min,pkg_mgr", "filter", "ansible_pkg_mgr"))
		if err != nil {
			return "", fmt.Errorf("cannot learn the host's package manager: %w", err)
		}
		manager = textField(gathered.Field("ansible_facts"), "ansible_pkg_mgr")
	}
	if !slices.Contains(packageManagers, manager) {
		return "", fmt.Errorf("could not find a module for the %q package manager: name one with the option use", manager)
	}
	return manager, nil
}

func textField(facts any, name string) string {
	m, _ := facts.(*modules.Map)
	text, _ := m.Field(name).(string)
	return text
}
