// Package report turns the events of a run into text and files.
package report

import (
	"fmt"
	"io"
	"strings"

	"gplay/engine/event"
)

// Text prints a run in Ansible's shape.
type Text struct {
	Out, Err  io.Writer
	Verbosity int
	last      *event.Task
}

func (t *Text) banner(title string) {
	fmt.Fprintf(t.Out, "\n%s %s\n", title, strings.Repeat("*", max(3, 79-len(title))))
}

// Handle prints one event.
func (t *Text) Handle(e event.Event) {
	switch e := e.(type) {
	case event.PlayStart:
		t.banner("PLAY [" + e.Name + "]")
	case event.TaskStart:
		if t.last != e.Task {
			t.banner("TASK [" + e.Task.Name + "]")
		}
		t.last = e.Task
	case event.Result:
		details := []byte{}
		if e.Show || t.Verbosity > 0 || e.Status == event.Failed || e.Status == event.Unreachable {
			details, _ = e.Details.MarshalJSON()
		}
		fmt.Fprintf(t.Out, "%s: [%s] %s %s\n", e.Status, e.Host, e.Label, details)
	case event.Warning:
		fmt.Fprintln(t.Err, "[WARNING]:", e.Message)
	case event.Recap:
		t.banner("PLAY RECAP")
		for _, h := range e.Hosts {
			fmt.Fprintf(t.Out, "%-26s : ok=%-4d changed=%-4d unreachable=%-4d failed=%-4d skipped=%-4d rescued=%-4d ignored=%-4d\n",
				h.Host, h.OK, h.Changed, h.Unreachable, h.Failed, h.Skipped, h.Rescued, h.Ignored)
		}
	}
}
