package report

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"gplay/engine/event"
	"gplay/internal/value"
)

// Document writes a whole run at its end, as the one JSON document of the
// callback ansible.posix.json.
type Document struct {
	Out, Warnings io.Writer
	// Indent is the spaces for each level; 0 writes one line.
	Indent int
	// CustomStats asks for the figures of set_stats.
	CustomStats bool

	plays  []any
	play   *value.Map
	tasks  map[*event.Task]*value.Map
	stats  *value.Map
	custom json.Marshaler
	ids    int
}

// Handle notes one event. Only a Warning may come from a second goroutine.
func (d *Document) Handle(e event.Event) {
	switch e := e.(type) {
	case event.PlayStart:
		d.play = value.MapOf("play", d.heading(e.Name), "tasks", value.NewList())
		d.plays, d.tasks = append(d.plays, d.play), map[*event.Task]*value.Map{}
	case event.TaskStart:
		d.task(e.Task)
	case event.Result:
		d.result(e)
	case event.Included:
		eachIncludeResult(e, d.result)
	case event.Warning:
		fmt.Fprintln(d.Warnings, warningText(e))
	case event.Printed:
		fmt.Fprintln(d.Warnings, Printable(e.Text))
	case event.Recap:
		if d.CustomStats {
			d.custom = e.Stats
		}
		d.stats = value.NewMap(len(e.Hosts))
		for _, h := range e.Hosts {
			d.stats.Set(h.Host, value.MapOf("ok", h.OK, "changed", h.Changed, "unreachable", h.Unreachable,
				"failures", h.Failed, "skipped", h.Skipped, "rescued", h.Rescued, "ignored", h.Ignored))
		}
	}
}

func timestamp() string { return time.Now().UTC().Format("2006-01-02T15:04:05.000000Z") }

// heading describes a play or a task that starts now.
func (d *Document) heading(name string) *value.Map {
	d.ids++
	id := fmt.Sprintf("00000000-0000-0000-0000-%012x", d.ids)
	return value.MapOf("name", name, "id", id, "path", "", "duration", value.MapOf("start", timestamp()))
}

func part(m *value.Map, key string) *value.Map {
	inner, _ := m.Field(key).(*value.Map)
	return inner
}

func (d *Document) task(task *event.Task) *value.Map {
	if d.tasks[task] == nil {
		heading := d.heading(task.Name)
		if path, err := filepath.Abs(location(task)); err == nil && task.File != "" {
			heading.Set("path", path)
		}
		d.tasks[task] = value.MapOf("task", heading, "hosts", value.NewMap(0))
		d.play.Field("tasks").(*value.List).Append(d.tasks[task])
	}
	return d.tasks[task]
}

func (d *Document) result(r event.Result) {
	if r.IsItem {
		return
	}
	details, task := detailsOf(r), d.task(r.Task)
	details.Set("action", r.Task.Action)
	// Readers tell the status by which of these are there.
	for _, status := range []event.Status{event.Failed, event.Skipped, event.Unreachable} {
		details.Delete(string(status))
		if r.Status == status {
			details.Set(string(status), true)
		}
	}
	part(task, "hosts").Set(r.Host, details)
	part(part(task, "task"), "duration").Set("end", timestamp())
	part(part(d.play, "play"), "duration").Set("end", timestamp())
}

// Close writes the document, unless the run never started.
func (d *Document) Close() error {
	if d.plays == nil && d.stats == nil {
		return nil
	}
	if d.stats == nil {
		d.stats = value.NewMap(0)
	}
	options := value.JSONOptions{SortKeys: true}
	if d.Indent > 0 {
		options.Indent = &d.Indent
	}
	byHost, ofRun := customStats(d.custom)
	text, err := value.JSON(value.MapOf("plays", value.NewList(d.plays...), "stats", d.stats,
		"custom_stats", byHost, "global_custom_stats", ofRun), options)
	if err != nil {
		return err
	}
	_, err = io.WriteString(d.Out, Printable(text)+"\n")
	return err
}
