package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gplay/engine"
	"gplay/internal/report"
)

// outputFlags say how a run is shown.
type outputFlags struct{}

func (f *outputFlags) add(*pflag.FlagSet) {}

// run runs the engine with its reporters, and returns the exit code as an error.
func (f *outputFlags) run(command *cobra.Command, options engine.Options) error {
	text := &report.Text{Out: command.OutOrStdout(), Err: command.ErrOrStderr(), Verbosity: options.Verbosity}
	options.Listener = text.Handle
	if options.Step {
		options.Prompt = readLine
	}
	ctx, stop, release := onInterrupt(command)
	defer release()
	options.Stop = stop
	summary, err := engine.Run(ctx, options)
	switch {
	case err != nil:
		return err
	case summary.Unreachable != nil:
		return exit{code: exitUnreachable}
	case summary.Failed != nil:
		return exit{code: exitFailed}
	}
	return nil
}

// onInterrupt closes stop at the first Ctrl-C, and ends ctx at the second, or
// at SIGTERM or SIGHUP. A third Ctrl-C ends the program.
func onInterrupt(command *cobra.Command) (ctx context.Context, stop <-chan struct{}, release func()) {
	ctx, cancel := context.WithCancel(command.Context())
	signals, first := make(chan os.Signal, 2), make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		defer signal.Stop(signals)
		defer cancel()
		for interrupted := false; ; interrupted = true {
			select {
			case <-ctx.Done():
				return
			case received := <-signals:
				if interrupted || received != os.Interrupt {
					return
				}
				command.PrintErrln("\nLetting the running tasks end. Press Ctrl-C again to kill them.")
				close(first)
			}
		}
	}()
	return ctx, first, cancel
}
