// Package pyini reads INI text as Python's configparser does, without filling
// in references.
package pyini

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"gplay/internal/python/pystr"
	"gplay/internal/value"
	"gplay/internal/xslices"
)

// Default is the section whose entries all others inherit.
const Default = "DEFAULT"

// Dialect holds the parser's options.
type Dialect struct {
	// Delimiters end a key. Nil means = and :.
	Delimiters []string
	// BareKeys allows a key without a delimiter, whose value is None.
	BareKeys      bool
	CaseSensitive bool
	// First, if set, names a section that is open when the text starts.
	First string
}

// Key returns a key as it is stored.
func (d Dialect) Key(name string) string {
	if d.CaseSensitive {
		return name
	}
	return strings.ToLower(name)
}

// File is parsed text.
type File struct {
	// Names lists the sections in order, without Default.
	Names    []string
	Defaults *value.Map
	sections map[string]*value.Map
}

// Section returns a section's entries over the defaults, or nil if there is no
// such section.
func (f *File) Section(name string) *value.Map {
	if f.sections[name] == nil {
		return nil
	}
	entries := f.Defaults.Clone()
	entries.Update(f.sections[name])
	return entries
}

// LineError is a fault in the text.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

// Parse reads text. A fault in it is a *LineError.
func (d Dialect) Parse(text string) (*File, error) {
	delimiter, err := d.delimiter()
	if err != nil {
		return nil, err
	}
	p := parser{Dialect: d, delimiter: delimiter}
	p.Defaults = value.NewMap(0)
	p.sections = map[string]*value.Map{Default: p.Defaults}
	if d.First != "" {
		if err := p.header(d.First); err != nil {
			return nil, err
		}
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		if err := p.line(line); err != nil {
			return nil, &LineError{Line: number, Err: err}
		}
	}
	p.endValue()
	return &p.File, nil
}

// delimiter takes in the spaces before one, so that "a = 1" is cut at the =
// even where a space is a delimiter too.
func (d Dialect) delimiter() (*regexp.Regexp, error) {
	if d.Delimiters == nil {
		d.Delimiters = []string{"=", ":"}
	}
	choices := xslices.Map(d.Delimiters, regexp.QuoteMeta)
	return regexp.Compile(`\s*(?:` + strings.Join(choices, "|") + `)`)
}

type parser struct {
	Dialect
	File
	delimiter *regexp.Regexp
	current   *value.Map
	last      string   // the key that deeper lines continue
	lines     []string // its value so far; nil for a bare key
	indent    int
}

func (p *parser) line(line string) error {
	text := pystr.Strip(line)
	indent := len(line) - len(strings.TrimLeftFunc(line, pystr.IsSpace))
	switch {
	case strings.HasPrefix(text, "#") || strings.HasPrefix(text, ";") || (text == "" && p.lines == nil):
		return nil
	case text != "" && (p.last == "" || indent <= p.indent):
		p.endValue()
		p.indent = indent
		if end := strings.LastIndexByte(text, ']'); text[0] == '[' && end > 1 {
			return p.header(text[1:end])
		}
		return p.entry(text)
	case p.lines == nil:
		return errors.New("an indented line follows a key without a value")
	}
	p.lines = append(p.lines, text)
	return nil
}

func (p *parser) endValue() {
	if p.lines != nil {
		p.current.Set(p.last, strings.TrimRight(strings.Join(p.lines, "\n"), "\n"))
	}
	p.last, p.lines = "", nil
}

func (p *parser) header(name string) error {
	if p.sections[name] == nil {
		p.sections[name], p.Names = value.NewMap(0), append(p.Names, name)
	} else if name != Default {
		return fmt.Errorf("the section '%s' is repeated", name)
	}
	p.current = p.sections[name]
	return nil
}

func (p *parser) entry(text string) error {
	if at := p.delimiter.FindStringIndex(text); at != nil {
		text, p.lines = pystr.Strip(text[:at[0]]), []string{pystr.Strip(text[at[1]:])}
	}
	p.last = p.Key(text)
	switch {
	case p.current == nil:
		return errors.New("a key comes before the first [section]")
	case text == "" || (p.lines == nil && !p.BareKeys):
		return errors.New("expected key = value")
	case p.current.Has(p.last):
		return fmt.Errorf("the key '%s' is repeated", p.last)
	}
	p.current.Set(p.last, nil)
	return nil
}
