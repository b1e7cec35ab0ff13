package roles

import (
	"io/fs"
	"maps"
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
