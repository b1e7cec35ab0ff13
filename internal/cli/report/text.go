package report

import (
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"gplay/engine/event"
	"gplay/internal/config"
)

// TextOptions says how a Text looks.
type TextOptions struct {
	Verbosity int
	// Color and Live are for a terminal.
	Color, Live bool
	Settings    config.Output
	// Bare leaves out the banners and the recap, and shows each result whole,
	// for a single task.
	Bare bool
}

// Text prints a run in the shape that Ansible's users know.
type Text struct {
	TextOptions
	console  console
	stderr   io.Writer
	progress *progress
	ending   ending
	// inDryRun is set once the run has been marked as one in check mode.
	inDryRun bool
	// headed is the task whose banner was printed last.
	headed *event.Task
	// firstHost holds, for each failure of that task, the first host it hit.
	firstHost map[string]string
}

// NewText returns a Text that must be closed.
func NewText(out, stderr io.Writer, options TextOptions) *Text {
	t := &Text{TextOptions: options, console: console{out: out}, stderr: stderr}
	if options.Live {
		t.progress = newProgress()
		t.console.view = t.progress.lines
	}
	t.console.start()
	return t
}

// Close writes what is pending, and returns the first error in writing.
func (t *Text) Close() error { return t.console.close() }

// Pause writes what is pending and keeps off the terminal until resume.
func (t *Text) Pause() (resume func()) {
	t.console.pause(true)
	return func() { t.console.pause(false) }
}

type color string

const (
	plain  color = ""
	red    color = "31"
	green  color = "32"
	yellow color = "33"
	purple color = "35"
	cyan   color = "36"
	grey   color = "90"
)

var statusColors = map[event.Status]color{
	event.OK: green, event.Changed: yellow, event.Skipped: cyan, event.Failed: red, event.Unreachable: red,
}

func (t *Text) paint(c color, text string) string {
	if !t.Color || c == plain {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

func (t *Text) line(c color, text string) {
	t.console.pending.WriteString(t.paint(c, text))
	t.console.pending.WriteByte('\n')
}

func (t *Text) banner(title string) {
	if !t.Bare {
		t.line(plain, "\n"+title+" "+strings.Repeat("*", max(3, 79-utf8.RuneCountInString(title))))
	}
}

func (t *Text) checkMarker(check bool) string {
	if check && t.Settings.CheckMarkers {
		return " [CHECK MODE]"
	}
	return ""
}

// toStderr writes a line at once, after all that is pending.
func (t *Text) toStderr(c color, text string) {
	t.console.flush(false)
	fmt.Fprintln(t.stderr, t.paint(c, text))
}

// head prints the banner of task, unless it is the last one printed.
func (t *Text) head(task *event.Task) {
	if t.headed == task {
		return
	}
	t.headed, t.firstHost = task, map[string]string{}
	kind := "TASK"
	if task.Handler {
		kind = "RUNNING HANDLER"
	}
	t.banner(kind + " [" + oneLine(task.Name) + "]" + t.checkMarker(task.Check))
	if t.Verbosity >= 2 && task.File != "" {
		t.line(grey, "task path: "+oneLine(location(task)))
	}
}

// Handle prints one event.
func (t *Text) Handle(e event.Event) {
	t.console.mu.Lock()
	defer t.console.mu.Unlock()
	now := time.Now()
	t.ending.handle(e, now)
	if t.progress != nil {
		t.progress.handle(e, now)
	}
	warning, isWarning := e.(event.Warning)
	switch printed, isPrinted := e.(event.Printed); {
	case isWarning:
		t.toStderr(purple, warningText(warning))
	case isPrinted:
		t.line(plain, Printable(printed.Text))
	case t.Settings.IsPlugin():
	case t.Settings.Callback == "default":
		t.full(e)
	default:
		t.brief(e)
	}
	if t.console.pending.Len() > 1<<16 {
		t.console.flush(false)
	}
}

// full prints as Ansible's default callback does.
func (t *Text) full(e event.Event) {
	switch e := e.(type) {
	case event.Slice:
		t.banner(fmt.Sprintf("SLICE %d/%d: %d of %d hosts", e.Number, e.Count, len(e.Hosts), e.Total))
	case event.PlayStart:
		marker := t.checkMarker(e.Check)
		if marker != "" && t.headed == nil {
			t.inDryRun = true
			t.banner("DRY RUN")
		}
		t.banner("PLAY [" + oneLine(e.Name) + "]" + marker)
		if len(e.Hosts) == 0 {
			t.line(cyan, "skipping: no hosts matched")
		}
	case event.TaskStart:
		if !t.Settings.HideSkipped && !t.Settings.HideOK {
			t.head(e.Task)
		}
	case event.Result:
		t.result(e)
	case event.Retry:
		t.head(e.Task)
		t.line(grey, fmt.Sprintf("FAILED - RETRYING: [%s]: %s (%d retries left).", oneLine(e.Host), oneLine(e.Task.Name), e.Left))
	case event.Output:
		t.head(e.Task)
		t.output(e)
	case event.Included:
		t.head(e.Task)
		t.line(cyan, oneLine("included: "+e.Name+" for "+strings.Join(e.Hosts, ", ")+itemSuffix(e.Label != "", e.Label)))
	case event.Stopped:
		t.banner("STOPPING: " + e.Reason)
	case event.Recap:
		t.recap(e)
		if t.inDryRun {
			t.banner("DRY RUN")
		}
	}
}

func (t *Text) output(e event.Output) {
	t.line(plain, "  "+t.paint(grey, oneLine(e.Host)+" |")+" "+oneLine(strings.TrimSuffix(e.Line, "\r")))
}

func itemSuffix(isItem bool, label string) string {
	if !isItem {
		return ""
	}
	return " => (item=" + oneLine(label) + ")"
}

func (t *Text) result(r event.Result) {
	hidden := (r.Status == event.Skipped && t.Settings.HideSkipped) || (r.Status == event.OK && t.Settings.HideOK)
	if hidden || (r.Looped && (r.Status == event.OK || r.Status == event.Changed)) {
		return
	}
	t.head(r.Task)
	host := "[" + oneLine(r.Host) + "]"
	if r.Delegate != "" {
		host = "[" + oneLine(r.Host+" -> "+r.Delegate) + "]"
	}
	if isFailure(r) {
		t.failure(r, host)
		return
	}
	t.diffs(r)
	word := string(r.Status)
	if r.Status == event.Skipped {
		word = "skipping"
	}
	t.line(statusColors[r.Status], word+": "+host+itemSuffix(r.IsItem, r.Label)+t.details(r))
}

func (t *Text) failure(r event.Result, host string) {
	if !r.Looped {
		start := "fatal: " + host + ": " + strings.ToUpper(string(r.Status)) + "! => "
		if r.IsItem {
			start = "failed: " + host + " (item=" + oneLine(r.Label) + ") => "
		}
		show := t.line
		if t.Settings.FailuresToStderr {
			show = t.toStderr
		}
		show(red, start+t.cause(r))
	}
	if r.Ignored {
		t.line(cyan, "...ignoring")
	}
}

// cause describes a failure, or points to a host that failed in the same way.
func (t *Text) cause(r event.Result) string {
	if t.Settings.YAML {
		return t.render(essentials(r), true)
	}
	text := explain(r)
	key := r.Label + "\x00" + text
	if first, repeated := t.firstHost[key]; repeated && first != r.Host && t.Verbosity == 0 {
		return "the same as on " + oneLine(first)
	}
	t.firstHost[key] = r.Host
	if where := location(r.Task); where != "" {
		text += "\n  at:        " + oneLine(where)
	}
	if t.Verbosity > 0 {
		text += "\n  result:    " + t.render(essentials(r), false)
	}
	return text
}

func (t *Text) details(r event.Result) string {
	switch {
	case r.Looped:
		return ""
	case t.Bare && r.Command != nil:
		output := strings.TrimRight(r.Command.Stdout+"\n"+r.Command.Stderr, "\n")
		return strings.TrimSuffix(fmt.Sprintf(" rc=%d\n  %s", r.Command.Code, strings.ReplaceAll(Printable(output), "\n", "\n  ")), "\n  ")
	case r.Show || t.Bare || t.Verbosity > 0:
		return " => " + t.render(essentials(r), r.Show || t.Bare || t.Verbosity > 2)
	}
	return ""
}

func (t *Text) diffs(r event.Result) {
	for _, d := range r.Diffs {
		text := unified(d, t.Settings.DiffContext)
		for line := range strings.Lines(text) {
			t.line(map[byte]color{'-': red, '+': green, '@': cyan}[line[0]], strings.TrimSuffix(line, "\n"))
		}
		if text != "" {
			t.line(plain, "")
		}
	}
}
