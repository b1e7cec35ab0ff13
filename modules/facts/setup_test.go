package facts

import (
	"math"
	"os"
	"strings"
	"testing"

	"gplay/internal/host/link"
	"gplay/modules/internal/moduletest"
	"gplay/test/sshd"
)

const failed = "'failed': True"

func write(t *testing.T, name, text string, perm os.FileMode) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), perm); err != nil {
		t.Fatal(err)
	}
}

func TestSubsets(t *testing.T) {
	for subset, want := range map[string]string{
		"!all,!min":                  "",
		"!min,!hardware":             "",
		"!all,!min,network":          "platform distribution network",
		"!all,!min,mounts":           "platform hardware",
		"!all,!min,pkg_mgr":          "distribution pkg_mgr",
		"!all,!min,user_id":          "user",
		"!min,virtual,!facter":       "virtual",
		"hardware,!platform,!min":    "platform hardware",
		"!min,!network,default_ipv4": "platform distribution network",
	} {
		chosen, err := chooseCollectors(strings.Split(subset, ","))
		var names []string
		for _, c := range chosen {
			names = append(names, c.name)
		}
		if got := strings.Join(names, " "); got != want || err != nil {
			t.Errorf("%s: got %q, %v, want %q", subset, got, err, want)
		}
	}
}

func TestSetup(t *testing.T) {
	task := moduletest.NewTask(t, link.Target{Local: true}, "name=a\n==> /etc/hosts <==\nb", "TZ=AAA-5:30")
	task.Check = true
	moduletest.Expect(t, task, setupModule, "{}", "'changed': False", "'ansible_user_uid'", "'module_setup': True",
		`'name': 'a\n==> /etc/hosts <==\nb'`, "'tz': 'AAA', 'tz_dst': 'AAA', 'tz_offset': '+0530'")
	moduletest.Expect(t, task, setupModule, "gather_subset: '!all,!env'", "'ansible_kernel'", "!'ansible_env'", "!ansible_mounts")
	moduletest.Expect(t, task, setupModule, "gather_subset: '!all,!min'", "'ansible_facts': {'gather_subset': ['!all', '!min'], 'module_setup': True}")
	moduletest.Expect(t, task, setupModule, "filter: [kernel, 'ansible_distribution_[!f]*']", "'ansible_kernel'", "_major_version", "!_file_path", "!module_setup")
	moduletest.Expect(t, task, setupModule, "gather_subset: nonsense", failed, "bad subset")
}

func TestAllFactsTakeOneRoundTrip(t *testing.T) {
	server := sshd.Start(t)
	proxy, err := server.Proxy(0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(proxy.Close)
	target := server.Target("h")
	target.Port = proxy.Port
	task, fewest := moduletest.NewTask(t, target), math.MaxInt
	// The first run also logs in, and a busy machine can split a request in two.
	for range 4 {
		before := proxy.RoundTrips()
		moduletest.Expect(t, task, setupModule, "{}", "'ansible_mounts'", "'ansible_distribution'", "'ansible_local'")
		fewest = min(fewest, proxy.RoundTrips()-before)
	}
	if fewest != 1 {
		t.Errorf("facts took %d round trips", fewest)
	}
}

func TestLocalFacts(t *testing.T) {
	dir := t.TempDir() + "/it's"
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, dir+"/json.fact", "\ufeff"+`{"b": 1, "a": [null]}`, 0o600)
	write(t, dir+"/ini.fact", "[DEFAULT]\r\nd: 0\r\n[S]\r\n; note\r\nKey = a=b\r\n  more\r\n", 0o600)
	write(t, dir+"/run.fact", "#!/bin/sh\ncat; echo noise >&2; echo '{\"ran\": true}'", 0o700)
	write(t, dir+"/fails.fact", "#!/bin/sh\necho {}; exit 3", 0o700)
	write(t, dir+"/junk.fact", "junk", 0o600)
	write(t, dir+"/other.txt", "{}", 0o600)
	moduletest.Expect(t, moduletest.NewTask(t, link.Target{Local: true}), setupModule, `{filter: ansible_local, fact_path: "`+dir+`"}`,
		"'json': {'b': 1, 'a': [None]}", `'ini': {'S': {'d': '0', 'key': 'a=b\nmore'}}`, "'run': {'ran': True}",
		"exit code 3", "line 1 is not INI", "'warnings'", "!other")
}

// ansible-core gives these values, and refuses the same files.
func TestLocalFactsInINI(t *testing.T) {
	for text, want := range map[string]string{
		"[S]\nkey = a\n\n  b\n\n":               `{'S': {'key': 'a\n\nb'}}`,
		"[DEFAULT]\na=1\n[S]\n[DEFAULT]\nb=2\n": "{'S': {'a': '1', 'b': '2'}}",
		"":                                      "'it': {}",
		"[S]\nk=1\nk=2\n":                       "line 3 is not INI: the key 'k' is repeated",
		"[S]\n[S]\n":                            "line 2 is not INI: the section 'S' is repeated",
	} {
		dir := t.TempDir()
		write(t, dir+"/it.fact", text, 0o600)
		moduletest.Expect(t, moduletest.NewTask(t, link.Target{Local: true}), setupModule, `{gather_subset: "!all,!min,local", fact_path: "`+dir+`"}`, want)
	}
}

func BenchmarkMin(b *testing.B) {
	task, args := moduletest.NewTask(b, link.Target{Local: true}), moduletest.Args(b, "gather_subset: min")
	for b.Loop() {
		if _, err := setupModule.Run(b.Context(), task, args); err != nil {
			b.Fatal(err)
		}
	}
}
