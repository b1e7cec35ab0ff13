// Package jobevents tells ansible-runner of a run, in place of the callback
// plugin that it gives Ansible. So AWX gets its job events with no Python in gplay's way.
//
// A Writer wraps the reporter that shows the run. What that prints for an
// event becomes the job event's stdout. stream.go has the wire format.
package jobevents

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"gplay/engine/event"
	"gplay/internal/cli/report"
	"gplay/internal/fault"
	"gplay/internal/fqcn"
	"gplay/internal/secret"
	"gplay/internal/value"
)

// Writer is a report.Reporter for ansible-runner.
type Writer struct {
	mu       sync.Mutex
	out      io.Writer
	settings settings
	shown    report.Reporter
	text     bytes.Buffer
	err      error

	// adHoc leaves out the starts of the play and the task.
	adHoc, started bool
	// Each of these holds the fields that the events within it share.
	playbook, play *value.Map
	tasks          map[*event.Task]*value.Map
	// latest is the last of those to begin.
	latest *value.Map
	// working holds when each host began a task that has not ended yet.
	working map[string]time.Time
	// includes wait here until all of a task's are known.
	includes []include
}

// New returns a Writer for a playbook, or for a single task if that is "".
// show makes the reporter whose text the events carry.
func New(out io.Writer, playbook string, show func(text io.Writer) report.Reporter) (*Writer, error) {
	settings, err := readSettings()
	if err != nil {
		return nil, fmt.Errorf("ansible-runner's events: %w", err)
	}
	w := &Writer{
		out: out, settings: settings, adHoc: playbook == "", latest: value.NewMap(0), working: map[string]time.Time{},
		playbook: value.MapOf("playbook", cmp.Or(playbook, "__adhoc_playbook__"), "playbook_uuid", newUUID()),
	}
	w.shown = show(&w.text)
	return w, nil
}

// Handle writes the job events that e stands for.
func (w *Writer) Handle(e event.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.shown.Handle(e)
	if text, isBuffered := w.shown.(*report.Text); isBuffered {
		text.Pause()()
	}
	text := w.text.String()
	w.text.Reset()
	if included, ok := e.(event.Included); ok {
		w.includes = append(w.includes, include{included, text})
		return
	}
	w.endIncludes()
	switch e := e.(type) {
	case event.PlayStart:
		w.playStart(e, text)
	case event.Notified:
		w.write("playbook_on_notify", text, w.latest, value.MapOf("host", e.Host, "handler", e.Handler))
	case event.TaskStart:
		w.taskStart(e.Task, text)
	case event.HostStart:
		w.working[e.Host] = time.Now()
		w.write("runner_on_start", text, w.task(e.Task), value.MapOf("host", e.Host))
	case event.Retry:
		w.write("runner_retry", text, w.task(e.Task), value.MapOf("host", e.Host, "res", w.res(e.Task, e.Details)))
	case event.Result:
		w.result(e, text)
	case event.Stopped:
		kind := "verbose"
		if e.TooManyFailed {
			kind = "playbook_on_no_hosts_remaining"
		}
		w.write(kind, text, w.latest, value.NewMap(0))
	case event.Recap:
		w.recap(e, text)
	case event.Warning:
		w.write("warning", text, w.latest, value.MapOf("warning", true))
	default:
		if text != "" {
			w.write("verbose", text, w.latest, value.NewMap(0))
		}
	}
}

// Close returns the first error in writing.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.endIncludes()
	err := w.shown.Close()
	_, outErr := w.text.WriteTo(w.out)
	return fault.Join(w.err, err, outErr)
}

func (w *Writer) start() {
	if !w.started {
		w.started = true
		w.write("playbook_on_start", "", w.playbook, value.MapOf("uuid", w.playbook.Field("playbook_uuid")))
	}
}

func (w *Writer) playStart(e event.PlayStart, text string) {
	w.start()
	w.play, w.tasks = w.playbook.Clone(), map[*event.Task]*value.Map{}
	w.latest = w.play
	if !w.adHoc {
		id := newUUID()
		w.play.Update(value.MapOf("play", e.Name, "play_uuid", id, "play_pattern", e.Pattern))
		w.write("playbook_on_play_start", text, w.play, value.MapOf("name", e.Name, "pattern", e.Pattern, "uuid", id))
	}
	if len(e.Hosts) == 0 {
		w.write("playbook_on_no_hosts_matched", "", w.play, value.NewMap(0))
	}
}

// task returns the fields of the events within a task.
func (w *Writer) task(t *event.Task) *value.Map {
	if fields := w.tasks[t]; fields != nil {
		return fields
	}
	path, _ := filepath.Abs(t.File)
	name, resolved := strings.TrimPrefix(t.Name, t.Role+" : "), t.Module
	if strings.HasPrefix(name, t.Action+" : ") { // an include_role with no name
		name = t.Action
	}
	// In Ansible, gather_facts and the like are modules of their own, and no aliases.
	if resolved == "" || strings.HasPrefix(resolved, "ansible.builtin.") {
		resolved = "ansible.builtin." + fqcn.Short(t.Action)
	}
	fields := w.play.Clone()
	fields.Update(value.MapOf(
		"task", name, "task_uuid", newUUID(), "task_action", t.Action, "task_args", "",
		"resolved_action", resolved, "task_path", fmt.Sprintf("%s:%d", path, t.Line),
	))
	// One dot is part of a name from Galaxy, and two are a collection's.
	if parts := strings.SplitN(t.Role, ".", 3); len(parts) == 3 {
		fields.Update(value.MapOf("role", parts[2], "resolved_role", t.Role))
	} else if t.Role != "" {
		fields.Set("role", t.Role)
	}
	w.tasks[t] = fields
	return fields
}

func (w *Writer) taskStart(t *event.Task, text string) {
	isRepeat := w.tasks[t] != nil
	w.latest = w.task(t)
	own := value.MapOf("name", t.Name, "is_conditional", t.Handler)
	// Under the free strategy a task starts once for each host, and no two events may share an id.
	if !isRepeat {
		own.Set("uuid", w.latest.Field("task_uuid"))
	}
	if !w.adHoc {
		w.write("playbook_on_task_start", text, w.latest, own)
	}
}

func (w *Writer) recap(e event.Recap, text string) {
	w.start()
	stats := value.NewMap(9)
	for _, figure := range []struct {
		name string
		of   func(event.HostCounts) int
	}{
		{"changed", func(h event.HostCounts) int { return h.Changed }},
		{"dark", func(h event.HostCounts) int { return h.Unreachable }},
		{"failures", func(h event.HostCounts) int { return h.Failed }},
		{"ignored", func(h event.HostCounts) int { return h.Ignored }},
		{"ok", func(h event.HostCounts) int { return h.OK }},
		{"processed", func(event.HostCounts) int { return 1 }},
		{"rescued", func(h event.HostCounts) int { return h.Rescued }},
		{"skipped", func(h event.HostCounts) int { return h.Skipped }},
	} {
		byHost := value.NewMap(0)
		for _, h := range e.Hosts {
			if count := figure.of(h); count > 0 {
				byHost.Set(h.Host, count)
			}
		}
		stats.Set(figure.name, byHost)
	}
	custom, _ := parse(e.Stats)
	artifacts := cmp.Or(custom.Field("_run"), any(value.NewMap(0)))
	if strings.Contains(value.Repr(artifacts), secret.Stars) {
		warning := "[WARNING]: a secret in set_stats is masked, also for the jobs that get these figures; --show-secrets passes it on\n"
		w.write("warning", warning, w.playbook, value.MapOf("warning", true))
	}
	stats.Set("artifact_data", artifacts)
	w.write("playbook_on_stats", text, w.playbook, stats)
}

// parse returns details, which may be nil, with their size as JSON.
func parse(details json.Marshaler) (parsed *value.Map, size int) {
	if details == nil {
		return value.NewMap(0), 0
	}
	text, _ := details.MarshalJSON()
	v, _ := value.ParseJSON(text)
	parsed, _ = v.(*value.Map)
	return parsed.Clone(), len(text)
}
