package main

import (
	"slices"

	"github.com/spf13/cobra"

	"gplay/engine"
	"gplay/internal/journal"
)

// runJournaled runs playbooks and notes which hosts failed. With retry, it runs
// only on those that failed before.
func runJournaled(command *cobra.Command, output *outputFlags, options engine.Options, retry bool) error {
	book, err := journal.For(options.Playbooks, options.Inventory)
	if retry && err == nil {
		if options.OnlyHosts, err = book.Failed(); err == nil && options.OnlyHosts == nil {
			command.PrintErrln("Nothing to retry: no host is on record as failed for this playbook and inventory.")
			return nil
		}
	}
	if retry && err != nil {
		return err
	}
	summary, runErr := output.run(command, options)
	failed := slices.Concat(summary.Failed, summary.Unreachable)
	var succeeded []string
	if runErr == nil {
		for _, h := range summary.Hosts {
			succeeded = append(succeeded, h.Host)
		}
	}
	if err == nil && !options.Check {
		err = book.Update(succeeded, failed)
	}
	if err != nil && failed != nil {
		command.PrintErrln("[WARNING]: --retry-failed will not know of this run:", err)
	}
	return outcome(summary, runErr)
}
