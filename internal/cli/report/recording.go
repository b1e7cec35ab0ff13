package report

import (
	"time"

	"gplay/engine/event"
)

// Recording keeps what the JUnit and HTML reports show of a run.
type Recording struct {
	start, end time.Time
	plays      []*recordedPlay
	tasks      map[*event.Task]*recordedTask
	warnings   []string
	recap      []event.HostCounts
	plan       *event.Plan
	// fault is what ended the run, or kept it from starting.
	fault string
}

type recordedPlay struct {
	name  string
	hosts []string
	tasks []*recordedTask
}

type recordedTask struct {
	*event.Task
	start, end time.Time
	hosts      []string // in the order of their results
	turns      map[string]*turn
}

// turn is how a task went on one host.
type turn struct {
	status   event.Status
	handled  bool // ignored or rescued
	message  string
	failure  string
	diff     string
	duration time.Duration
}

// NewRecording starts a recording now.
func NewRecording() *Recording {
	return &Recording{start: time.Now(), end: time.Now(), tasks: map[*event.Task]*recordedTask{}}
}

// Error notes the error that ended the run, or kept it from starting.
func (r *Recording) Error(err error) { r.fault = Printable(err.Error()) }

// Handle records one event.
func (r *Recording) Handle(e event.Event) { r.handleAt(e, time.Now()) }

func (r *Recording) handleAt(e event.Event, now time.Time) {
	// Slices overlap, so an event may be from before the end.
	if now.After(r.end) {
		r.end = now
	}
	switch e := e.(type) {
	case event.PlayStart:
		r.plays = append(r.plays, &recordedPlay{name: oneLine(e.Name), hosts: e.Hosts})
	case event.TaskStart:
		if r.tasks[e.Task] == nil {
			play := r.plays[len(r.plays)-1]
			r.tasks[e.Task] = &recordedTask{Task: e.Task, start: now, end: now, turns: map[string]*turn{}}
			play.tasks = append(play.tasks, r.tasks[e.Task])
		}
	case event.Included:
		for _, host := range e.Hosts {
			r.tasks[e.Task].turn(host, now).status = event.OK
		}
	case event.Result:
		r.tasks[e.Task].turn(e.Host, now).add(e)
	case event.Warning:
		r.warnings = append(r.warnings, Printable(e.Message))
	case event.Plan:
		r.plan = &e
	case event.Recap:
		r.recap = e.Hosts
	}
}

func (task *recordedTask) turn(host string, now time.Time) *turn {
	task.end = now
	if task.turns[host] == nil {
		task.turns[host], task.hosts = &turn{}, append(task.hosts, host)
	}
	return task.turns[host]
}

func (t *turn) add(r event.Result) {
	t.diff += allDiffs(r)
	switch {
	case isFailure(r) && r.IsItem:
		t.failure += "item " + oneLine(r.Label) + ": " + explain(r) + "\n"
	case isFailure(r) && !r.Looped:
		t.failure = explain(r)
	}
	if !r.IsItem {
		t.status, t.handled, t.duration = r.Status, r.Ignored || r.Rescued, r.Duration
		if isFailure(r) {
			t.message = oneLine(r.Message)
		}
	}
}
