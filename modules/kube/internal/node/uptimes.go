package node

import "time"

// How long a pod must stay ready: one that has restarted before gets longer to do so again.
const (
	firstUptime     = 10 * time.Second
	restartedUptime = 20 * time.Second
)

// Uptimes remembers since when pods have been ready. A pod without a probe, such
// as kube-proxy, is Ready from each start to its crash, so one look proves nothing.
type Uptimes map[string]uptime

type uptime struct {
	since    time.Time
	restarts int
}

// Steady takes the objects of one look, and returns a copy in which only the
// pods that have stayed ready are Ready.
func (u Uptimes) Steady(objects []Object, now time.Time) []Object {
	steady := make([]Object, len(objects))
	for i, o := range objects {
		if o.Kind == "Pod" && !u.stayed(o, now) {
			o.Status.Conditions = nil
		}
		steady[i] = o
	}
	return steady
}

func (u Uptimes) stayed(pod Object, now time.Time) bool {
	name, restarts := pod.Metadata.Name, 0
	if !pod.Ready() {
		delete(u, name)
		return false
	}
	for _, container := range pod.Status.ContainerStatuses {
		restarts += container.RestartCount
	}
	if seen, known := u[name]; !known || seen.restarts != restarts {
		u[name] = uptime{now, restarts}
	}
	if restarts > 0 {
		return now.Sub(u[name].since) >= restartedUptime
	}
	return now.Sub(u[name].since) >= firstUptime
}
