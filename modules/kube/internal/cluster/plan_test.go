package cluster

import (
	"slices"
	"strings"
	"testing"
)

func mustPlan(t *testing.T, s State, target string) Plan {
	t.Helper()
	plan, err := s.Plan(target, nil)
	wantError(t, err)
	return plan
}

func TestCurrentDoesNotDependOnTheTarget(t *testing.T) {
	s := running(t)
	setVersion(&s.Nodes[1], "v1.34.3", "v1.33.4")
	current := func(target string) []string {
		plan := mustPlan(t, s, target)
		column := []string{plan.Current}
		for _, n := range plan.Nodes {
			for _, c := range slices.Concat(n.Components, plan.Addons) {
				column = append(column, n.Name+c.Name+c.Current)
			}
		}
		return column
	}
	for _, target := range []string{"1.34.3", "v1.34.3"} {
		if !slices.Equal(current(target), current("")) {
			t.Errorf("with %s: %v\nwithout: %v", target, current(target), current(""))
		}
	}
}

func TestPlanRefuses(t *testing.T) {
	for target, phrase := range map[string]string{
		"1.33.3": "downgrade: v1.33.4 -> v1.33.3", "1.36.1": "v1.33.4 -> v1.34.x -> v1.35.x -> v1.36.1",
		"1.34": "not a version", "latest": "not a version", "2.0.0": "not supported",
	} {
		_, err := running(t).Plan(target, nil)
		wantError(t, err, phrase)
	}
}

func TestPlanResumes(t *testing.T) {
	const old, target = "v1.33.4", "v1.34.3"
	s := running(t)
	wantSteps := func(want string) {
		t.Helper()
		var got []string
		for _, n := range mustPlan(t, s, target).Nodes {
			if len(n.Steps) > 0 {
				words := strings.Fields(n.Steps[1])
				got = append(got, n.Name+":"+words[len(words)-1])
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
	wantSteps("cp1:apply cp2:node cp3:node w1:node")
	setVersion(&s.Nodes[1], target, old) // killed in "apply", on another host than today's first
	wantSteps("cp2:apply cp1:node cp3:node w1:node")
	s.Version = target
	wantSteps("cp2:apply cp1:node cp3:node w1:node")
	s.Nodes[1].Kubelet, s.Nodes[1].Drained = target, true
	wantSteps("cp2:uncordon cp1:node cp3:node w1:node")
	for i := range s.Nodes {
		setVersion(&s.Nodes[i], target, target)
		s.Nodes[i].Drained = false
	}
	wantSteps("")
	if plan := mustPlan(t, s, target); plan.UpToDate || !plan.Mixed {
		t.Errorf("kube-proxy lags, but: %+v", plan)
	}
}

func TestObstacles(t *testing.T) {
	s := running(t)
	wantError(t, s.Obstacles(mustPlan(t, s, "1.34.3")).Err())
	wantError(t, s.Obstacles(mustPlan(t, s, "")).Err(), "no target")
	s.Play, s.Machines["cp3"], s.Nodes[3].Ready = []string{"w1"}, sick("cp3"), false
	wantError(t, s.Obstacles(mustPlan(t, s, "1.34.3")).Err(), "cp1 must be upgraded first", "cp3: the control plane is not healthy", "w1 is not Ready")
}

func TestPlanShowsTheImagesOfTheTargetUnlessPinned(t *testing.T) {
	s := running(t)
	s.Live.Cluster = "dns: {imageTag: v1.0.0}"
	plan, err := s.Plan("1.34.3", map[string]string{"etcd": "3.6.5-0", "coredns": "v1.12.1"})
	wantError(t, err)
	if !slices.Contains(plan.Nodes[0].Components, Component{"etcd", "", "3.6.5-0"}) || plan.Addons[0] != (Component{"coredns", "v1.12.0", "v1.0.0"}) {
		t.Errorf("got %+v", plan)
	}
}

func TestAKubeletThatNeedsCgroupV2IsRefused(t *testing.T) {
	s := running(t)
	s.Machines["w1"] = with(worker("w1"), func(m *Machine) { m.CgroupV1 = true })
	plan := mustPlan(t, s, "1.34.3")
	wantError(t, s.Obstacles(plan).Err())
	plan.Target = "v1.35.0"
	wantError(t, s.Obstacles(plan).Err(), "w1: the host has cgroup v1")
	s.Live.Kubelet = "failCgroupV1: false"
	wantError(t, s.Obstacles(plan).Err())
}

func TestAKubeadmThatWouldNotFindAWorkerIsRefused(t *testing.T) {
	s := running(t)
	s.Machines["cp1"] = with(s.Machines["cp1"], func(m *Machine) { m.Hostname = "server-1" })
	s.Machines["w1"] = with(worker("w1"), func(m *Machine) { m.Hostname = "w1" })
	wantError(t, s.Obstacles(mustPlan(t, s, "1.34.1")).Err())
	s.Machines["w1"] = with(worker("w1"), func(m *Machine) { m.Hostname = "server-4" })
	wantError(t, s.Obstacles(mustPlan(t, s, "1.34.2")).Err())
	for _, target := range []string{"1.34.0", "1.34.1"} {
		wantError(t, s.Obstacles(mustPlan(t, s, target)).Err(), "w1: kubeadm v"+target, "(server-4)")
	}
}
