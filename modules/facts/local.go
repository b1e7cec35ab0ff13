package facts

import (
	"fmt"
	"strings"

	"gplay/internal/value"
)

// localFacts gives a fact that cannot be read the error as its value, and warns.
func localFacts(h *report, f *factSet) {
	local := value.NewMap(0)
	for _, section := range glob(h.sections, "fact *") {
		file := strings.TrimPrefix(section, "fact ")
		fact, err := parseLocalFact(h.sections[section], h.sections["code "+file])
		if err != nil {
			fact = fmt.Sprintf("error loading the local fact %s: %v", file, err)
			f.warnings = append(f.warnings, value.Str(fact))
		}
		local.Set(strings.TrimSuffix(file, ".fact"), fact)
	}
	f.all.Set("ansible_local", local)
}

func parseLocalFact(text, exitCode string) (any, error) {
	if exitCode != "0" {
		return nil, fmt.Errorf("running or reading it failed with exit code %s", exitCode)
	}
	text = strings.TrimPrefix(text, "\ufeff")
	if fact, err := value.ParseJSON([]byte(text)); err == nil {
		return fact, nil
	}
	return parseINI(text)
}

// parseINI reads sections of names in lower case and texts. A deeper line
// continues a text, and the section DEFAULT fills the gaps of the others.
func parseINI(text string) (*value.Map, error) {
	sections := value.NewMap(4)
	var section *value.Map
	name, depth := "", 0
	for i, raw := range strings.Split(text, "\n") {
		line := strings.TrimSpace(raw)
		indent, split := strings.Index(raw, line), strings.IndexAny(line, "=:")
		switch {
		case line == "" || line[0] == '#' || line[0] == ';':
		case name != "" && indent > depth:
			section.Set(name, value.Str(section.Field(name))+"\n"+line)
		case line[0] == '[' && strings.LastIndex(line, "]") > 1:
			section, name = value.NewMap(4), ""
			title := line[1:strings.LastIndex(line, "]")]
			if sections.Has(title) {
				return nil, fmt.Errorf("line %d repeats the section %s", i+1, title)
			}
			sections.Set(title, section)
		case section != nil && split > 0:
			name, depth = strings.ToLower(strings.TrimSpace(line[:split])), indent
			section.Set(name, strings.TrimSpace(line[split+1:]))
		default:
			return nil, fmt.Errorf("it is not JSON, and line %d is not INI", i+1)
		}
	}
	if defaults, ok := sections.Field("DEFAULT").(*value.Map); ok {
		sections.Delete("DEFAULT")
		for _, title := range sections.Keys() {
			own, _ := sections.Field(value.Str(title)).(*value.Map)
			sections.Set(title, value.Merge(defaults, own))
		}
	}
	return sections, nil
}
