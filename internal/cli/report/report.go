// Package report turns the events of a run into what people and programs read.
//
// Text (with its live view and the brief styles), JSON and Document each show a
// run on standard output. A Recording keeps the run for the JUnit and HTML
// files. All of them pass a host's text through Printable, so it stays text.
package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"gplay/engine/event"
)

// Reporter shows a run.
type Reporter interface {
	Handle(event.Event)
	Close() error
}

// Printable returns text with a visible escape in place of each character that
// could steer a terminal. Newlines and tabs stay. Inside a JSON string the
// escapes keep their meaning.
func Printable(text string) string {
	isControl := func(char rune) bool {
		return (unicode.IsControl(char) && char != '\n' && char != '\t') || unicode.Is(unicode.Bidi_Control, char)
	}
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isControl) {
		return text
	}
	var out strings.Builder
	for _, char := range text {
		if isControl(char) {
			fmt.Fprintf(&out, `\u%04x`, char)
		} else {
			out.WriteRune(char)
		}
	}
	return out.String()
}

// oneLine is Printable for text that must not start a line of its own.
func oneLine(text string) string { return strings.ReplaceAll(Printable(text), "\n", `\n`) }

func location(task *event.Task) string {
	if task.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", task.File, task.Line)
}

func isFailure(r event.Result) bool { return r.Status == event.Failed || r.Status == event.Unreachable }

// stopsHost reports whether r is a failure that nothing handles.
func stopsHost(r event.Result) bool { return isFailure(r) && !r.Ignored && !r.Rescued }

// maxShownLines is how much of a failed command's output is shown.
const maxShownLines = 60

// explain describes a failure: its message, and then its command.
func explain(r event.Result) string {
	var out strings.Builder
	out.WriteString(strings.ReplaceAll(Printable(r.Message), "\n", "\n  "))
	field := func(name, text string) {
		lines := strings.Split(Printable(strings.ReplaceAll(strings.TrimRight(text, "\r\n"), "\r\n", "\n")), "\n")
		if extra := len(lines) - maxShownLines; extra > 0 {
			lines = append([]string{fmt.Sprintf("(%d earlier lines; -v shows all)", extra)}, lines[extra:]...)
		}
		if text != "" {
			fmt.Fprintf(&out, "\n  %-11s%s", name+":", strings.Join(lines, "\n             "))
		}
	}
	if c := r.Command; c != nil {
		field("command", c.Line)
		field("exit code", fmt.Sprint(c.Code))
		field("stdout", c.Stdout)
		field("stderr", c.Stderr)
	}
	return out.String()
}

func warningText(w event.Warning) string {
	return "[WARNING]: " + strings.ReplaceAll(Printable(w.Message), "\n", "\n  ")
}

// allDiffs returns the diffs of r, one after another.
func allDiffs(r event.Result) (text string) {
	for _, d := range r.Diffs {
		text += unified(d, udiff.DefaultContextLines)
	}
	return text
}

// unified returns d as a unified diff, or "" if its sides are the same.
func unified(d event.Diff, context int) string {
	label := func(side, header string) string { return strings.TrimSuffix(side+": "+oneLine(header), ": ") }
	text, err := udiff.ToUnified(label("before", d.BeforeHeader), label("after", d.AfterHeader), d.Before, udiff.Lines(d.Before, d.After), context)
	if err != nil {
		text = err.Error() + "\n"
	}
	if d.Prepared != "" {
		text += strings.TrimSuffix(d.Prepared, "\n") + "\n"
	}
	return Printable(text)
}
