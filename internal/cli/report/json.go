package report

import (
	"cmp"
	"encoding/json"
	"io"
	"sync"
	"time"

	"gplay/engine/event"
)

// jsonVersion changes only if a field changes its meaning. Fields and kinds of
// event may be added without it.
const jsonVersion = 1

// JSON writes each event as one line.
type JSON struct {
	Out io.Writer
	mu  sync.Mutex
	err error
}

type jsonEvent struct {
	Version int       `json:"version"`
	Event   string    `json:"event"`
	Time    time.Time `json:"time"`

	Name     string         `json:"name,omitzero"`
	Task     *jsonTask      `json:"task,omitzero"`
	Hosts    []string       `json:"hosts,omitzero"`
	Host     string         `json:"host,omitzero"`
	Delegate string         `json:"delegate,omitzero"`
	Item     *string        `json:"item,omitzero"`
	Status   event.Status   `json:"status,omitzero"`
	Ignored  bool           `json:"ignored,omitzero"`
	Rescued  bool           `json:"rescued,omitzero"`
	Message  string         `json:"message,omitzero"`
	Seconds  *float64       `json:"seconds,omitzero"`
	Left     int            `json:"left,omitzero"`
	Stream   string         `json:"stream,omitzero"`
	Line     *string        `json:"line,omitzero"`
	Diff     string         `json:"diff,omitzero"`
	Result   json.Marshaler `json:"result,omitzero"`
	Recap    []jsonCounts   `json:"recap,omitzero"`
	Stats    json.Marshaler `json:"stats,omitzero"`

	Play   int    `json:"play,omitzero"`
	Slice  int    `json:"slice,omitzero"`
	Slices int    `json:"slices,omitzero"`
	Total  int    `json:"total,omitzero"`
	Run    string `json:"run,omitzero"`

	Failed      []string `json:"failed,omitempty"`
	Unreachable []string `json:"unreachable,omitempty"`
	Unfinished  []string `json:"unfinished,omitempty"`

	Verdict     Verdict       `json:"verdict,omitzero"`
	Changes     []jsonPlanned `json:"changes,omitzero"`
	Unpredicted []jsonPlanned `json:"unpredicted,omitzero"`
}

type jsonPlanned struct {
	Task     *jsonTask `json:"task"`
	Hosts    []string  `json:"hosts"`
	Items    []string  `json:"items,omitzero"`
	Reason   string    `json:"reason,omitzero"`
	Harmless bool      `json:"harmless,omitzero"`
	Stopped  bool      `json:"stopped,omitzero"`
}

func plannedAsJSON(entries []event.Planned) []jsonPlanned {
	list := make([]jsonPlanned, len(entries))
	for i, p := range entries {
		list[i] = jsonPlanned{(*jsonTask)(p.Task), p.Hosts, p.Items, p.Reason, p.Harmless, p.Stopped}
	}
	return list
}

type jsonTask struct {
	ID      int    `json:"id"`
	Name    string `json:"name"`
	Action  string `json:"action"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Handler bool   `json:"handler"`
	Check   bool   `json:"check"`
	Role    string `json:"-"`
	Module  string `json:"-"`
}

type jsonCounts struct {
	Host        string `json:"host"`
	OK          int    `json:"ok"`
	Changed     int    `json:"changed"`
	Unreachable int    `json:"unreachable"`
	Failed      int    `json:"failed"`
	Skipped     int    `json:"skipped"`
	Rescued     int    `json:"rescued"`
	Ignored     int    `json:"ignored"`
}

// Handle writes one event.
func (j *JSON) Handle(e event.Event) {
	switch e := e.(type) {
	case event.Slice:
		j.write(jsonEvent{Event: "slice", Slice: e.Number, Slices: e.Count, Hosts: e.Hosts, Total: e.Total, Run: e.Run})
	case event.PlayStart:
		j.write(jsonEvent{Event: "play_start", Play: e.Number, Name: e.Name, Hosts: append([]string{}, e.Hosts...)})
	case event.TaskStart:
		j.write(jsonEvent{Event: "task_start", Task: (*jsonTask)(e.Task), Hosts: e.Hosts})
	case event.Result:
		j.write(resultEvent(e))
	case event.Retry:
		j.write(jsonEvent{Event: "retry", Task: (*jsonTask)(e.Task), Host: e.Host, Left: e.Left, Seconds: new(e.Delay.Seconds())})
	case event.Output:
		stream := map[bool]string{false: "stdout", true: "stderr"}[e.Stderr]
		j.write(jsonEvent{Event: "output", Task: (*jsonTask)(e.Task), Host: e.Host, Stream: stream, Line: &e.Line})
	case event.Included:
		j.write(jsonEvent{Event: "included", Task: (*jsonTask)(e.Task), Name: e.Name, Hosts: e.Hosts})
	case event.Warning:
		j.write(jsonEvent{Event: "warning", Message: e.Message})
	case event.Printed:
		j.write(jsonEvent{Event: "printed", Message: e.Text})
	case event.Stopped:
		j.write(jsonEvent{Event: "stopped", Message: e.Reason})
	case event.Plan:
		j.write(jsonEvent{Event: "plan", Verdict: VerdictOf(e), Changes: plannedAsJSON(e.Changes), Unpredicted: plannedAsJSON(e.Unpredicted)})
	case event.Recap:
		counts := make([]jsonCounts, len(e.Hosts))
		for i, h := range e.Hosts {
			counts[i] = jsonCounts(h)
		}
		j.write(jsonEvent{Event: "recap", Recap: counts, Stats: e.Stats, Failed: e.Failed, Unreachable: e.Unreachable, Unfinished: e.Unfinished})
	}
}

func resultEvent(r event.Result) jsonEvent {
	line := jsonEvent{
		Event: "result", Task: (*jsonTask)(r.Task), Host: r.Host, Delegate: r.Delegate, Status: r.Status, Ignored: r.Ignored,
		Rescued: r.Rescued, Message: r.Message, Seconds: new(r.Duration.Seconds()), Diff: allDiffs(r), Result: r.Details,
	}
	if r.IsItem {
		line.Event, line.Item = "item_result", &r.Label
	}
	return line
}

// Error writes the error that ended the run, or kept it from starting.
func (j *JSON) Error(err error) { j.write(jsonEvent{Event: "error", Message: err.Error()}) }

// Close returns the first error in writing.
func (j *JSON) Close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.err
}

func (j *JSON) write(e jsonEvent) {
	j.mu.Lock()
	defer j.mu.Unlock()
	e.Version, e.Time = jsonVersion, time.Now().UTC()
	line, err := json.Marshal(e)
	if err == nil {
		_, err = io.WriteString(j.Out, Printable(string(line))+"\n")
	}
	j.err = cmp.Or(j.err, err)
}
