package facts

import (
	"fmt"
	"slices"
	"strings"
)

// A collector is one group of facts: what to ask the host, and how to read the
// answer. Its shell text, if it has any, is probes/NAME.sh.
type collector struct {
	name string
	// aliases are the facts by whose names gather_subset also finds it.
	aliases string
	min     bool
	// linux marks facts that only Linux gives.
	linux bool
	needs []string
	// files are shell patterns of files to read, for one that needs no script.
	files string
	parse func(*report, *factSet)
}

// collectors come after those that they need.
var collectors = []collector{
	{name: "platform", min: true, parse: platformFacts, aliases: "system kernel kernel_version machine architecture machine_id"},
	{name: "distribution", min: true, parse: distributionFacts, aliases: "distribution_version distribution_release distribution_major_version os_family"},
	{name: "env", min: true, parse: envFacts},
	{name: "lsb", min: true, parse: lsbFacts},
	{name: "selinux", min: true, parse: selinuxFacts, files: "/sys/fs/selinux/enforce /sys/fs/selinux/policyvers /etc/selinux/config"},
	{name: "apparmor", min: true, parse: apparmorFacts},
	{name: "fips", min: true, parse: fipsFacts, files: "/proc/sys/crypto/fips_enabled"},
	{name: "caps", min: true, parse: capabilityFacts, aliases: "system_capabilities system_capabilities_enforced"},
	{name: "cmdline", min: true, parse: cmdlineFacts, files: "/proc/cmdline"},
	{name: "date_time", min: true, parse: dateFacts},
	{name: "dns", min: true, parse: dnsFacts, files: "/etc/resolv.conf"},
	{name: "user", min: true, parse: userFacts, aliases: "user_id user_uid user_gid user_gecos user_dir user_shell real_user_id effective_user_id effective_group_ids"},
	{name: "ssh_pub_keys", min: true, parse: hostKeyFacts, files: "/etc/ssh/ssh_host_*_key.pub", aliases: "ssh_host_pub_keys ssh_host_key_dsa_public ssh_host_key_rsa_public ssh_host_key_ecdsa_public ssh_host_key_ed25519_public"},
	{name: "pkg_mgr", min: true, parse: packageManagerFacts, needs: []string{"distribution"}},
	{name: "service_mgr", min: true, parse: serviceManagerFacts, needs: []string{"platform", "distribution"}},
	{name: "local", min: true, parse: localFacts},
	{name: "python", parse: pythonFacts, aliases: "python_version"},
	{name: "chroot", parse: chrootFacts, aliases: "is_chroot"},
	{name: "systemd", parse: systemdFacts},
	{name: "loadavg", parse: loadFacts, files: "/proc/loadavg"},
	{name: "iscsi", parse: iscsiFacts, files: "/etc/iscsi/initiatorname.iscsi"},
	{name: "nvme", parse: nvmeFacts, files: "/etc/nvme/hostnqn"},
	{name: "fibre_channel_wwn", parse: fibreChannelFacts, files: "/sys/class/fc_host/*/port_name"},
	{name: "hardware", linux: true, parse: hardwareFacts, needs: []string{"platform"}, aliases: "processor processor_cores processor_count mounts devices"},
	{name: "network", linux: true, parse: networkFacts, needs: []string{"platform", "distribution"}, aliases: "interfaces default_ipv4 default_ipv6 all_ipv4_addresses all_ipv6_addresses"},
	{name: "virtual", linux: true, parse: virtualFacts, aliases: "virtualization_type virtualization_role virtualization_tech_guest virtualization_tech_host"},
}

func (c collector) names() []string { return append(strings.Fields(c.aliases), c.name) }

// subsetNames maps each name of gather_subset to the names that it stands for.
func subsetNames() map[string][]string {
	subsets := map[string][]string{}
	for _, c := range collectors {
		for _, name := range c.names() {
			subsets[name] = []string{name}
		}
		subsets[c.name] = c.names()
		subsets["all"] = append(subsets["all"], c.names()...)
		if c.min {
			subsets["min"] = append(subsets["min"], c.name)
		}
	}
	return subsets
}

var subsets = subsetNames()

// chooseCollectors applies gather_subset: min is implied, "!all" spares it, and
// a subset that is asked for by its own name outweighs any exclusion.
func chooseCollectors(subset []string) ([]collector, error) {
	if len(subset) == 0 {
		subset = []string{"all"}
	}
	wanted, excluded := slices.Clone(subsets["min"]), []string{}
	for _, word := range subset {
		name, negated := strings.CutPrefix(word, "!")
		switch {
		case negated && name == "all":
			excluded = append(excluded, slices.DeleteFunc(slices.Clone(subsets[name]), isMin)...)
		case negated:
			excluded = append(excluded, subsets[name]...)
		case name == "facter" || name == "ohai":
			return nil, fmt.Errorf("the subset %q is not supported: run that program with the command module", name)
		case subsets[name] == nil:
			known := slices.Sorted(slices.Values(subsets["all"]))
			return nil, fmt.Errorf("bad subset %q: gather_subset takes all, min, %s", name, strings.Join(known, ", "))
		default:
			wanted = append(wanted, subsets[name]...)
		}
	}
	isWanted := func(name string) bool {
		return slices.Contains(subset, name) || slices.Contains(wanted, name) && !slices.Contains(excluded, name)
	}
	var chosen []collector
	var needed []string
	for _, c := range slices.Backward(collectors) {
		if slices.Contains(needed, c.name) || slices.ContainsFunc(c.names(), isWanted) {
			chosen, needed = append(chosen, c), append(needed, c.needs...)
		}
	}
	slices.Reverse(chosen)
	return chosen, nil
}

func isMin(name string) bool { return slices.Contains(subsets["min"], name) }
