package inventory

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gplay/internal/fault"
	"gplay/internal/value"
)

// unpack writes the files of a txtar archive into a new current folder.
func unpack(t testing.TB, archive string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, file := range txtar.Parse([]byte(archive)).Files {
		mode := os.FileMode(0o600)
		if strings.HasSuffix(file.Name, "-x") {
			mode = 0o700
		}
		if err := fault.Join(os.MkdirAll(filepath.Dir(file.Name), 0o700), os.WriteFile(file.Name, file.Data, mode)); err != nil {
			t.Fatal(err)
		}
	}
}

func mustLoad(t testing.TB, sources ...string) *Inventory {
	t.Helper()
	inv, err := Load(sources, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return inv
}

// describe lists a host's variables with the place of each, lowest first.
func describe(t *testing.T, inv *Inventory, name string) string {
	t.Helper()
	layers, err := inv.Layers(inv.Host(name))
	if err != nil {
		t.Fatal(err)
	}
	var parts []string
	for _, layer := range layers {
		for key, item := range layer.Vars.All() {
			if pos := layer.Vars.PosOf(key); pos.Source != nil {
				parts = append(parts, fmt.Sprintf("%s=%s@%s", key, value.Repr(item), filepath.Base(pos.String())))
			}
		}
	}
	return strings.Join(parts, " ")
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestLayersKeepOrderAndPlace(t *testing.T) {
	unpack(t, `
-- inv/hosts --
[web]
w1:22 a=host
[web:vars]
a=group
-- inv/group_vars/all.yml --
a: all
-- inv/host_vars/w1.yml --

a: file
-- one/group_vars/web.yml --
a: one
-- two/group_vars/web/x.yml --
a: two
`)
	inv := mustLoad(t, "inv/hosts")
	const before, after = "a='group'@hosts:4 a='all'@all.yml:1 ", "ansible_port=22@hosts:2 a='host'@hosts:2 a='file'@w1.yml:2"
	for dir, middle := range map[string]string{"one": "a='one'@web.yml:1 ", "two": "a='two'@x.yml:1 ", "inv": ""} {
		if err := inv.SetPlaybookDir(dir); err != nil {
			t.Fatal(err)
		}
		equal(t, describe(t, inv, "w1"), before+middle+after)
	}
}

func TestOrdinaryFilesReadLikeCleanOnes(t *testing.T) {
	for _, clean := range []string{"[g]\nh a=1\n", "g:\n  hosts: {h: {a: 1}}\n"} {
		for _, text := range []string{"\ufeff" + clean, strings.ReplaceAll(clean, "\n", " \r\n"), strings.ReplaceAll(clean, "\n", "\r")} {
			unpack(t, "-- hosts-x --\n"+text)
			equal(t, describe(t, mustLoad(t, "hosts-x"), "h"), "a=1@hosts-x:2")
		}
	}
}

func TestFaults(t *testing.T) {
	deep := "[g0]\n"
	for i := range maxGroupDepth {
		deep += fmt.Sprintf("[g%d:children]\ng%d\n", i+1, i)
	}
	for _, c := range []struct {
		name, text string
		wants      []string
	}{
		{"hosts", "a b\nc x='1\n[web]\nd[1:\n[wbe:vars]\nx\n[web:child]\n[a b]\n", []string{
			"hosts:1: word 2", "hosts:2: a quote", "hosts:4: a host's name", "hosts:6: a line of", `hosts:7: a section's kind`, "hosts:8: a section must", `hosts:5: group "wbe" is not defined`,
		}},
		{"hosts", "a[01:100]\nb[z:a]\nc[1:2:0]\nd[1:b]\ne:70000\nf[1\n", []string{"same number of digits", "ends before", "its step", "two numbers or", "above 65535", "no closing"}},
		{"hosts", "a[0:999999999999]\nb[0:9999][0:9999]\n", []string{"limit of 1000000 hosts", "limit of 1000000 hosts"}},
		{"hosts", "[a:children]\nb\n[b:children]\na\nall\n", []string{`hosts:4: group "a" cannot be a child`, `hosts:5: group "all" cannot`}},
		{"hosts", deep, []string{"limit of 200 levels"}},
		{"hosts", "[a]\n[a:vars]\nansible_group_priority=high\n", []string{"hosts:3: ansible_group_priority"}},
		{"hosts", "#!/bin/sh\necho '{}'\n", []string{"not executable"}},
		{"hosts", "a:\n  hosts: [x]\nb:\n  hosts:\n    1:\n    c: text\n", []string{"hosts:2: the hosts of", "hosts:5: a host's name", "hosts:6: the variables"}},
		{"h.yml", "all\n  hosts:\n", []string{"h.yml:2: not valid YAML"}},
		{"h.yml", "- a\n", []string{"h.yml:1: a YAML inventory must"}},
		{"h.yml", "plugin: amazon.aws.aws_ec2\n", []string{`h.yml:1: the inventory plugin "amazon.aws.aws_ec2"`}},
		{"h.yml", "$ANSIBLE_VAULT;1.1;AES256\n00\n", []string{"no vault password"}},
		{"h.ini", "all:\n", []string{"must end in .yml"}},
		{"h.toml", "[a]\nb = \n", []string{"h.toml:2: "}},
		{"h.toml", "[a]\n\nhosts = ['x']\n", []string{"h.toml:3: the hosts of"}},
		{"s-x", "#!/bin/sh\necho no token >&2; exit 3\n", []string{"exit status 3\nno token"}},
		{"s-x", "#!/bin/sh\necho a: b\n", []string{"not JSON"}},
		{"s-x", "#!/bin/sh\necho '{\"a\": {\"hosts\": \"b\", \"vars\": 1}}'\n", []string{"list of names", "must be an object"}},
		{"other", "", []string{"was not found"}},
	} {
		unpack(t, "-- "+c.name+" --\n"+c.text)
		_, err := Load([]string{strings.Replace(c.name, "other", "absent", 1)}, Options{})
		faults := fault.List(err)
		if len(faults) != len(c.wants) {
			t.Errorf("%.60q gives %v, want %q", c.text, err, c.wants)
			continue
		}
		for i, found := range faults {
			if _, placed := errors.AsType[*value.Error](found); !placed || !strings.Contains(found.Error(), c.wants[i]) {
				t.Errorf("%.60q gives %q, want %q", c.text, found, c.wants[i])
			}
		}
	}
}

func TestFaultsOfVariableFiles(t *testing.T) {
	unpack(t, "-- hosts --\n[g]\nh\n-- group_vars/g.yml --\n- a\n-- host_vars/h/a.yml --\na: {{ b }}\n")
	if err := os.Symlink(".", "host_vars/h/loop"); err != nil {
		t.Fatal(err)
	}
	inv := mustLoad(t, "hosts")
	_, err := inv.Layers(inv.Host("h"))
	for _, want := range []string{"g.yml:1: a variables file", "a.yml:1: ", "loop: this link leads back"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("no %q in %v", want, err)
		}
	}
}

func TestStrictConstructedFails(t *testing.T) {
	unpack(t, "-- c.yml --\nplugin: constructed\nstrict: yes\ncompose: {a: b}\n")
	_, err := Load([]string{"h,", "c.yml"}, Options{Evaluate: func(string, *value.Map) (any, error) { return value.Undefinedf("b is undefined"), nil }})
	if err == nil || !strings.Contains(err.Error(), "c.yml:3: for host h: b is undefined") {
		t.Errorf("got %v", err)
	}
}

func TestMatch(t *testing.T) {
	unpack(t, "-- hosts --\n[web]\nw[1:3]\n[none]\n-- some --\n\ufeffw3\r\n\r\nw1\r\n-- empty --\n")
	inv := mustLoad(t, "hosts")
	for pattern, want := range map[string]string{
		"@some,!w1": "w3 []", "@empty": "[]", "": "[]", "none": "[]", "web:!x:&y*": "[y* x]", "localhost": "localhost []",
		"@absent": "cannot read the list of hosts: absent: no such file or directory", "web[3]": `no host matches "web[3]": web has 3`,
	} {
		hosts, unmatched, err := inv.Match(pattern)
		got := ""
		for _, h := range hosts {
			got += h.Name + " "
		}
		if got += fmt.Sprint(unmatched); err != nil {
			got = err.Error()
		}
		equal(t, got, want)
	}
}

func TestRefreshKeepsHostsAndSurvivesFaults(t *testing.T) {
	unpack(t, "-- hosts --\na x=1\nb\n")
	inv := mustLoad(t, "hosts")
	a, b, local := inv.Host("a"), inv.Host("b"), inv.Host("localhost")
	_, err := inv.AddToGroup(b, "g", nil)
	equal(t, fault.Join(err, os.WriteFile("hosts", []byte("a x=2"), 0o600), inv.Refresh()), nil)
	equal(t, [3]*Host{inv.Host("a"), inv.Host("b"), inv.Host("localhost")}, [3]*Host{a, nil, local})
	equal(t, inv.GroupNames(b).Len(), 0)

	equal(t, os.WriteFile("hosts", []byte("a x=3 oops"), 0o600), nil)
	equal(t, inv.Refresh() != nil, true)
	equal(t, describe(t, inv, "a"), "x=2@hosts:1")
}

func TestWouldAddHostAgreesWithAddHost(t *testing.T) {
	unpack(t, "-- hosts --\n[web]\nw1 a=1 b='{{ a }}'\nw2\n[prod:children]\nweb\n")
	for _, c := range []struct {
		about, name string
		groups      []string
		vars        *value.Map
		changed     bool
	}{
		{"nothing new", "w1", []string{"web"}, value.MapOf("a", 1), false},
		{"a new host", "w3", nil, nil, true},
		{"another value", "w1", nil, value.MapOf("a", 2), true},
		{"a first variable", "w2", nil, value.MapOf("a", nil), true},
		{"a port", "w1:2222", nil, nil, true},
		{"a new group", "w1", []string{"db"}, nil, true},
		{"a group that it was only below", "w1", []string{"prod"}, nil, true},
		{"the group all", "w1", []string{"all"}, nil, true},
		{"the implicit localhost", "localhost", nil, nil, true},
	} {
		t.Run(c.about, func(t *testing.T) {
			inv := mustLoad(t, "hosts")
			for _, want := range []bool{c.changed, false} {
				predicted, predictErr := inv.WouldAddHost(c.name, c.groups, c.vars)
				changed, err := inv.AddHost(c.name, c.groups, c.vars)
				equal(t, fault.Join(predictErr, err), nil)
				equal(t, predicted, want)
				equal(t, changed, want)
			}
		})
	}
}

func TestConcurrentChanges(t *testing.T) {
	inv := mustLoad(t, "h[1:50],")
	var running sync.WaitGroup
	for i, h := range inv.Hosts() {
		running.Go(func() {
			inv.Groups()
			inv.GroupNames(h)
			_, err1 := inv.AddToGroup(h, fmt.Sprint("g", i%2), []string{"top"})
			_, err2 := inv.AddHost("new"+h.Name, []string{"new"}, nil)
			_, err3 := inv.Layers(h)
			equal(t, fault.Join(err1, err2, err3), nil)
			equal(t, value.Repr(inv.GroupNames(h)), fmt.Sprintf("['g%d', 'top']", i%2))
		})
	}
	running.Wait()
	for name, want := range map[string]int{"all": 100, "top": 50, "g1": 25, "new": 50, "ungrouped": 0} {
		equal(t, inv.Groups().Field(name).(*value.List).Len(), want)
	}
}

func BenchmarkLoad100000(b *testing.B) {
	for name, form := range map[string][2]string{
		"hosts.ini": {"[g%d]\n", "h%d ansible_host=10.0.%d.1\n"},
		"hosts.yml": {"g%d:\n  hosts:\n", "    h%d: {ansible_host: 10.0.%d.1}\n"},
	} {
		var text strings.Builder
		for i := range 100_000 {
			if i%1000 == 0 {
				fmt.Fprintf(&text, form[0], i)
			}
			fmt.Fprintf(&text, form[1], i, i%256)
		}
		b.Run(name, func(b *testing.B) {
			unpack(b, "-- "+name+" --\n"+text.String())
			for b.Loop() {
				if hosts, _, _ := mustLoad(b, name).Match("all"); len(hosts) != 100_000 {
					b.Fatal(len(hosts))
				}
			}
		})
	}
}

func BenchmarkGroupBy5000(b *testing.B) {
	for b.Loop() {
		inv := mustLoad(b, "h[1:5000],")
		for i, h := range inv.Hosts() {
			if _, err := inv.AddToGroup(h, fmt.Sprint("g", i%7), nil); err != nil {
				b.Fatal(err)
			}
		}
	}
}
