package report

import (
	"fmt"
	"slices"
	"strings"

	"gplay/engine/event"
	"gplay/internal/fqcn"
	"gplay/internal/value"
)

var briefWords = map[event.Status]string{
	event.OK: "SUCCESS", event.Changed: "CHANGED", event.Skipped: "SKIPPED", event.Failed: "FAILED", event.Unreachable: "UNREACHABLE",
}

// brief prints as the callbacks minimal and oneline do: each host's last result
// of a task after "HOST | STATUS", and no banners or recap.
func (t *Text) brief(e event.Event) {
	switch e := e.(type) {
	case event.Result:
		t.briefResult(e)
	case event.Included:
		eachIncludeResult(e, t.briefResult)
	case event.Output:
		t.output(e)
	}
}

func (t *Text) briefResult(r event.Result) {
	if r.IsItem {
		t.briefDiffs(r)
		return
	}
	start := oneLine(r.Host) + " | " + briefWords[r.Status]
	var endings []string
	switch {
	case r.Status == event.Skipped:
		endings = []string{""}
	case t.Settings.Callback == "oneline":
		endings = onelineEndings(r)
	default:
		t.briefDiffs(r)
		endings = []string{t.minimalEnding(r)}
	}
	for _, ending := range endings {
		t.line(statusColors[r.Status], start+ending)
	}
}

func (t *Text) briefDiffs(r event.Result) {
	if t.Settings.Callback == "minimal" {
		t.diffs(r)
	}
}

// commandOf returns the exit code and the output of a result that is shown by
// them, or nil.
func commandOf(r event.Result, details *value.Map) *event.Command {
	switch {
	case r.Status == event.Unreachable, details.Has("ansible_job_id"):
		return nil
	case !slices.Contains([]string{"command", "shell", "raw"}, fqcn.Short(r.Task.Action)):
		return nil
	case r.Command == nil:
		return &event.Command{Code: -1}
	}
	return r.Command
}

func arrow(r event.Result) string {
	if isFailure(r) {
		return "! => "
	}
	return " => "
}

func (t *Text) minimalEnding(r event.Result) string {
	details := essentials(r)
	if c := commandOf(r, details); c != nil {
		message, _ := details.Field("msg").(string)
		return fmt.Sprintf(" | rc=%d >>\n%s", c.Code, Printable(strings.ReplaceAll(c.Stdout+c.Stderr+message, "\r\n", "\n")))
	}
	return arrow(r) + t.render(details, true)
}

// onelineEndings gives a failed command two lines, as Ansible does.
func onelineEndings(r event.Result) []string {
	if r.Status == event.Unreachable {
		return []string{"!: " + oneLine(r.Message)}
	}
	details, indent := detailsOf(r), 0
	for _, key := range []string{"failed", "diff", "warnings"} {
		details.Delete(key)
	}
	if r.Show {
		indent = 4
	}
	whole := arrow(r) + strings.ReplaceAll(asJSON(details, &indent), "\n", "")
	c := commandOf(r, details)
	if c == nil {
		return []string{whole}
	}
	escape := func(text string) string { return oneLine(strings.ReplaceAll(text, "\r", `\r`)) }
	output := fmt.Sprintf(" | rc=%d | (stdout) %s", c.Code, escape(c.Stdout))
	if c.Stderr != "" {
		output += " (stderr) " + escape(c.Stderr)
	}
	if isFailure(r) {
		return []string{output, whole}
	}
	return []string{output}
}
