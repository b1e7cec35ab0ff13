package inventory

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"gplay/internal/python/shlex"
	"gplay/internal/suggest"
	"gplay/internal/value"
	"gplay/internal/xslices"
)

var (
	sectionLine = regexp.MustCompile(`^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$`)
	childLine   = regexp.MustCompile(`^([^:\]\s]+)\s*(?:#.*)?$`)
	// trailingComment is no comment in a vars section, as Ansible reads it.
	trailingComment = regexp.MustCompile(`\s[#;](\s|$)`)
)

// iniReader reads one INI file, line by line.
type iniReader struct {
	*loader
	pos     value.Pos
	current *group
	kind    string     // of the current section: hosts, vars, children, or "" for a faulty one
	vars    *value.Map // of the current section
	// awaited holds the uses of groups that no section has declared yet.
	awaited map[string][]groupUse
	order   []string
}

type groupUse struct {
	parent *group // nil for a vars section
	pos    value.Pos
}

func (l *loader) ini(source *value.Source) {
	r := iniReader{loader: l, pos: value.Pos{Source: source, Col: 1}, current: l.ungrouped, kind: "hosts", awaited: map[string][]groupUse{}}
	for line := range strings.Lines(value.UnifyNewlines(source.Text)) {
		r.pos.Line++
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' && line[0] != ';' {
			r.line(line)
		}
	}
	r.endSection()
	for _, name := range r.order {
		if uses := r.awaited[name]; uses != nil && len(l.faults) < maxFaults {
			l.failf(uses[0].pos, "group %q is not defined: no section is called [%[1]s] or [%[1]s:children]%s", name, r.hint(name))
		}
	}
}

func (r *iniReader) hint(name string) string {
	known := xslices.Filter(namesOfGroups(r.groups), func(name string) bool { return r.awaited[name] == nil })
	return suggest.Hint(name, known)
}

func (r *iniReader) line(line string) {
	if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
		r.failf(r.pos, "the line is not UTF-8 text")
		return
	}
	if line[0] == '[' {
		if match := sectionLine.FindStringSubmatch(line); match != nil {
			r.startSection(match[1], match[2])
			return
		}
		if strings.HasSuffix(line, "]") {
			r.endSection()
			r.failf(r.pos, "a section must be [GROUP], [GROUP:vars] or [GROUP:children], with no spaces")
			return
		}
	}
	switch r.kind {
	case "hosts":
		r.hostLine(line)
	case "vars":
		r.varLine(line)
	case "children":
		r.childLine(line)
	}
}

func (r *iniReader) endSection() {
	r.fail(r.pos, r.setGroupVars(r.current, r.vars))
	r.kind, r.vars = "", nil
}

func (r *iniReader) startSection(name, kind string) {
	r.endSection()
	switch kind {
	case "vars":
		if !r.hasGroup(name) {
			r.await(name, nil)
		}
		r.current, r.kind, r.vars = r.group(name), kind, value.NewMap(0)
	case "", "hosts", "children":
		r.current, r.kind = r.group(name), cmp.Or(kind, "hosts")
		for _, use := range r.awaited[name] {
			if use.parent != nil {
				_, err := r.nest(use.parent, r.current)
				r.fail(use.pos, err)
			}
		}
		delete(r.awaited, name)
	default:
		r.failf(r.pos, "a section's kind must be vars or children, not %q%s", kind, suggest.Hint(kind, groupSections))
	}
}

func (r *iniReader) await(name string, parent *group) {
	if r.awaited[name] == nil {
		r.order = append(r.order, name)
	}
	r.awaited[name] = append(r.awaited[name], groupUse{parent, r.pos})
}

func (r *iniReader) childLine(line string) {
	match := childLine.FindStringSubmatch(line)
	switch {
	case match == nil:
		r.failf(r.pos, "a line of [%s:children] must be the name of one group", r.current.name)
	case !r.hasGroup(match[1]):
		r.await(match[1], r.current)
	default:
		_, err := r.nest(r.current, r.group(match[1]))
		r.fail(r.pos, err)
	}
}

func (r *iniReader) varLine(line string) {
	name, text, ok := strings.Cut(line, "=")
	name = strings.TrimSpace(name)
	if !ok || name == "" {
		r.failf(r.pos, "a line of [%s:vars] must be NAME=VALUE", r.current.name)
		return
	}
	text = strings.TrimSpace(text)
	v := iniValue(text, r.pos)
	if kept, _ := value.AsText(v); kept == text && trailingComment.MatchString(text) {
		r.options.warnf(r.pos, "what looks like a comment is part of the value of %s; move it to a line of its own, or quote the value", name)
	}
	r.vars.SetAt(name, v, r.pos)
}

func (r *iniReader) hostLine(line string) {
	words, err := splitWords(line)
	if err != nil {
		r.fail(r.pos, err)
		return
	}
	if words[0] == "---" || strings.HasSuffix(words[0], ":") {
		r.failf(r.pos, "a host's name cannot be %q; if the file is YAML, its name must end in .yml or .yaml", words[0])
		return
	}
	var vars *value.Map
	for i, word := range words[1:] {
		name, text, ok := strings.Cut(word, "=")
		if !ok || name == "" {
			r.failf(r.pos, "word %d of this host's line is not NAME=VALUE; a value with spaces needs quotes", i+2)
			return
		}
		if vars == nil {
			vars = value.NewMap(len(words) - 1)
		}
		vars.SetAt(name, iniValue(text, r.pos), r.pos)
	}
	r.addHosts(words[0], r.current, vars, r.pos)
}

// splitWords splits a host's line.
func splitWords(line string) ([]string, error) {
	if !strings.ContainsAny(line, `'"\#`) {
		return strings.FieldsFunc(line, func(char rune) bool { return char == ' ' || char == '\t' }), nil
	}
	words, err := shlex.SplitToComment(line)
	switch {
	case errors.Is(err, shlex.ErrBackslash):
		return nil, errors.New("the line ends in a backslash; a host's line cannot be continued")
	case err != nil:
		return nil, errors.New("a quote is not closed")
	}
	return words, nil
}
