package main

import (
	"os"

	"github.com/spf13/cobra"

	"gplay/internal/config"
)

// commandGroup returns a command that only holds others.
func commandGroup(name, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	group.AddCommand(commands...)
	return group
}

// loadSettings reads ansible.cfg for a command that does not go through the engine.
func loadSettings() (*config.Config, error) { return config.Load(".", os.Environ()) }

func warner(command *cobra.Command) func(error) {
	return func(err error) { command.PrintErrln("[WARNING]:", err) }
}
