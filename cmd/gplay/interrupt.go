package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// onInterrupt closes stop and calls tell at the first Ctrl-C, and ends ctx at
// the second, or at SIGTERM or SIGHUP. A third Ctrl-C ends the program.
func onInterrupt(parent context.Context, tell func()) (ctx context.Context, stop <-chan struct{}, release func()) {
	ctx, cancel := context.WithCancel(parent)
	signals, first := make(chan os.Signal, 2), make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	// Asking for it would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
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
				close(first)
				tell()
			}
		}
	}()
	return ctx, first, cancel
}
