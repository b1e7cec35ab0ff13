package facts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"gplay/internal/value"
	"gplay/modules/internal/kit"
)

func selinuxFacts(h *report, f *factSet) {
	f.set("selinux_python_present", true)
	enforce, enabled := h.files["/sys/fs/selinux/enforce"]
	if !enabled {
		f.set("selinux", value.MapOf("status", "disabled"))
		return
	}
	mode, config := kit.Pick(enforce == "1", "enforcing", "permissive"), settings(h.files["/etc/selinux/config"], "=")
	f.set("selinux", value.MapOf("status", "enabled", "policyvers", number(h.file("/sys/fs/selinux/policyvers")),
		"config_mode", cmp.Or(config["SELINUX"], "unknown"), "mode", mode, "type", cmp.Or(config["SELINUXTYPE"], "unknown")))
}

func apparmorFacts(h *report, f *factSet) {
	f.set("apparmor", value.MapOf("status", kit.Pick(h.found["/sys/kernel/security/apparmor"], "enabled", "disabled")))
}

func fipsFacts(h *report, f *factSet) { f.set("fips", h.file("/proc/sys/crypto/fips_enabled") == "1") }

func capabilityFacts(h *report, f *factSet) {
	current, known := settings(h.sections["caps"], ":")["Current"]
	switch {
	case !known:
		f.set("system_capabilities_enforced", "N/A")
		f.set("system_capabilities", "N/A")
	case current == "=ep":
		f.set("system_capabilities_enforced", "False")
		f.set("system_capabilities", []string{})
	default:
		_, list, _ := strings.Cut(current, "=")
		list, _, _ = strings.Cut(list, "=")
		f.set("system_capabilities_enforced", "True")
		f.set("system_capabilities", strings.Split(strings.TrimSpace(list), ","))
	}
}

// cmdlineFacts keeps a repeated argument's last value in cmdline, and all of
// them in proc_cmdline.
func cmdlineFacts(h *report, f *factSet) {
	words, err := shellquote.Split(h.file("/proc/cmdline"))
	if err != nil || len(words) == 0 {
		return
	}
	last, all := value.NewMap(len(words)), value.NewMap(len(words))
	for _, argument := range words {
		name, text, hasValue := strings.Cut(argument, "=")
		if !hasValue {
			last.Set(name, true)
			all.Set(name, true)
			continue
		}
		last.Set(name, text)
		switch earlier := all.Field(name).(type) {
		case nil:
			all.Set(name, text)
		case *value.List:
			earlier.Append(text)
		default:
			all.Set(name, value.NewList(earlier, text))
		}
	}
	f.set("cmdline", last)
	f.set("proc_cmdline", all)
}

type resolver struct {
	Nameservers []string   `result:"nameservers,omitzero"`
	Domain      string     `result:"domain,omitzero"`
	Search      []string   `result:"search,omitzero"`
	Sortlist    []string   `result:"sortlist,omitzero"`
	Options     *value.Map `result:"options,omitzero"`
}

func dnsFacts(h *report, f *factSet) {
	var dns resolver
	for _, line := range lines(h.files["/etc/resolv.conf"]) {
		switch words := strings.Fields(line); word(line, 0) {
		case "nameserver":
			dns.Nameservers = append(dns.Nameservers, words[1:]...)
		case "domain":
			dns.Domain = word(line, 1)
		case "search":
			dns.Search = words[1:]
		case "sortlist":
			dns.Sortlist = words[1:]
		case "options":
			dns.Options = value.NewMap(len(words))
			for _, option := range words[1:] {
				if name, text, ok := strings.Cut(option, ":"); ok {
					dns.Options.Set(name, text)
				} else {
					dns.Options.Set(name, true)
				}
			}
		}
	}
	f.set("dns", dns)
}

func hostKeyFacts(h *report, f *factSet) {
	for _, kind := range []string{"dsa", "rsa", "ecdsa", "ed25519"} {
		if key := h.files["/etc/ssh/ssh_host_"+kind+"_key.pub"]; key != "" {
			f.set("ssh_host_key_"+kind+"_public", word(key, 1))
			f.set("ssh_host_key_"+kind+"_public_keytype", word(key, 0))
		}
	}
}

func packageManagerFacts(h *report, f *factSet) {
	family, _ := f.all.Field("ansible_os_family").(string)
	f.set("pkg_mgr", packageManager(h, family))
}

// packageManager prefers the family's own manager to others that are installed.
func packageManager(h *report, family string) string {
	if family == "Debian" {
		return "apt"
	}
	if family == "RedHat" && h.found["/run/ostree-booted"] {
		return "atomic_container"
	}
	dnf := kit.Pick(h.has("dnf5"), "dnf5", "dnf")
	found := ""
	for _, manager := range []struct{ program, name, family string }{
		{"/usr/bin/dnf", dnf, "RedHat"}, {"/usr/bin/microdnf", dnf, "RedHat"}, {"/usr/bin/dnf5", "dnf5", "RedHat"},
		{"/usr/bin/yum", "yum", "RedHat"}, {"/usr/bin/zypper", "zypper", "Suse"}, {"/usr/bin/pacman", "pacman", "Archlinux"},
		{"/sbin/apk", "apk", "Alpine"}, {"/usr/bin/emerge", "portage", "Gentoo"}, {"/usr/bin/apt-get", "apt", ""},
		{"/bin/opkg", "opkg", ""}, {"/usr/bin/xbps-install", "xbps", ""}, {"/usr/bin/swupd", "swupd", ""},
		{"/usr/sbin/pkg", "pkgng", ""}, {"/usr/local/bin/brew", "homebrew", ""}, {"/opt/homebrew/bin/brew", "homebrew", ""},
	} {
		if !h.found[manager.program] {
			continue
		}
		if manager.family == family {
			return manager.name
		}
		found = cmp.Or(found, manager.name)
	}
	return cmp.Or(found, "unknown")
}

func serviceManagerFacts(h *report, f *factSet) { f.set("service_mgr", serviceManager(h)) }

var managerOfInit = map[string]string{"procd": "openwrt_init", "runit-init": "runit", "svscan": "svc", "openrc-init": "openrc"}

func serviceManager(h *report) string {
	switch first := h.file("/proc/1/comm"); {
	case first != "" && first != "init" && !strings.HasSuffix(first, "sh"):
		return cmp.Or(managerOfInit[first], first)
	case h.found["/sbin/launchd"]:
		return "launchd"
	case h.found["systemctl"] && h.found["/run/systemd/system"]:
		return "systemd"
	case h.found["initctl"] && h.found["/etc/init"]:
		return "upstart"
	case h.found["/sbin/openrc"]:
		return "openrc"
	case h.found["systemctl"] && h.has("systemd-installed"):
		return "systemd"
	case h.found["/etc/init.d"]:
		return "sysvinit"
	case h.found["/etc/dinit.d"]:
		return "dinit"
	}
	return "service"
}

func systemdFacts(h *report, f *factSet) {
	if output := lines(h.sections["systemd"]); len(output) >= 2 {
		f.set("systemd", value.MapOf("version", number(word(output[0], 1)), "features", output[1]))
	}
}

// chrootFacts falls back on the root folder's inode, which is fixed for the top
// of a file system, where the first process is hidden from the user.
func chrootFacts(h *report, f *factSet) {
	root, hidden := h.sections["root-inode"]
	top := cmp.Or(map[string]string{"btrfs": "256", "xfs": "128"}[word(root, 0)], "2")
	f.set("is_chroot", h.has("chroot") || hidden && word(root, 1) != "" && word(root, 1) != top)
}

func loadFacts(h *report, f *factSet) {
	load := value.NewMap(3)
	for i, span := range []string{"1m", "5m", "15m"} {
		average, err := strconv.ParseFloat(word(h.files["/proc/loadavg"], i), 64)
		if err != nil {
			return
		}
		load.Set(span, average)
	}
	f.set("loadavg", load)
}

func iscsiFacts(h *report, f *factSet) {
	f.set("iscsi_iqn", settings(h.files["/etc/iscsi/initiatorname.iscsi"], "=")["InitiatorName"])
}

func nvmeFacts(h *report, f *factSet) {
	names := slices.DeleteFunc(lines(h.files["/etc/nvme/hostnqn"]), func(line string) bool { return !strings.HasPrefix(line, "nqn.") })
	f.set("hostnqn", cmp.Or(names...))
}

func fibreChannelFacts(h *report, f *factSet) {
	files := glob(h.files, "/sys/class/fc_host/*/port_name")
	f.set("fibre_channel_wwn", kit.Map(files, func(file string) string { return strings.TrimPrefix(h.file(file), "0x") }))
}
