// Package moduledoc writes the reference of modules from their own structs,
// and that of filters, tests and lookups.
package moduledoc

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"gplay/internal/xslices"
	"gplay/modules"
)

// List writes a line for each module.
func List(out io.Writer, all []*modules.Module) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, m := range all {
		fmt.Fprintf(table, "%s\t%s\n", m.Name, m.Summary)
	}
	return table.Flush()
}

// flatten lists fields with those nested in them, under dotted names.
func flatten(prefix string, fields []modules.Field) []modules.Field {
	var flat []modules.Field
	for _, f := range fields {
		switch {
		case f.Name == "_raw_params":
			f.Name = "(free form)"
		case f.Name == "*":
			f.Name = "(any other)"
		case strings.HasPrefix(f.Name, "_"):
			continue
		}
		f.Name = prefix + f.Name
		flat = slices.Concat(flat, []modules.Field{f}, flatten(f.Name+".", f.Fields))
	}
	return flat
}

func traits(f modules.Field) string {
	words := []string{f.Type}
	if f.Required {
		words = append(words, "required")
	}
	if f.Default != "" {
		words = append(words, "default "+f.Default)
	}
	if f.Choices != nil {
		words = append(words, "one of "+strings.Join(f.Choices, ", "))
	}
	if f.Aliases != nil {
		words = append(words, "also "+strings.Join(f.Aliases, ", "))
	}
	return strings.Join(words, "; ")
}

func paragraphs(m *modules.Module) []string {
	about := m.Summary + " Its full name is " + m.FullName()
	if m.Aliases != nil {
		about += ", and it also answers to " + strings.Join(m.Aliases, ", ")
	}
	if about += "."; !m.CheckMode {
		about += " It is skipped in check mode."
	}
	var refused []string
	for name, reason := range m.Unsupported {
		refused = append(refused, fmt.Sprintf("Refuses %s: %s.", name, strings.TrimSuffix(reason, ".")))
	}
	slices.Sort(refused)
	rules := xslices.Map(m.Rules, modules.Rule.String)
	if rules != nil {
		rules = []string{strings.Join(rules, " ")}
	}
	return slices.Concat([]string{about}, rules, m.Notes, refused)
}

type section struct {
	title  string
	fields []modules.Field
}

func sections(m *modules.Module) []section {
	all := []section{{"option", flatten("", m.Options())}, {"returns", flatten("", m.Returns())}}
	return slices.DeleteFunc(all, func(s section) bool { return s.fields == nil })
}

// Text returns a module's page for a terminal.
func Text(m *modules.Module) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n\n%s\n", m.Name, strings.Join(paragraphs(m), "\n\n"))
	for _, s := range sections(m) {
		fmt.Fprintf(&out, "\n%sS\n", strings.ToUpper(strings.TrimSuffix(s.title, "s")))
		for _, f := range s.fields {
			fmt.Fprintf(&out, "  %s (%s)\n      %s\n", f.Name, traits(f), f.Doc)
		}
	}
	return out.String()
}

var (
	markdownProse = strings.NewReplacer("<", `\<`, "*", `\*`, `\`, `\\`)
	markdownCell  = strings.NewReplacer("|", `\|`)
)

// markdownText escapes text outside code spans. Inside one a backslash would show.
func markdownText(text string) string {
	parts := strings.Split(strings.ReplaceAll(text, "\n", " "), "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = markdownProse.Replace(parts[i])
	}
	return strings.Join(parts, "`")
}

// Markdown returns one page with all the modules.
func Markdown(all []*modules.Module) string {
	var out strings.Builder
	out.WriteString("# Modules\n\n`make docs` generates this page from the modules' argument structs, and `gplay doc MODULE` prints one entry. " +
		"Every result also has `changed` and `failed`, and may have `msg`.\n\n")
	links := xslices.Map(all, func(m *modules.Module) string { return fmt.Sprintf("[%s](#%[1]s)", m.Name) })
	out.WriteString(strings.Join(links, ", ") + "\n")
	for _, m := range all {
		fmt.Fprintf(&out, "\n## %s\n", m.Name)
		for _, paragraph := range paragraphs(m) {
			fmt.Fprintf(&out, "\n%s\n", markdownText(paragraph))
		}
		for _, s := range sections(m) {
			fmt.Fprintf(&out, "\n| %s | type | meaning |\n|---|---|---|\n", s.title)
			for _, f := range s.fields {
				kind, meaning := markdownCell.Replace(markdownText(traits(f))), markdownCell.Replace(markdownText(f.Doc))
				fmt.Fprintf(&out, "| `%s` | %s | %s |\n", f.Name, kind, meaning)
			}
		}
	}
	return out.String()
}
