package main

import (
	"cmp"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"gplay/internal/cli/install"
	"gplay/internal/cli/report"
	"gplay/internal/config"
)

// newInstallCommand is both "gplay install" and "gplay role install".
func newInstallCommand() *cobra.Command {
	command := &cobra.Command{Use: "install", Short: "Install the roles and collections in requirements.yml, and pin them in requirements.lock", Args: cobra.NoArgs}
	folder := rolesFolder(command)
	options := install.Options{Warn: warner(command)}
	flags := command.Flags()
	flags.StringVarP(&options.Requirements, "role-file", "r", "requirements.yml", "the requirements `file`")
	flags.StringVar(&options.CollectionsDir, "collections-path", "", "the `folder` for collections (default: the first of collections_path if it is set, or \"collections\")")
	flags.StringVarP(&options.Server, "server", "s", "", "ask only this Galaxy `server`: a URL, or a name in server_list")
	flags.BoolVar(&options.Update, "update", false, "take what the sources hold now, in place of what is pinned")
	flags.BoolVarP(&options.Force, "force", "f", false, "replace what was edited, or what gplay did not install")
	flags.BoolVar(&options.Prereleases, "pre", false, "let a range of versions take a pre-release")
	flags.BoolVarP(&options.NoDependencies, "no-deps", "n", false, "install only what the file names")
	command.RunE = func(command *cobra.Command, _ []string) error {
		settings, err := loadSettings()
		if err != nil {
			return err
		}
		if options.Galaxy, err = settings.Galaxy(); err != nil {
			return err
		}
		beside := filepath.Dir(options.Requirements)
		options.CollectionsDir = cmp.Or(options.CollectionsDir, collectionsFolder(settings, beside))
		if filepath.Base(beside) != "roles" {
			beside = filepath.Join(beside, "roles")
		}
		if options.RolesDir, err = folder(beside); err != nil {
			return err
		}
		_, err = runInstall(command, options, installLine)
		return err
	}
	return command
}

// runInstall prints a line for each result, also if it then returns an error.
func runInstall(command *cobra.Command, options install.Options, line func(install.Result) string) ([]install.Result, error) {
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	results, err := install.Install(ctx, options)
	for _, result := range results {
		fmt.Fprintln(command.OutOrStdout(), report.Printable(line(result)))
	}
	return results, err
}

func installLine(r install.Result) string {
	state := "unchanged "
	if r.Changed {
		state = "installed "
	}
	return state + strings.TrimSpace(r.Name+" "+r.ShownVersion())
}

// collectionsFolder is where the playbooks will look, for a requirements file in dir.
func collectionsFolder(settings *config.Config, dir string) string {
	if settings.IsSet("COLLECTIONS_PATHS") && len(settings.CollectionsPath) > 0 {
		return settings.CollectionsPath[0]
	}
	if name := filepath.Base(dir); name == "roles" || name == "collections" {
		dir = filepath.Dir(dir)
	}
	return filepath.Join(dir, "collections")
}
