package facts

import (
	"strings"
	"testing"
)

func holds(t *testing.T, facts any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := sortedJSON(t, facts); !strings.Contains(text, part) {
			t.Errorf("want %s in %s", part, text)
		}
	}
}

func TestFullName(t *testing.T) {
	for hosts, want := range map[string]string{
		"":                                    "n1",
		"10.0.0.1 n1.example.com n1":          "n1.example.com",
		"10.0.0.1 N1 n1.lan # n1.other":       "n1.lan",
		"127.0.0.1 localhost\n127.0.0.1 n1":   "localhost",
		"# 10.0.0.1 old.lan n1\n10.0.0.2 n10": "n1",
	} {
		if got := fullName("n1", hosts); got != want {
			t.Errorf("%q: got %s, want %s", hosts, got, want)
		}
	}
}

func TestStorage(t *testing.T) {
	h := parseReport(`
M values
/sys/block/sda/size	4194304
/sys/block/sda/queue/scheduler	none [bfq]
/sys/block/sda/sda1/start	2048
/sys/block/sda/sda1/size	2048
/sys/block/dm-0/size	0
/sys/block/dm-0/dm/name	vg-root
M paths
/sys/block/sda/sda1/holders/dm-0
M links
lrwxrwxrwx 1 root root 10 Jan  1 00:00 /dev/disk/by-uuid/AB-12 -> ../../dm-0
crw------- 1 root root 10, 236 Jan  1 00:00 /dev/mapper/control
lrwxrwxrwx 1 root root  7 Jan  1 00:00 /dev/mapper/vg-root -> ../dm-0
M sizes
4096 10 4 8 3 /my disk
M vgs
  vg,2.00,0.50,1,1
M files
==> /proc/mounts <==
proc /proc proc rw 0 0
/dev/mapper/vg-root /my\040disk ext4 rw 0 0
server:/x /hung nfs4 rw 0 0
`, "M")
	links := readLinks(h)
	facts := gather(h, lvmFacts, func(h *report, f *factSet) { deviceFacts(h, f, links); mountFacts(h, f, links) })
	holds(t, facts, `"scheduler_mode": "bfq", "sectors": 4194304, "sectorsize": "512", "size": "2.00 GB"`,
		`"sda1": {"holders": ["vg-root"]`, `"size": "1.00 MB", "start": "2048", "uuid": null`, `"masters": {"sda1": ["dm-0"]}`,
		`"mount": "/my disk", "options": "rw", "passno": 0, "size_available": 16384, "size_total": 40960, "uuid": "AB-12"`,
		`{"device": "server:/x", "dump": 0, "fstype": "nfs4", "mount": "/hung", "options": "rw", "passno": 0, "uuid": "N/A"}]`,
		`"vgs": {"vg": {"free_g": "0.50", "num_lvs": "1", "num_pvs": "1", "size_g": "2.00"}}`)
}

func TestProcessors(t *testing.T) {
	for cpuinfo, want := range map[string]string{
		strings.Repeat("processor\t: 0\nphysical id\t: 0\nsiblings\t: 4\ncpu cores\t: 2\n\n", 4): `_cores": 2, "ansible_processor_count": 1, "ansible_processor_nproc": 4, "ansible_processor_threads_per_core": 2, "ansible_processor_vcpus": 4`,
		strings.Repeat("processor\t: 0\nBogoMIPS\t: 50.00\n\n", 3):                               `_cores": 1, "ansible_processor_count": 3, "ansible_processor_nproc": 3, "ansible_processor_threads_per_core": 1, "ansible_processor_vcpus": 3`,
	} {
		holds(t, gather(&report{files: map[string]string{"/proc/cpuinfo": cpuinfo}}, processorFacts), want)
	}
}

func TestVirtualization(t *testing.T) {
	for sections, want := range map[string]string{
		"":                  `_role": "NA"`,
		"M paths\n/dev/kvm": `_role": "host", "ansible_virtualization_tech_guest": [], "ansible_virtualization_tech_host": ["kvm"]`,
		"M values\n" + dmiFolder + "product_name\tVMware7,1":                            `_type": "VMware"`,
		"M container\ncontainer=lxc\nM values\n" + dmiFolder + "sys_vendor\tAmazon EC2": `["container", "kvm", "lxc"], "ansible_virtualization_tech_host": [], "ansible_virtualization_type": "lxc"`,
	} {
		holds(t, gather(parseReport("\n"+sections+"\nM files\n==> /proc/cpuinfo <==\nprocessor: 0", "M"), virtualFacts), want)
	}
}

func TestSystemFiles(t *testing.T) {
	h := &report{files: map[string]string{
		"/proc/cmdline":           `ro console=tty0 console=ttyS0 x="a b"`,
		"/etc/resolv.conf":        "# nameserver 10.0.0.9\nnameserver 10.0.0.1\nsearch a b\noptions ndots:2 rotate",
		"/sys/fs/selinux/enforce": "0", "/sys/fs/selinux/policyvers": "33\n",
		"/etc/selinux/config": "# SELINUX= can be\nSELINUX=enforcing\nSELINUXTYPE=targeted",
	}}
	holds(t, gather(h, cmdlineFacts, dnsFacts, selinuxFacts),
		`"ansible_cmdline": {"console": "ttyS0", "ro": true, "x": "a b"}`, `{"console": ["tty0", "ttyS0"]`,
		`{"nameservers": ["10.0.0.1"], "options": {"ndots": "2", "rotate": true}, "search": ["a", "b"]}`,
		`{"config_mode": "enforcing", "mode": "permissive", "policyvers": 33, "status": "enabled", "type": "targeted"}`)
}

func TestPackageManager(t *testing.T) {
	for _, c := range []struct{ family, programs, want string }{
		{"RedHat", "/usr/bin/yum /usr/bin/dnf /usr/bin/apt-get", "dnf"}, {"RedHat", "/usr/bin/yum", "yum"},
		{"Suse", "/usr/bin/dnf /usr/bin/zypper", "zypper"}, {"Alpine", "/sbin/apk", "apk"}, {"Flatcar", "", "unknown"},
	} {
		h := parseReport("\nM paths\n"+strings.ReplaceAll(c.programs, " ", "\n"), "M")
		if got := packageManager(h, c.family); got != c.want {
			t.Errorf("%v: got %s", c, got)
		}
	}
}
