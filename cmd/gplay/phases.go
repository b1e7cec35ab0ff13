package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"gplay/engine"
)

var phaseFormats = map[string]func(io.Writer, []engine.Phase) error{
	"text": phasesAsText, "json": phasesAsJSON, "mermaid": phasesAsMermaid,
}

func newPhasesCommand() *cobra.Command {
	var flags engineFlags
	var format string
	command := &cobra.Command{
		Use:   "phases PLAYBOOK",
		Short: "List a playbook's phases in order, with what each needs",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, playbooks []string) error {
			write := phaseFormats[format]
			if write == nil {
				return exit{exitUsage, fmt.Errorf("--format must be text, json or mermaid, not %q", format)}
			}
			options, err := flags.resolve(command, playbooks)
			if err != nil {
				return err
			}
			options.NoDeps = true
			outline, err := engine.List(command.Context(), options, false)
			if err != nil {
				return err
			}
			return write(command.OutOrStdout(), outline.Phases)
		},
	}
	flags.addSources(command.Flags())
	command.Flags().StringVar(&format, "format", "text", "text, json or mermaid")
	return command
}

func phasesAsText(out io.Writer, phases []engine.Phase) error {
	if len(phases) == 0 {
		_, err := fmt.Fprintln(out, "The playbook declares no phases.")
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "PHASE\tTASKS\tNEEDS\tDESCRIPTION")
	for _, p := range phases {
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\n", p.Name, p.Tasks, cmp.Or(strings.Join(p.Needs, ", "), "-"), strings.Join(strings.Fields(p.Description), " "))
	}
	return table.Flush()
}

func phasesAsJSON(out io.Writer, phases []engine.Phase) error {
	type entry struct {
		Name        string   `json:"name"`
		Description string   `json:"description"`
		Needs       []string `json:"needs"`
		Tasks       int      `json:"tasks"`
	}
	entries := make([]entry, len(phases))
	for i, p := range phases {
		entries[i] = entry{p.Name, p.Description, append([]string{}, p.Needs...), p.Tasks}
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(entries)
}

// mermaidText keeps a name from being read as Mermaid's syntax or as HTML.
var mermaidText = strings.NewReplacer("#", "#35;", `"`, "#quot;", "<", "#lt;", ">", "#gt;", "&", "#amp;", "`", "#96;", "\n", " ")

func phasesAsMermaid(out io.Writer, phases []engine.Phase) error {
	lines := []string{"flowchart TD"}
	for i, p := range phases {
		lines = append(lines, fmt.Sprintf(`  p%d["%s"]`, i, mermaidText.Replace(p.Name)))
	}
	for i, p := range phases {
		for _, need := range p.Needs {
			from := slices.IndexFunc(phases, func(other engine.Phase) bool { return other.Name == need })
			lines = append(lines, fmt.Sprintf("  p%d --> p%d", from, i))
		}
	}
	_, err := fmt.Fprintln(out, strings.Join(lines, "\n"))
	return err
}

// completePhases offers the phases of the playbooks typed so far.
func (f *engineFlags) completePhases(command *cobra.Command, playbooks []string, typed string) ([]string, cobra.ShellCompDirective) {
	outline, err := engine.List(command.Context(), engine.Options{Playbooks: playbooks, ExtraVars: f.options.ExtraVars, NoDeps: true}, false)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	before := typed[:strings.LastIndexByte(typed, ',')+1]
	var offers []string
	for _, p := range outline.Phases {
		if strings.HasPrefix(before+p.Name, typed) {
			offers = append(offers, cobra.CompletionWithDesc(before+p.Name, p.Description))
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
