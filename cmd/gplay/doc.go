package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"gplay/engine"
	"gplay/internal/cli/moduledoc"
	"gplay/internal/suggest"
	"gplay/internal/xslices"
	"gplay/modules"
	"gplay/modules/kube"
)

// shippedModules returns the engine's modules and those of the shipped roles.
func shippedModules() []*modules.Module {
	all := slices.Concat(engine.Modules(), kube.Modules())
	slices.SortFunc(all, func(a, b *modules.Module) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

func newDocCommand() *cobra.Command {
	var markdown bool
	var kind string
	command := &cobra.Command{
		Use:   "doc [NAME]",
		Short: "List the modules, filters, tests or lookups, or describe one",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			out := command.OutOrStdout()
			switch {
			case !slices.Contains([]string{"", "module", "filter", "test", "lookup"}, kind):
				return exit{exitUsage, fmt.Errorf("--type must be module, filter, test or lookup, not %q", kind)}
			case markdown && kind != "" && kind != "module":
				return exit{exitUsage, errors.New("--markdown is for modules only")}
			case len(args) == 1:
				return describe(out, kind, args[0], markdown)
			case markdown:
				_, err := io.WriteString(out, moduledoc.Markdown(shippedModules()))
				return err
			case kind == "" || kind == "module":
				return moduledoc.List(out, shippedModules())
			}
			return moduledoc.ListPlugins(out, slices.DeleteFunc(engine.Plugins(), func(p engine.Plugin) bool { return p.Kind != kind }))
		},
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return moduleNames(), cobra.ShellCompDirectiveNoFileComp
		},
	}
	command.Flags().BoolVar(&markdown, "markdown", false, "write the whole reference of modules as Markdown")
	command.Flags().StringVarP(&kind, "type", "t", "", "module, filter, test or lookup")
	return command
}

// describe writes the page of each thing with that name, of one kind or of any.
func describe(out io.Writer, kind, name string, markdown bool) error {
	var pages, known []string
	short := strings.TrimPrefix(name, "ansible.builtin.")
	if kind == "" || kind == "module" {
		pages, known = modulePages(name, markdown), moduleNames()
	}
	for _, plugin := range engine.Plugins() {
		if markdown || (kind != "" && kind != plugin.Kind) {
			continue
		}
		known = append(known, plugin.Names...)
		if slices.ContainsFunc(plugin.Names, func(own string) bool { return own == short || strings.HasSuffix(own, "."+name) }) {
			pages = append(pages, moduledoc.PluginText(plugin))
		}
	}
	if pages == nil {
		return fmt.Errorf("gplay ships no %s named %q%s", cmp.Or(kind, "module, filter, test or lookup"), name, suggest.Hint(name, known))
	}
	_, err := io.WriteString(out, strings.Join(pages, "\n"))
	return err
}

// shippedModule returns nil if no module has that name.
func shippedModule(name string) *modules.Module {
	for _, m := range shippedModules() {
		if m.Name == name || m.FullName() == name || slices.Contains(m.Aliases, name) {
			return m
		}
	}
	return nil
}

func modulePages(name string, markdown bool) []string {
	switch found := shippedModule(name); {
	case found != nil && markdown:
		return []string{moduledoc.Markdown([]*modules.Module{found})}
	case found != nil:
		return []string{moduledoc.Text(found)}
	case slices.Contains(engine.LanguageActions(), strings.TrimPrefix(name, "ansible.builtin.")):
		return []string{name + " is part of the playbook language, and works as in ansible-core 2.20.\n"}
	}
	return nil
}

func moduleNames() []string {
	return xslices.Map(shippedModules(), func(m *modules.Module) string { return m.Name })
}

func newManCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "man FOLDER",
		Short: "Write the man pages into a folder",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			command.Root().DisableAutoGenTag = true
			return doc.GenManTree(command.Root(), &doc.GenManHeader{Section: "1", Source: "gplay " + version()}, args[0])
		},
	}
}
