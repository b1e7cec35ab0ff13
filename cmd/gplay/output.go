package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"gplay/engine"
	"gplay/engine/event"
	"gplay/internal/cli/jobevents"
	"gplay/internal/cli/report"
	"gplay/internal/config"
	"gplay/internal/fault"
	"gplay/internal/localfs/atomicfile"
	"gplay/internal/localfs/userpath"
)

// outputFlags say how a run is shown.
type outputFlags struct {
	format, junit, html string
	stream, detailed    bool
	// plan is set after a run in check mode.
	plan *event.Plan
	// adHoc is for a single task.
	adHoc adHocOutput
}

func (f *outputFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.format, "format", "text", "text, or json for one event a line")
	flags.BoolVar(&f.stream, "stream", false, "show the output of commands as it comes")
	f.addEnding(flags)
}

// addEnding adds the flags that say what a finished run gives.
func (f *outputFlags) addEnding(flags *pflag.FlagSet) {
	flags.BoolVar(&f.detailed, "detailed-exitcode", false, "exit with 10 for changes, and with --check 11 if it cannot tell")
	flags.StringVar(&f.junit, "junit", "", "write the results as JUnit XML to this `file`")
	flags.StringVar(&f.html, "report", "", "write the run as one HTML page to this `file`")
}

// run runs the engine with its reporters.
func (f *outputFlags) run(command *cobra.Command, options engine.Options) (engine.Summary, error) {
	options.Stream = f.stream
	if options.Step {
		options.Prompt = readLine
	}
	surviveClosedPipes(command)
	// The engine reads the settings too, and reports their faults.
	settings, err := loadSettings()
	if err != nil {
		settings = &config.Config{Output: config.Output{Callback: "default"}}
	}
	if options.Task != nil {
		settings.Output = f.adHoc.style(settings.Output)
	}
	shown, err := f.reporter(command, &options, settings)
	if err != nil {
		return engine.Summary{}, err
	}
	recording := report.NewRecording()
	log, closeLog := openLog(command, options, settings)
	defer closeLog()
	options.Listener = func(e event.Event) {
		shown.Handle(e)
		log(e)
		f.adHoc.tree.Handle(e)
		if plan, isPlan := e.(event.Plan); isPlan {
			f.plan = &plan
		}
		if f.junit != "" || f.html != "" {
			recording.Handle(e)
		}
	}
	ctx, stop, release := onInterrupt(command.Context(), func() {
		shown.Handle(event.Warning{Message: "letting the running tasks end; press Ctrl-C again to kill them"})
	})
	defer release()
	options.Stop = stop
	summary, err := engine.Run(ctx, options)
	if err != nil {
		recording.Error(err)
		log(event.Printed{Text: err.Error()})
		if lines, isJSON := shown.(*report.JSON); isJSON {
			lines.Error(err)
		}
	}
	return summary, fault.Join(err, shown.Close(), f.adHoc.tree.Err(), writeReport(f.junit, recording.JUnit), writeReport(f.html, recording.HTML))
}

// openLog returns a listener for log_path. As in Ansible, a log that cannot be
// written is a warning.
func openLog(command *cobra.Command, options engine.Options, settings *config.Config) (log func(event.Event), closeLog func()) {
	log, closeLog = func(event.Event) {}, func() {}
	if settings.LogPath == "" {
		return log, closeLog
	}
	warn := func(err error) {
		if err != nil {
			warner(command)(fmt.Errorf("log_path: %w", err))
		}
	}
	file, err := os.OpenFile(settings.LogPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if warn(err); err != nil {
		return log, closeLog
	}
	out, look := report.Log{Out: file, User: userpath.Login()}, settings.Output
	look.Callback = "default"
	text := report.NewText(out, out, report.TextOptions{Verbosity: max(options.Verbosity, settings.Verbosity, settings.LogVerbosity), Settings: look})
	return text.Handle, func() { warn(fault.Join(text.Close(), file.Close())) }
}

func (f *outputFlags) reporter(command *cobra.Command, options *engine.Options, settings *config.Config) (report.Reporter, error) {
	for _, path := range []string{f.junit, f.html} {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return nil, fmt.Errorf("the report %s could not be written: %w", path, err)
		}
	}
	// The flag beats stdout_callback.
	if command.Flags().Changed("format") {
		settings.Output.Callback = "default"
	}
	if f.format != "text" && f.format != "json" {
		return nil, exit{exitUsage, fmt.Errorf("--format must be text or json, not %q", f.format)}
	}
	if !settings.Output.JobEvents {
		return f.styled(command.OutOrStdout(), command.ErrOrStderr(), options, settings), nil
	}
	return jobevents.New(command.OutOrStdout(), strings.Join(options.Playbooks, " "), func(text io.Writer) report.Reporter {
		return f.styled(text, text, options, settings)
	})
}

// styled returns the reporter that the flags and stdout_callback choose.
func (f *outputFlags) styled(out, stderr io.Writer, options *engine.Options, settings *config.Config) report.Reporter {
	switch {
	case f.format == "json":
		return &report.JSON{Out: out}
	case settings.Output.Callback == "json":
		return &report.Document{Out: out, Warnings: stderr, Indent: settings.Output.DocumentIndent, CustomStats: settings.Output.CustomStats}
	}
	if settings.Output.IsPlugin() {
		options.StdoutCallback = settings.Output.Callback
	}
	return textReporter(out, stderr, options, settings)
}

// wantsColor lets force_color outrank all else, as Ansible does.
func wantsColor(terminal bool, settings config.Output) bool {
	forced := !slices.Contains([]string{"", "0", "false"}, os.Getenv("FORCE_COLOR"))
	forbidden := settings.NoColor || os.Getenv("NO_COLOR") != ""
	return settings.ForceColor || ((terminal || forced) && !forbidden)
}

func textReporter(out, stderr io.Writer, options *engine.Options, settings *config.Config) *report.Text {
	terminal := term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("TERM") != "dumb"
	look := report.TextOptions{
		Verbosity: cmp.Or(options.Verbosity, settings.Verbosity), Settings: settings.Output,
		Live:  terminal && !settings.Output.IsPlugin() && !settings.Output.JobEvents,
		Color: wantsColor(terminal, settings.Output), Bare: options.Task != nil && !settings.Output.AdHocCallback,
	}
	text := report.NewText(out, stderr, look)
	if ask := options.Prompt; ask != nil {
		options.Prompt = func(ctx context.Context, question string, echo bool) (string, error) {
			defer text.Pause()()
			return ask(ctx, report.Printable(question), echo)
		}
	}
	return text
}

// writeReport keeps the file to its owner, since it holds the hosts' output.
func writeReport(path string, render func() ([]byte, error)) error {
	if path == "" {
		return nil
	}
	data, err := render()
	if err != nil {
		return err
	}
	return atomicfile.Write(path, data, 0o600)
}

// outcome makes the end of a run into the command's error.
func (f *outputFlags) outcome(summary engine.Summary, err error) error {
	verdict, failed := report.NothingToDo, summary.Failed
	if f.plan != nil && f.detailed {
		verdict = report.VerdictOf(*f.plan)
		// The real run may well get past these.
		failed = slices.DeleteFunc(slices.Clone(failed), func(host string) bool {
			return slices.ContainsFunc(f.plan.Unpredicted, func(p event.Planned) bool { return p.Stopped && slices.Contains(p.Hosts, host) })
		})
	} else if f.detailed && slices.ContainsFunc(summary.Hosts, func(h event.HostCounts) bool { return h.Changed > 0 }) {
		verdict = report.Changes
	}
	switch {
	case err != nil:
		return err
	case summary.Unreachable != nil:
		return exit{code: exitUnreachable}
	case len(failed) > 0:
		return exit{code: exitFailed}
	case verdict == report.Changes:
		return exit{code: exitChanges}
	case verdict == report.CannotTell:
		return exit{code: exitCannotTell}
	}
	return nil
}
