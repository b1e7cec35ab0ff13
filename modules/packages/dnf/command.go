package dnf

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"gplay/internal/value"
	"gplay/modules"
	"gplay/modules/internal/kit"
	"gplay/modules/internal/kit/fileops"
	"gplay/modules/internal/kit/steps"
	"gplay/modules/packages/internal/manager"
)

// settings are the options of every run of dnf.
func (r *dnfRun) settings() []string {
	return slices.Concat(
		[]string{r.program, kit.Pick(r.task.Check, "--assumeno", "--assumeyes"), "--setopt=color=never", "--setopt=install_weak_deps=" + kit.Pick(r.InstallWeakDeps, "1", "0")},
		kit.FlagIf(!r.isDnf5, "--setopt=exit_on_lock=1", "--debuglevel=2"),
		kit.Pick(r.DisableGPGCheck, []string{"--nogpgcheck"}, []string{"--setopt=gpgcheck=1", "--setopt=localpkg_gpgcheck=1"}),
		kit.FlagIf(!r.SSLVerify, "--setopt=sslverify=0", "--setopt=*.sslverify=0"),
		kit.FlagIf(r.Best != nil, "--setopt=best="+manager.SpellBool(r.Best, "1", "0")),
		kit.FlagIf(r.NoBest != nil, "--setopt=best="+manager.SpellBool(r.NoBest, "0", "1")),
		kit.FlagIf(r.CacheOnly, "--cacheonly"), kit.FlagIf(r.ConfFile != "", "--config="+r.ConfFile),
		kit.FlagIf(r.InstallRoot != "/", "--installroot="+r.InstallRoot), kit.FlagIf(r.ReleaseVersion != "", "--releasever="+r.ReleaseVersion),
		kit.FlagIf(r.DisableExcludes != "" && !r.isDnf5, "--disableexcludes="+r.DisableExcludes),
		kit.FlagIf(r.DisableExcludes != "" && r.isDnf5, "--setopt=disable_excludes="+kit.Pick(r.DisableExcludes == "all", "*", r.DisableExcludes)),
		prefixed("--exclude=", r.Exclude), prefixed("--disableplugin=", r.DisablePlugins), prefixed("--enableplugin=", r.EnablePlugins), r.repoFlags)
}

func prefixed(prefix string, items []string) []string {
	return kit.Map(commaSeparated(items), func(item string) string { return prefix + item })
}

// chooseRepos leaves out of enablerepo and disablerepo those that do not exist, at which dnf would stop.
func (r *dnfRun) chooseRepos(ctx context.Context) error {
	r.repoFlags = []string{}
	disable, enable := commaSeparated(r.DisableRepos), commaSeparated(r.EnableRepos)
	if disable == nil && enable == nil {
		return nil
	}
	known, err := r.repolist(ctx, "--all")
	unknown := func(pattern string) bool {
		return !slices.ContainsFunc(known, func(id string) bool { return manager.MatchGlob(pattern, id) })
	}
	for _, pattern := range enable {
		r.result.Warnings = append(r.result.Warnings, kit.FlagIf(err == nil && unknown(pattern), "enablerepo: there is no repository "+pattern)...)
	}
	r.repoFlags = append(r.repoFlags, slices.Concat(prefixed("--disablerepo=", slices.DeleteFunc(disable, unknown)), prefixed("--enablerepo=", slices.DeleteFunc(enable, unknown)))...)
	return err
}

var dnfLocked = regexp.MustCompile(`already locked by|Failed to obtain .*lock`)

// try runs dnf, whose failure is no error. With relist, rpm then lists all packages in after.
func (r *dnfRun) try(ctx context.Context, words []string, relist bool) (s, after *steps.Step, err error) {
	if r.repoFlags == nil {
		if err := r.chooseRepos(ctx); err != nil {
			return nil, nil, err
		}
	}
	change := manager.NewScript(functions)
	s = change.Exec(append(r.settings(), words...)...)
	if relist {
		after = r.askRPM(&change, "--all").Must("")
	}
	return s, after, manager.RunUnlocked(ctx, r.task, &change, r.LockTimeout, func() bool { return s.Code != 0 && dnfLocked.MatchString(s.Stderr) })
}

// dnf runs a command that changes no package, and returns its output.
func (r *dnfRun) dnf(ctx context.Context, words ...string) (string, error) {
	s, _, err := r.try(ctx, words, false)
	switch {
	case err != nil:
		return "", err
	case s.Code != 0:
		s.Failure = "'dnf " + words[0] + "' failed"
		return "", s.Err()
	}
	return s.Stdout, nil
}

func (r *dnfRun) repolist(ctx context.Context, which string) ([]string, error) {
	out, err := r.dnf(ctx, "repolist", which)
	_, table, _ := strings.Cut("\n"+out, "\nrepo id ")
	var ids []string
	for i, line := range fileops.SplitLines(table) {
		id, _, _ := strings.Cut(line, " ")
		ids = append(ids, kit.FlagIf(i > 0 && id != "", id)...)
	}
	return ids, err
}

// repoquery returns packages, and the repository of each.
func (r *dnfRun) repoquery(ctx context.Context, words ...string) (packages []rpmPackage, repos []string, err error) {
	out, err := r.dnf(ctx, append([]string{"repoquery", "--queryformat=%{name}|%{epoch}|%{version}|%{release}|%{arch}|%{repoid}\n"}, words...)...)
	for _, line := range fileops.SplitLines(out) {
		for _, p := range parseRPMs(line) {
			packages, repos = append(packages, p), append(repos, line[strings.LastIndex(line, "|")+1:])
		}
	}
	return packages, repos, err
}

// dnfListed is a package in the answer to the option list.
type dnfListed struct {
	Name    string `result:"name"`
	Arch    string `result:"arch"`
	Epoch   string `result:"epoch"`
	Release string `result:"release"`
	Version string `result:"version"`
	Repo    string `result:"repo"`
	ENVRA   string `result:"envra"`
	NEVRA   string `result:"nevra"`
	State   string `result:"yumstate"`
}

const installedRepo = "@System"

func (r *dnfRun) list(ctx context.Context) error {
	query := []string{"--", r.List}
	switch r.List {
	case "repos", "repositories":
		ids, err := r.repolist(ctx, "--enabled")
		for _, id := range ids {
			r.result.Results.Append(value.MapOf("repoid", id, "state", "enabled"))
		}
		return err
	case "updates", "upgrades":
		query = []string{"--upgrades"}
	case "available":
		query = []string{"--available"}
	default:
		for _, p := range kit.Filter(r.installed, func(p rpmPackage) bool { return r.List == "installed" || p.isCalled(r.List) }) {
			r.addListed(p, installedRepo)
		}
	}
	if r.List == "installed" {
		return nil
	}
	packages, repos, err := r.repoquery(ctx, query...)
	for i, p := range packages {
		r.addListed(p, repos[i])
	}
	return err
}

func (r *dnfRun) addListed(p rpmPackage, repo string) {
	epoch := cmp.Or(p.epoch, "0")
	full := epoch + ":" + p.name + "-" + p.version + "-" + p.release + "." + p.arch
	state := kit.Pick(repo == installedRepo, "installed", "available")
	r.result.Results.Append(modules.Encode(dnfListed{p.name, p.arch, epoch, p.release, p.version, repo, full, full, state}))
}
