package facts

import (
	"errors"
	"fmt"
	"strings"

	"gplay/internal/python/pyini"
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

func parseINI(text string) (*value.Map, error) {
	file, err := pyini.Dialect{}.Parse(text)
	if bad, ok := errors.AsType[*pyini.LineError](err); ok {
		err = fmt.Errorf("it is not JSON, and line %d is not INI: %w", bad.Line, bad.Err)
	}
	if err != nil {
		return nil, err
	}
	sections := value.NewMap(len(file.Names))
	for _, name := range file.Names {
		sections.Set(name, file.Section(name))
	}
	return sections, nil
}
