package node

import (
	"fmt"
	"testing"
	"time"
)

func TestOnlyAPodThatStaysReadyIsSteady(t *testing.T) {
	uptimes, start := Uptimes{}, time.Now()
	for _, look := range []struct {
		second, restarts int
		ready            string
		steady           bool
	}{
		{0, 0, "True", false},
		{9, 0, "True", false},
		{10, 0, "True", true},
		{12, 1, "True", false}, // it crashed between two looks
		{31, 1, "True", false},
		{32, 1, "True", true},
		{34, 1, "False", false},
		{36, 1, "True", false},
	} {
		objects, err := parseObjects(fmt.Sprintf(`{"kind": "Node", "status": {"conditions": [{"type": "Ready", "status": "True"}]}}
			{"kind": "Pod", "metadata": {"name": "kube-proxy"},
			 "status": {"conditions": [{"type": "Ready", "status": %q}], "containerStatuses": [{"restartCount": %d}]}}`, look.ready, look.restarts))
		if err != nil {
			t.Fatal(err)
		}
		got := uptimes.Steady(objects, start.Add(time.Duration(look.second)*time.Second))
		if !got[0].Ready() || got[1].Ready() != look.steady || objects[1].Ready() != (look.ready == "True") {
			t.Errorf("%+v gave %+v", look, got)
		}
	}
}
