package moduledoc

import (
	"fmt"
	"strings"

	"gplay/internal/value"
	"gplay/internal/xslices"
	"gplay/internal/yaml"
	"gplay/modules"
)

// Data returns a module's page in the shape that "ansible-doc --json" prints.
func Data(m *modules.Module) *value.Map {
	support := "none"
	if m.CheckMode {
		support = "full"
	}
	doc := value.MapOf(
		"module", m.Name, "plugin_name", m.FullName(), "collection", strings.TrimSuffix(m.FullName(), "."+m.Name),
		"short_description", m.Summary, "description", value.ListOf(paragraphs(m)), "options", fieldData(m.Options(), "suboptions"),
		"attributes", value.MapOf("check_mode", value.MapOf("support", support)),
	)
	return value.MapOf("doc", doc, "examples", nil, "metadata", nil, "return", fieldData(m.Returns(), "contains"))
}

func fieldData(fields []modules.Field, nestedKey string) *value.Map {
	data := value.NewMap(len(fields))
	for _, f := range named(fields) {
		entry := value.MapOf("description", value.NewList(f.Doc), "type", f.Type)
		if f.Required {
			entry.Set("required", true)
		}
		if f.Default != "" {
			entry.Set("default", f.Default)
			if f.Type != "str" && f.Type != "path" {
				entry.Set("default", yaml.ResolveScalar(f.Default))
			}
		}
		for key, items := range map[string][]string{"choices": f.Choices, "aliases": f.Aliases} {
			if items != nil {
				entry.Set(key, value.ListOf(items))
			}
		}
		if f.Fields != nil {
			entry.Set(nestedKey, fieldData(f.Fields, nestedKey))
		}
		data.Set(f.Name, entry)
	}
	return data
}

// named returns the fields that a task can give by name.
func named(fields []modules.Field) []modules.Field {
	return xslices.Filter(fields, func(f modules.Field) bool { return f.Name != "*" && !strings.HasPrefix(f.Name, "_") })
}

// Snippet returns a task that calls the module by name, with each option left empty.
func Snippet(m *modules.Module, name string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "- name: %q\n  %s:\n", m.Summary, name)
	for _, f := range named(m.Options()) {
		if f.Required {
			f.Doc = "(required) " + f.Doc
		}
		fmt.Fprintf(&out, "      %-22s # %s\n", f.Name+":", strings.ReplaceAll(f.Doc, "\n", " "))
	}
	return out.String()
}
