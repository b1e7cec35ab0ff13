package main

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gplay/engine"
	"gplay/engine/event"
	"gplay/internal/cli/report"
	"gplay/internal/secret/password"
	"gplay/modules/kube"
	"gplay/roles"
)

// engineFlags are the flags that become engine.Options.
type engineFlags struct {
	options engine.Options

	vaultFiles                       []string
	askVault, askPass, askBecome     bool
	passwordFile, becomePasswordFile string
	timeout                          int
	scpArgs, sftpArgs                string
}

// flagAliases are ansible-playbook's other spellings.
var flagAliases = map[string]string{
	"inventory-file": "inventory", "key-file": "private-key", "ask-vault-pass": "ask-vault-password",
	"vault-pass-file": "vault-password-file", "become-pass-file": "become-password-file", "conn-pass-file": "connection-password-file",
	"changed-only": "only-changed", "api-key": "token",
}

func fullFlagName(name string) string { return cmp.Or(flagAliases[name], name) }

// addSources adds the flags that say what to read.
func (f *engineFlags) addSources(flags *pflag.FlagSet) {
	f.addInventory(flags)
	flags.StringArrayVarP(&f.options.ModulePath, "module-path", "M", nil, "a `folder` of modules")
}

func (f *engineFlags) addInventory(flags *pflag.FlagSet) {
	o := &f.options
	flags.StringArrayVarP(&o.Inventory, "inventory", "i", nil, "an inventory `source`: a file, a folder, a script, or hosts with commas")
	flags.StringArrayVarP(&o.ExtraVars, "extra-vars", "e", nil, "`variables` that outrank all others: name=value, JSON, YAML or @FILE")
	flags.BoolVar(&o.ShowSecrets, "show-secrets", false, "do not mask vaulted values and passwords")
	f.addVault(flags)
}

func (f *engineFlags) addVault(flags *pflag.FlagSet) {
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(fullFlagName(name))
	})
	flags.StringArrayVar(&f.options.VaultIDs, "vault-id", nil, "a vault password, as `[LABEL@]SOURCE`; a source is a file, a script or \"prompt\"")
	flags.StringArrayVar(&f.vaultFiles, "vault-password-file", nil, "a `file` or script that gives a vault password")
	flags.BoolVarP(&f.askVault, "ask-vault-password", "J", false, "ask for a vault password")
}

// addSelection adds the flags that say which tasks run.
func (f *engineFlags) addSelection(command *cobra.Command) {
	o, flags := &f.options, command.Flags()
	flags.StringSliceVarP(&o.Tags, "tags", "t", nil, "run only the tasks with these `tags`")
	flags.StringSliceVar(&o.SkipTags, "skip-tags", nil, "skip the tasks with these `tags`")
	flags.StringSliceVar(&o.Phases, "phases", nil, "run only these declared `phases`")
	flags.StringSliceVar(&o.SkipPhases, "skip-phases", nil, "skip these declared `phases`")
	flags.BoolVar(&o.WithDeps, "with-deps", false, "also run the phases that the selected ones need")
	flags.BoolVar(&o.NoDeps, "no-deps", false, "run the selected phases even without those that they need")
	flags.StringVar(&o.StartAtTask, "start-at-task", "", "start at the task with this `name`")
	flags.BoolVar(&o.Step, "step", false, "ask before each task")
	flags.BoolVar(&o.NoReadAhead, "no-read-ahead", false, "ask a host nothing before the task that needs the answer")
	flags.BoolVar(&o.ForceHandlers, "force-handlers", false, "run notified handlers even on a host that has failed")
	for _, name := range []string{"tags", "skip-tags", "phases", "skip-phases"} {
		// The only error is for a flag that does not exist.
		_ = command.RegisterFlagCompletionFunc(name, f.completePhases)
	}
}

// addExecution adds the flags that say where and how tasks run.
func (f *engineFlags) addExecution(flags *pflag.FlagSet) {
	o := &f.options
	flags.StringVarP(&o.Limit, "limit", "l", "", "run only on the hosts that match this `pattern`")
	flags.StringVar(&o.Slice, "slice", "", "run only on share `K/N` of the hosts")
	flags.StringSliceVar(&o.SliceAccept, "slice-accept", nil, "with --slice: allow what is refused under these `names`, such as run_once")
	flags.IntVarP(&o.Forks, "forks", "f", 0, "how many hosts work at once (default 100)")
	flags.BoolVarP(&o.Check, "check", "C", false, "change nothing, and predict what would change")
	flags.BoolVarP(&o.Diff, "diff", "D", false, "show the changes to files")
	flags.BoolVar(&o.FlushCache, "flush-cache", false, "empty the fact cache first, and pass over the caches of inventory plugins")
	flags.CountVarP(&o.Verbosity, "verbose", "v", "show results in full; repeat for more")
	flags.StringVarP(&o.Connection, "connection", "c", "", "ssh, local, docker, podman or chroot (default ssh)")
	flags.StringVarP(&o.User, "user", "u", "", "log in as this `user`")
	flags.StringVar(&o.PrivateKey, "private-key", "", "log in with this key `file`")
	flags.IntVarP(&f.timeout, "timeout", "T", 0, "give up connecting after this many `seconds` (default 10)")
	flags.StringVar(&o.SSHCommonArgs, "ssh-common-args", "", "`options` as ssh takes them, such as -o ProxyJump=HOST")
	flags.StringVar(&o.SSHExtraArgs, "ssh-extra-args", "", "more such `options`")
	flags.StringVar(&f.scpArgs, "scp-extra-args", "", "`options` for scp, which gplay does not run")
	flags.StringVar(&f.sftpArgs, "sftp-extra-args", "", "`options` for sftp, which gplay does not run")
	flags.BoolVarP(&f.askPass, "ask-pass", "k", false, "ask for the login password")
	flags.StringVar(&f.passwordFile, "connection-password-file", "", "a `file` or script that gives the login password")
	flags.BoolVarP(&o.Become, "become", "b", false, "run tasks as another user")
	flags.StringVar(&o.BecomeMethod, "become-method", "", "sudo or su (default sudo)")
	flags.StringVar(&o.BecomeUser, "become-user", "", "the `user` to become (default root)")
	flags.BoolVarP(&f.askBecome, "ask-become-pass", "K", false, "ask for the become password")
	flags.StringVar(&f.becomePasswordFile, "become-password-file", "", "a `file` or script that gives the become password")
}

// resolve returns the options, with the passwords asked for or read. Warnings
// go to standard error until a caller sets its own Listener.
func (f *engineFlags) resolve(command *cobra.Command, playbooks []string) (engine.Options, error) {
	o := f.options
	o.Modules, o.Roles = kube.Modules(), roles.FS
	o.Playbooks, o.Timeout, o.Prompt = playbooks, time.Duration(f.timeout)*time.Second, terminalPrompt()
	o.Listener = func(e event.Event) {
		if warning, ok := e.(event.Warning); ok {
			command.PrintErrln("[WARNING]: " + report.Printable(warning.Message))
		}
	}
	if command.Flags().Changed("forks") && o.Forks < 1 {
		return o, exit{exitUsage, errors.New("--forks must be at least 1")}
	}
	// A variable that a scheduler left empty must not make every controller run on all hosts.
	if command.Flags().Changed("slice") && o.Slice == "" {
		return o, exit{exitUsage, errors.New("--slice takes K/N, and is empty")}
	}
	for _, names := range [][]string{o.Tags, o.SkipTags, o.Phases, o.SkipPhases} {
		for i, name := range names {
			names[i] = strings.TrimSpace(name)
		}
	}
	// -O only chooses among scp's protocols.
	if strings.TrimSpace(f.sftpArgs) != "" || !slices.Contains([]string{"", "-O"}, strings.Trim(f.scpArgs, ` '"`)) {
		warner(command)(errors.New("--scp-extra-args and --sftp-extra-args have no effect: files go through the one SSH connection"))
	}
	o.ModulePath = filepath.SplitList(strings.Join(o.ModulePath, ":"))
	for _, file := range f.vaultFiles {
		o.VaultIDs = append(o.VaultIDs, "default@"+file)
	}
	if f.askVault {
		o.VaultIDs = append(o.VaultIDs, "prompt")
	}
	var err error
	if o.Password, err = getPassword(command.Context(), f.askPass, f.passwordFile, "SSH password: "); err != nil {
		return o, err
	}
	question := "BECOME password: "
	if f.askPass {
		question = "BECOME password[defaults to SSH password]: "
	}
	o.BecomePassword, err = getPassword(command.Context(), f.askBecome, f.becomePasswordFile, question)
	if f.askBecome && o.BecomePassword == "" {
		o.BecomePassword = o.Password
	}
	return o, err
}

func getPassword(ctx context.Context, ask bool, file, question string) (string, error) {
	switch {
	case ask:
		return readLine(ctx, question, false)
	case file != "":
		return password.FromFile(file)
	}
	return "", nil
}
