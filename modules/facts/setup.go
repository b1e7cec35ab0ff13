package facts

import (
	"context"
	"fmt"
	"slices"

	"gplay/internal/python/fnmatch"
	"gplay/internal/value"
	"gplay/modules"
)

type setupArgs struct {
	Subset   []string     `arg:"gather_subset" default:"all" doc:"The groups of facts to gather beside min: all, hardware, network, virtual and so on. A leading ! leaves one out, so '!all,!min,network' gathers little else than the network's."`
	Filter   []string     `arg:"filter" doc:"Shell patterns. Only the facts whose names match one are returned."`
	FactPath modules.Path `arg:"fact_path" default:"/etc/ansible/facts.d" doc:"The folder whose *.fact files become ansible_local. Each holds, or prints if it is executable, JSON or INI."`
	Timeout  int          `arg:"gather_timeout" default:"10" doc:"The seconds that a probe may take which can hang, such as the size of a mount."`
	Parallel *bool        `arg:"parallel" doc:"An option of gather_facts. It makes no difference, since there is one facts module."`
}

var setupModule = modules.Define(modules.Info{
	Name:      "setup",
	Traits:    modules.Traits{GathersFacts: true},
	Aliases:   []string{"gather_facts"},
	Summary:   "Gathers facts about a host, in one round trip.",
	CheckMode: true,
	Notes: []string{
		"Network facts need `ip` from iproute2 or BusyBox. Hardware, network and virtualization facts are gathered on Linux only: elsewhere `all` leaves them out, and asking for one by name fails.",
		"`ansible_fqdn` comes from /etc/hosts if that lists the host's name, and otherwise from `getent`. A host without getent, such as macOS, asks no name server.",
		"`ansible_python` and `ansible_python_version` describe the host's Python 3 if it has one. They are not part of `min`: ask for `all` or `python`. `ansible_python.has_sslcontext` is left out.",
		"SELinux facts come from /sys/fs/selinux, so `ansible_selinux_python_present` is always true.",
		"Left out: facter's and ohai's facts, what ethtool knows of an interface (`features`, `timestamping`), a disk's `wwn`, and the `lvs` inside each volume group. A disk's `host` is empty, and UUIDs come from /dev/disk.",
		"`ansible_pkg_mgr` is `yum` on a host of the Red Hat family that has no dnf.",
		"In a local fact in INI form, `%` is an ordinary character.",
	},
}, runSetup)

func runSetup(ctx context.Context, t *modules.Task, a *setupArgs) (*modules.Result, error) {
	chosen, err := chooseCollectors(a.Subset)
	if err != nil {
		return nil, err
	}
	h, err := probe(ctx, t, chosen, a)
	if err != nil {
		return nil, err
	}
	facts := &factSet{all: value.NewMap(128)}
	for _, c := range chosen {
		if !c.linux || !h.has("foreign") {
			c.parse(h, facts)
		} else if slices.ContainsFunc(c.names(), func(name string) bool { return slices.Contains(a.Subset, name) }) {
			return nil, fmt.Errorf("the subset %q is gathered on Linux only", c.name)
		}
	}
	for _, failure := range glob(h.sections, "failed *") {
		facts.warnings = append(facts.warnings, "facts are missing, because a probe "+failure)
	}
	facts.all.Set("gather_subset", value.ListOf(a.Subset))
	facts.all.Set("module_setup", true)
	return &modules.Result{Facts: filterFacts(facts.all, a.Filter), Warnings: facts.warnings}, nil
}

// factSet is what the collectors have found so far.
type factSet struct {
	all      *value.Map
	warnings []string
}

func (f *factSet) set(name string, v any) { f.all.Set("ansible_"+name, modules.Encode(v)) }

// spread makes a fact of each field of a struct.
func (f *factSet) spread(fields any) {
	encoded, _ := modules.Encode(fields).(*value.Map)
	for name, v := range encoded.All() {
		f.all.Set("ansible_"+value.Str(name), v)
	}
}

func filterFacts(all *value.Map, patterns []string) *value.Map {
	if len(patterns) == 0 || slices.Contains(patterns, "") {
		return all
	}
	kept := value.NewMap(8)
	for key, v := range all.All() {
		name := value.Str(key)
		if slices.ContainsFunc(patterns, func(pattern string) bool { return matchesFact(pattern, name) }) {
			kept.Set(key, v)
		}
	}
	return kept
}

func matchesFact(pattern, name string) bool {
	return fnmatch.Match(pattern, name) || fnmatch.Match("ansible_"+pattern, name)
}
