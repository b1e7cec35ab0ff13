package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"gplay/internal/cli/install"
	"gplay/internal/config"
)

func newAnsibleGalaxy() *cobra.Command {
	forRoles := func(installs install.Kind) []*cobra.Command {
		return append(refuseActions(useAnsible, "delete", "import", "info", "remove", "search", "setup"),
			newGalaxyInstallCommand(installs), needsNoServer(newGalaxyRoleListCommand()), needsNoServer(newGalaxyInitCommand()))
	}
	forCollections := append(refuseActions(useAnsible, "build", "download", "init", "publish", "verify"),
		newGalaxyInstallCommand(install.Collections), needsNoServer(newGalaxyCollectionListCommand()))
	return commandGroup("ansible-galaxy", "Install and list roles and collections", append(forRoles(""),
		commandGroup("role", "Install, list and start roles", forRoles(install.Roles)...),
		commandGroup("collection", "Install and list collections", forCollections...))...)
}

func needsNoServer(command *cobra.Command) *cobra.Command {
	refuseFlags(command, "this action asks no server", "server,s=", "token=", "ignore-certs,c", "timeout=")
	return command
}

// galaxyFlags are those of "ansible-galaxy install".
type galaxyFlags struct {
	options                     install.Options
	folder                      string
	timeout                     int
	ignoreCerts, skipSignatures bool
}

// newGalaxyInstallCommand installs one kind, or both if kind is empty.
func newGalaxyInstallCommand(kind install.Kind) *cobra.Command {
	f := galaxyFlags{options: install.Options{Only: kind, LikeGalaxy: true}}
	command := &cobra.Command{Use: "install (-r FILE | NAME...)", Short: "Install what a file or the arguments name", RunE: f.run}
	o, flags := &f.options, command.Flags()
	flags.StringVarP(&o.Server, "server", "s", "", "ask only this Galaxy `server`: a URL, or a name in server_list")
	flags.BoolVarP(&f.ignoreCerts, "ignore-certs", "c", false, "do not check the servers' certificates")
	flags.IntVar(&f.timeout, "timeout", 0, "wait this many `seconds` for a server")
	flags.BoolVarP(&o.Force, "force", "f", false, "replace what is installed, dependencies too")
	flags.BoolVar(&o.Force, "force-with-deps", false, "the same")
	flags.BoolVarP(&o.NoDependencies, "no-deps", "n", false, "install only what is named")
	refuseFlags(command, "set it in ansible.cfg or ANSIBLE_GALAXY_SERVER_NAME_TOKEN, where other users cannot read it", "token=")
	refuseFlags(command, "it installs all or nothing", "ignore-errors,i")
	if kind != install.Collections {
		flags.StringVarP(&o.Requirements, "role-file", "r", "", "the requirements `file`")
		flags.StringVarP(&f.folder, "roles-path", "p", "", "the `folder` to install in (default: the first of roles_path)")
		refuseFlags(command, "clone the role with git", "keep-scm-meta,g")
		return command
	}
	flags.StringVarP(&o.Requirements, "requirements-file", "r", "", "the requirements `file`")
	flags.StringVarP(&f.folder, "collections-path", "p", "", "the `folder` to install in (default: the first of collections_path)")
	flags.BoolVarP(&o.Update, "upgrade", "U", false, "take the newest versions, in place of those that are installed or pinned")
	flags.BoolVar(&o.Prereleases, "pre", false, "let a range of versions take a pre-release")
	flags.BoolVar(&f.skipSignatures, "disable-gpg-verify", false, "install what asks for signatures without verifying them")
	flags.Bool("no-cache", false, "use no cache of the servers' answers, as gplay never does")
	flags.Bool("clear-response-cache", false, "the same")
	refuseFlags(command, "a file or a folder needs no server unless its dependencies are missing", "offline")
	refuseFlags(command, "it verifies no signatures, so "+useAnsible,
		"keyring=", "signature=", "required-valid-signature-count=", "ignore-signature-status-code=", "ignore-signature-status-codes=")
	return command
}

func (f *galaxyFlags) run(command *cobra.Command, names []string) error {
	o := f.options
	if (o.Requirements == "") == (len(names) == 0) {
		return exit{exitOptions, errors.New("give either a requirements file or names")}
	}
	settings, err := loadSettings()
	if err != nil {
		return err
	}
	if o.Galaxy, err = f.galaxy(settings); err != nil {
		return err
	}
	if len(names) > 0 {
		o.Named = names
	}
	if len(settings.RolesPath) == 0 || len(settings.CollectionsPath) == 0 {
		return errors.New("roles_path and collections_path cannot be empty")
	}
	o.RolesDir, o.CollectionsDir, o.Warn = settings.RolesPath[0], settings.CollectionsPath[0], warner(command)
	if f.folder != "" {
		first := filepath.SplitList(f.folder)[0]
		if o.Only == install.Collections {
			o.CollectionsDir = first
		} else {
			o.RolesDir, o.Only = first, install.Roles
		}
	}
	if o.Only != f.options.Only && o.Named == nil {
		o.Warn(errors.New(`with --roles-path, any collections in the file are left to "ansible-galaxy collection install"`))
	}
	results, err := runInstall(command, o, galaxyLine)
	if err == nil && !slices.ContainsFunc(results, func(r install.Result) bool { return r.Changed }) {
		_, err = io.WriteString(command.OutOrStdout(), "Nothing to do. All that was asked for is already installed.\n")
	}
	return err
}

func (f *galaxyFlags) galaxy(settings *config.Config) (config.Galaxy, error) {
	galaxy, err := settings.Galaxy()
	adjust := func(server *config.GalaxyServer) {
		server.IgnoreCerts = server.IgnoreCerts || f.ignoreCerts
		server.Timeout = cmp.Or(time.Duration(f.timeout)*time.Second, server.Timeout)
	}
	adjust(&galaxy.Other)
	for i := range galaxy.Servers {
		adjust(&galaxy.Servers[i])
	}
	galaxy.SkipSignatures = galaxy.SkipSignatures || f.skipSignatures
	return galaxy, err
}

// galaxyLine has the words that AWX and others look for.
func galaxyLine(r install.Result) string {
	name := "- " + r.Name
	if r.Kind == install.Collections {
		name = r.Name + ":" + r.Release
	} else if r.ShownVersion() != "" {
		name += " (" + r.ShownVersion() + ")"
	}
	if r.Changed {
		return name + " was installed successfully"
	}
	return name + " is already installed, skipping."
}

func newGalaxyInitCommand() *cobra.Command {
	command := &cobra.Command{Use: "init NAME", Short: "Write a new role", Args: cobra.ExactArgs(1)}
	folder := command.Flags().String("init-path", ".", "the `folder` to write it in")
	command.Flags().Bool("offline", false, "ask no server, as gplay never does for this")
	refuseFlags(command, useAnsible, "force,f", "role-skeleton=", "type=", "extra-vars,e=")
	command.RunE = func(command *cobra.Command, args []string) error {
		dir := args[0]
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(*folder, dir)
		}
		if err := install.Init(dir); err != nil {
			return err
		}
		_, err := fmt.Fprintf(command.OutOrStdout(), "- Role %s was created successfully\n", args[0])
		return err
	}
	return command
}
