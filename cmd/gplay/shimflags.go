package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gplay/internal/xslices"
)

// ansibleFlags are the long flags of Ansible's commands. Only these can be
// abbreviated, so that no flag of gplay's own makes an abbreviation ambiguous.
var ansibleFlags = strings.Fields(`
	api-key args ask-become-pass ask-pass ask-vault-pass ask-vault-password background become become-method become-pass-file
	become-password-file become-user changed-only check clear-response-cache collections-path config conn-pass-file connection
	connection-password-file diff disable-gpg-verify encrypt-vault-id entry-point export extra-vars flush-cache force
	force-handlers force-with-deps forks graph help host ignore-certs ignore-errors init-path inventory inventory-file json
	keep-scm-meta key-file keyring limit list list-hosts list-tags list-tasks list_files metadata-dump module-name module-path
	name new-vault-id new-vault-password-file no-cache no-deps offline one-line only-changed output playbook-dir poll pre
	private-key prompt requirements-file role-file roles-path scp-extra-args server sftp-extra-args show-input signature
	skip-tags skip-tty-check snippet ssh-common-args ssh-extra-args start-at-task stdin-name step syntax-check tags
	task-timeout timeout token toml tree type upgrade user vars vault-id vault-pass-file vault-password-file verbose version yaml`)

// parseAsAnsible gives command and those below it -v, abbreviations, and Ansible's exit code for wrong arguments.
func parseAsAnsible(command *cobra.Command) {
	flags := command.Flags()
	if flags.Lookup("verbose") == nil {
		flags.CountP("verbose", "v", "accepted; there is no more to show")
	}
	command.InitDefaultHelpFlag()
	allowAbbreviations(command)
	if check := command.Args; check != nil {
		command.Args = func(command *cobra.Command, args []string) error {
			if err := check(command, args); err != nil {
				return usageError(command, err)
			}
			return nil
		}
	}
	if command.HasSubCommands() {
		command.RunE = func(command *cobra.Command, _ []string) error {
			return usageError(command, errors.New("name an action"))
		}
	}
	for _, below := range command.Commands() {
		parseAsAnsible(below)
	}
}

// allowAbbreviations lets the start of a long flag stand for it, if it starts no other.
func allowAbbreviations(command *cobra.Command) {
	flags := command.Flags()
	meanings, defined := map[string]string{}, map[string]bool{}
	flags.VisitAll(func(flag *pflag.Flag) { defined[flag.Name] = true })
	for _, name := range append(slices.Clone(ansibleFlags), "format") {
		full := fullFlagName(name)
		// The commands that run tasks have a --format of gplay's own.
		if defined[full] && (name != "format" || !defined["forks"]) {
			meanings[name] = full
		}
	}
	starting := func(start string) (names []string) {
		for name, full := range meanings {
			if strings.HasPrefix(name, start) {
				names = append(names, full)
			}
		}
		return xslices.SortedSet(names)
	}
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if full, isExact := meanings[name]; isExact {
			name = full
		} else if names := starting(name); len(names) == 1 && !defined[name] {
			name = names[0]
		}
		return pflag.NormalizedName(name)
	})
	command.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		// pflag's own message would show the value, which may be a token.
		if advice, isRefused := errors.AsType[refusal](err); isRefused {
			return exit{exitUsage, advice}
		}
		if start, isUnknown := strings.CutPrefix(err.Error(), "unknown flag: --"); isUnknown && starting(start) != nil {
			err = fmt.Errorf("--%s could be --%s", start, strings.Join(starting(start), " or --"))
		}
		return usageError(command, err)
	})
}

// refuseFlags adds flags of Ansible's that are errors. Each is NAME or NAME,LETTER,
// with "=" after it if it takes a value.
func refuseFlags(command *cobra.Command, advice string, flags ...string) {
	for _, spelled := range flags {
		spelled, takesValue := strings.CutSuffix(spelled, "=")
		name, letter, _ := strings.Cut(spelled, ",")
		flag := command.Flags().VarPF(refusal("gplay does not support --"+name+"; "+advice), name, letter, "")
		flag.Hidden = true
		if !takesValue {
			flag.NoOptDefVal = "true"
		}
	}
}

// refusal is a flag's value that cannot be set.
type refusal string

func (r refusal) Set(string) error { return r }
func (r refusal) Error() string    { return string(r) }
func (refusal) String() string     { return "" }
func (refusal) Type() string       { return "" }

// refuseActions returns subcommands of Ansible's that are errors.
func refuseActions(advice string, names ...string) (commands []*cobra.Command) {
	for _, name := range names {
		commands = append(commands, &cobra.Command{
			Use: name, Hidden: true, DisableFlagParsing: true,
			RunE: func(command *cobra.Command, _ []string) error {
				return exit{exitUsage, fmt.Errorf("gplay does not support %s; %s", command.CommandPath(), advice)}
			},
		})
	}
	return commands
}

const useAnsible = "use Ansible's own command"
