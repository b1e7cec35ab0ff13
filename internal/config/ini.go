package config

import (
	"os"
	"regexp"
	"strings"

	"gplay/internal/fault"
	"gplay/internal/value"
)

const maxFileSize = 1 << 20

// iniFile holds the entries of ansible.cfg by section and key, as Python's
// configparser reads them.
type iniFile map[string]map[string]*entry

type entry struct {
	text   string
	pos    value.Pos
	indent int
}

func (f iniFile) get(section, key string) *entry {
	if entries, ok := f[section]; !ok || entries[key] != nil {
		return entries[key]
	}
	return f["DEFAULT"][key]
}

func readINI(path string) (iniFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	source := &value.Source{Name: path}
	data, err := value.ReadAtMost(file, maxFileSize, value.Errorf(value.Pos{Source: source}, "the file is larger than the limit of 1 MiB"))
	if err != nil {
		return nil, err
	}
	source.Text = value.UnifyNewlines(strings.TrimPrefix(string(data), "\ufeff"))
	if strings.ContainsRune(source.Text, 0) {
		return nil, value.Errorf(value.Pos{Source: source}, "the file is not UTF-8 text")
	}
	return parseINI(source)
}

var (
	comment       = regexp.MustCompile(`^\s*#.*|(^|\s);.*`)
	sectionHeader = regexp.MustCompile(`^\[(.+)\]`)
)

type iniParser struct {
	file    iniFile
	section map[string]*entry
	last    *entry
}

func parseINI(source *value.Source) (iniFile, error) {
	p := iniParser{file: iniFile{}}
	var faults []error
	for i, line := range strings.Split(source.Text, "\n") {
		faults = append(faults, p.line(comment.ReplaceAllString(line, ""), value.Pos{Source: source, Line: int32(i + 1), Col: 1}))
	}
	return p.file, fault.Join(faults...)
}

func (p *iniParser) line(line string, pos value.Pos) error {
	indent := len(line) - len(strings.TrimLeft(line, " \t"))
	line = strings.TrimSpace(line)
	if line == "" {
		return nil
	}
	if p.last != nil && indent > p.last.indent {
		p.last.text += "\n" + line
		return nil
	}
	p.last = nil
	if header := sectionHeader.FindStringSubmatch(line); header != nil {
		name := header[1]
		p.section = p.file[name]
		if p.section != nil {
			return value.Errorf(pos, "the section [%s] is repeated", name)
		}
		p.section = map[string]*entry{}
		p.file[name] = p.section
		return nil
	}
	split := strings.IndexAny(line, "=:")
	if split < 1 {
		return value.Errorf(pos, "expected [SECTION] or KEY = VALUE")
	}
	key := strings.ToLower(strings.TrimSpace(line[:split]))
	switch {
	case p.section == nil:
		return value.Errorf(pos, "%s stands before any section; most settings go under [defaults]", key)
	case p.section[key] != nil:
		return value.Errorf(pos, "%s is already set on line %d", key, p.section[key].pos.Line)
	}
	p.last = &entry{strings.TrimSpace(line[split+1:]), pos, indent}
	p.section[key] = p.last
	return nil
}
