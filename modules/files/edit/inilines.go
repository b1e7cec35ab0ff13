package edit

import (
	"regexp"
	"slices"
	"strings"

	"gplay/internal/xslices"
	"gplay/modules/internal/kit"
)

// The messages of ini_file.
const (
	unchanged     = "OK"
	optionChanged = "option changed"
	optionAdded   = "option added"
)

// iniLine is a line that sets an option, or would if it were no comment.
type iniLine struct {
	inactive, bare bool
	value          string
}

// optionReader returns a function that recognises the lines of an option.
func optionReader(option string) func(line string) (iniLine, bool) {
	pattern := regexp.MustCompile(`(?s)^[ \t]*([#;]?)[ \t]*` + regexp.QuoteMeta(strings.ToValidUTF8(option, "\uFFFD")) + `[ \t]*(?:(=)[ \t]*(.*?))?\n$`)
	return func(line string) (iniLine, bool) {
		parts := pattern.FindStringSubmatch(line)
		if parts == nil {
			return iniLine{}, false
		}
		return iniLine{inactive: parts[1] != "", bare: parts[2] == "", value: parts[3]}, true
	}
}

// apply returns the new text and what was done. The text is empty, and the
// message is unchanged, if the file is to stay as it is.
func (a *iniArgs) apply(text string) (after, message string) {
	lines := a.joinContinued(splitLines(terminated(text)))
	start, end := a.findSection(lines)
	var section []string
	message = unchanged
	switch {
	case start < 0 && a.State == "present":
		start, end = len(lines), len(lines)
		section, message = a.newSection()
	case start < 0:
		start, end = 0, 0
	case a.State == "absent" && a.Option == "":
		if start < end {
			message = "section removed"
		}
	case a.Option == "":
		section = lines[start:end]
	case a.State == "absent":
		section = a.removeOption(slices.Clone(lines[start:end]))
		if len(section) < end-start {
			message = optionChanged
		}
	default:
		section, message = a.setOption(slices.Clone(lines[start:end]))
	}
	if message == unchanged && (text == "" || terminated(text) == text) {
		return "", message
	}
	return strings.Join(slices.Concat(lines[:start], section, lines[end:]), ""), message
}

// joinContinued makes one entry of the lines of a value that has several.
func (a *iniArgs) joinContinued(lines []string) []string {
	for _, value := range a.Values {
		written := passageOf(strings.TrimSuffix(a.render(a.Option, value)[0], "\n"))
		for at := 0; len(written) > 1 && at < len(lines); at++ {
			if written.isAt(lines, at) {
				lines = slices.Replace(lines, at, at+len(written), strings.Join(written, ""))
			}
		}
	}
	return lines
}

// findSection returns the section's lines, with its header. start is -1 if
// there is no such section.
func (a *iniArgs) findSection(lines []string) (start, end int) {
	endOf := func(from int) int {
		length := slices.IndexFunc(lines[from:], func(line string) bool { return strings.HasPrefix(line, "[") })
		if length < 0 {
			return len(lines)
		}
		return from + length
	}
	if a.Section == "" {
		return 0, endOf(0)
	}
	for i, line := range lines {
		inner, isHeader := strings.CutPrefix(line, "[")
		rest, named := strings.CutPrefix(strings.TrimSpace(inner), strings.TrimSpace(a.Section))
		if isHeader && named && strings.HasPrefix(strings.TrimSpace(rest), "]") && a.hasSettings(lines[i:endOf(i+1)]) {
			return i, endOf(i + 1)
		}
	}
	return -1, -1
}

func (a *iniArgs) hasSettings(section []string) bool {
	for _, setting := range a.SectionHas {
		read := optionReader(setting.Option)
		if !slices.ContainsFunc(section, func(line string) bool {
			found, ok := read(line)
			return ok && (setting.Values == nil || slices.Contains(setting.Values, found.value))
		}) {
			return false
		}
	}
	return true
}

// render returns the lines that give an option its values.
func (a *iniArgs) render(option string, values ...string) []string {
	if len(values) == 0 {
		return []string{option + "\n"}
	}
	space := kit.Pick(!a.NoExtraSpaces, " ", "")
	return kit.Map(values, func(value string) string { return option + space + "=" + space + value + "\n" })
}

func (a *iniArgs) newSection() (lines []string, message string) {
	lines = []string{"[" + a.Section + "]\n"}
	values := a.Values
	for _, setting := range a.SectionHas {
		switch {
		case setting.Option != a.Option && (setting.Values != nil || a.AllowNoValue):
			lines = append(lines, a.render(setting.Option, setting.Values...)...)
		case setting.Option == a.Option && !a.Exclusive:
			values = xslices.Unique(slices.Concat(values, setting.Values))
		}
	}
	if a.Option == "" {
		return lines, "only section added"
	}
	return append(lines, a.render(a.Option, values...)...), "section and option added"
}

func (a *iniArgs) removeOption(section []string) []string {
	read := optionReader(a.Option)
	return slices.DeleteFunc(section, func(line string) bool {
		found, ok := read(line)
		return ok && !found.inactive && (a.Exclusive || slices.Contains(a.Values, found.value))
	})
}

// optionEdit is the work of setting one option in a section.
type optionEdit struct {
	*iniArgs
	section []string
	// own holds the option's lines, by index.
	own     map[int]iniLine
	message string
}

func (a *iniArgs) setOption(section []string) (lines []string, message string) {
	edit := optionEdit{iniArgs: a, section: section, own: map[int]iniLine{}, message: unchanged}
	read := optionReader(a.Option)
	var spare []int
	missing, placedBare := slices.Clone(a.Values), false
	for i, line := range section {
		found, ok := read(line)
		if !ok || (found.inactive && !a.ModifyInactive) {
			continue
		}
		edit.own[i] = found
		switch at := slices.Index(missing, found.value); {
		case at >= 0:
			edit.rewrite(i, found.value)
			missing = slices.Delete(missing, at, at+1)
		case a.Values == nil && !placedBare:
			edit.rewrite(i)
			placedBare = true
		default:
			spare = append(spare, i)
		}
	}
	if a.Exclusive && !a.AllowNoValue {
		missing = edit.reuse(spare, missing)
	}
	if len(missing) > 0 || (a.Values == nil && !placedBare) {
		edit.add(a.render(a.Option, missing...))
	}
	return slices.DeleteFunc(edit.section, func(line string) bool { return line == "" }), edit.message
}

// rewrite gives one of the option's lines a value, or none.
func (e *optionEdit) rewrite(i int, value ...string) {
	line, old := e.render(e.Option, value...)[0], e.own[i]
	if line == e.section[i] || (e.IgnoreSpaces && !old.inactive && old.value == strings.Join(value, "")) {
		return
	}
	e.section[i], e.message = line, optionChanged
}

// reuse puts missing values on the option's spare lines, empties the lines that
// are left over, and returns the values that are.
func (e *optionEdit) reuse(spare []int, missing []string) []string {
	for _, i := range spare {
		if len(missing) == 0 {
			e.section[i], e.message = "", optionChanged
			continue
		}
		e.rewrite(i, missing[0])
		missing = missing[1:]
	}
	return missing
}

// add inserts lines before the blank lines and comments that end the section.
func (e *optionEdit) add(lines []string) {
	at := len(e.section)
	for ; at > 0; at-- {
		if text := strings.TrimLeft(e.section[at-1], " \t"); text != "" && !strings.ContainsAny(text[:1], "#;\n") {
			break
		}
	}
	e.section, e.message = slices.Insert(e.section, at, lines...), optionAdded
}
