package roles

import (
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

func read(t *testing.T, name string) []byte {
	t.Helper()
	text, err := fs.ReadFile(FS, name)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestDefaultsSpecsAndReadmesAgree(t *testing.T) {
	names, err := fs.Glob(FS, "kube_*")
	if err != nil || len(names) == 0 {
		t.Fatalf("found %v, %v", names, err)
	}
	for _, role := range names {
		var defaults map[string]any
		var meta struct {
			Specs map[string]struct {
				Options map[string]struct{ Default any }
			} `yaml:"argument_specs"`
		}
		for name, into := range map[string]any{"defaults/main.yml": &defaults, "meta/argument_specs.yml": &meta} {
			if err := yaml.Unmarshal(read(t, role+"/"+name), into); err != nil {
				t.Fatal(err)
			}
		}
		options, readme := meta.Specs["main"].Options, string(read(t, role+"/README.md"))
		if a, b := slices.Sorted(maps.Keys(defaults)), slices.Sorted(maps.Keys(options)); !slices.Equal(a, b) {
			t.Errorf("%s has defaults for %v and a spec for %v", role, a, b)
		}
		for name, option := range options {
			if !strings.HasPrefix(name, strings.TrimSuffix(role, "defaults")) || !strings.Contains(readme, "`"+name+"`") {
				t.Errorf("%s: %s lacks the role's prefix, or a row in the README", role, name)
			}
			if option.Default != nil && !reflect.DeepEqual(option.Default, defaults[name]) {
				t.Errorf("%s: %s has two defaults", role, name)
			}
		}
	}
}

func TestFactsListEveryVariable(t *testing.T) {
	settings, internals := map[string]any{}, map[string]any{}
	load := func(pattern string, use func(any)) {
		names, _ := fs.Glob(FS, pattern)
		for _, name := range names {
			var content any
			if err := yaml.Unmarshal(read(t, name), &content); err != nil {
				t.Fatal(err)
			}
			use(content)
		}
	}
	load("*/defaults/*", func(vars any) { maps.Copy(settings, vars.(map[string]any)) })
	load("*/vars/*", func(vars any) { maps.Copy(internals, vars.(map[string]any)) })
	load("*/tasks/*", func(tasks any) { addVariables(internals, tasks) })
	load("playbooks/*", func(plays any) { addVariables(internals, plays) })
	lists := map[string]map[string]any{"kube_facts_settings": settings, "kube_facts_internals": maps.Clone(internals)}
	maps.DeleteFunc(lists["kube_facts_internals"], func(name string, _ any) bool {
		_, isSetting := settings[name]
		return isSetting || !strings.HasPrefix(name, "kube_")
	})
	for list, names := range lists {
		if want := strings.Join(slices.Sorted(maps.Keys(names)), " "); internals[list] != want {
			t.Errorf("%s should be: %s", list, want)
		}
	}
}

// addVariables adds the names that plays or tasks define.
func addVariables(names map[string]any, tasks any) {
	switch tasks := tasks.(type) {
	case []any:
		for _, task := range tasks {
			addVariables(names, task)
		}
	case map[string]any:
		for key, item := range tasks {
			switch key {
			case "vars", "set_fact":
				maps.Copy(names, item.(map[string]any))
			case "register", "loop_var":
				names[item.(string)] = nil
			default:
				addVariables(names, item)
			}
		}
	}
}

// The end-to-end tests prove the default version, so the starter must not have another.
func TestStarterHasTheDefaultVersion(t *testing.T) {
	text, err := os.ReadFile("../examples/kubeadm/hosts.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var starter map[string]struct{ Vars map[string]string }
	if err := yaml.Unmarshal(text, &starter); err != nil {
		t.Fatal(err)
	}
	version := starter["all"].Vars["kube_version"]
	if !strings.Contains(string(read(t, "kube_defaults/vars/main.yml")), "or '"+version+"')") {
		t.Errorf("the starter has kube_version %q, and kube_release another default", version)
	}
}
