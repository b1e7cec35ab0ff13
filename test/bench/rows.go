package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// play returns gplay's job for a playbook on a number of hosts.
func (b *bench) play(playbook string, hosts, port int, proof string, args ...string) job {
	inventory := filepath.Join(b.dir, fmt.Sprintf("hosts-%d-%d.yaml", hosts, port))
	_ = os.WriteFile(inventory, []byte(b.server.Inventory(hosts, port)), 0o600) // the job then fails
	return job{argv: slices.Concat([]string{b.gplay, "-i", inventory, playbook}, args), proof: proof}
}

func (b *bench) fleetJob(hosts, port int) job {
	return b.play("fleet.yml", hosts, port, "h2 : ok=16 changed=9 unreachable=0 failed=0 skipped=1")
}

func (b *bench) logicJob(hosts int) job {
	return b.play("logic.yml", hosts, b.server.Port, fmt.Sprintf("h%d : ok=5 changed=0", hosts))
}

// ansibleJob has Ansible do j at its best: with pipelining, and one shared
// connection for each host.
func (b *bench) ansibleJob(j job, env ...string) job {
	sockets := filepath.Join(b.dir, "cp"+rand.Text()[:4])
	j.argv = slices.Concat([]string{b.ansible}, j.argv[1:], []string{
		"-f", "20", "-e", "ansible_python_interpreter=/usr/bin/python3", "-e", `{"ansible_control_path": "` + sockets + `{{ inventory_hostname }}"}`,
	})
	j.env = append(env, "ANSIBLE_PIPELINING=1", "ANSIBLE_HOME="+filepath.Join(b.dir, "ansible"))
	return j
}

func (b *bench) fleet() error {
	const work = "fleet.yml, 20 hosts"
	j := b.fleetJob(20, b.server.Port)
	costs, err := b.medians(j, b.floorJob(20, b.server.Port, fleetOperations), b.floorJob(20, b.server.Port, fleetActions))
	if err != nil {
		return err
	}
	atMost(work, costs[0], fmt.Sprintf("floor of %d operations", fleetOperations), costs[1], 1.5)
	atMost(work, costs[0], fmt.Sprintf("floor of %d operations", fleetActions), costs[2], 1.5)
	if b.ansible != "" {
		err = b.rival(work, costs[0], "Ansible", b.ansibleJob(j), 80)
	}
	if b.mitogen != "" {
		mitogen := b.ansibleJob(j, "ANSIBLE_STRATEGY=mitogen_linear", "ANSIBLE_STRATEGY_PLUGINS="+filepath.Join(b.mitogen, "plugins", "strategy"))
		err = errors.Join(err, b.rival(work, costs[0], "Mitogen", mitogen, 15))
	}
	return err
}

func (b *bench) rival(work string, gplay cost, name string, j job, goal float64) error {
	other, err := b.once(j)
	if err == nil {
		faster(work, gplay, name, other, goal)
	}
	return err
}

// growth compares a job with the same on a tenth of the hosts.
func (b *bench) growth(work string, small, large job, megabytes float64) error {
	costs, err := b.medians(small, large)
	if err == nil {
		atMost(work, costs[1], "a tenth of the hosts", costs[0], 12)
		memory(work, costs[1], megabytes)
	}
	return err
}

func (b *bench) largeFleet() error {
	return b.growth("fleet.yml, 200 hosts", b.fleetJob(20, b.server.Port), b.fleetJob(200, b.server.Port), 200)
}

func (b *bench) largeLogic() error {
	return b.growth("logic.yml, 5,000 hosts", b.logicJob(500), b.logicJob(5000), 500)
}

func (b *bench) logic() error {
	const work = "logic.yml, 500 hosts"
	j := b.logicJob(500)
	costs, err := b.medians(j)
	if err != nil {
		return err
	}
	if b.ansible == "" {
		line(work, costs[0].String(), "", "", "", false)
		return nil
	}
	return b.rival(work, costs[0], "Ansible", b.ansibleJob(j), 300)
}

func (b *bench) delay() error {
	proxy, err := b.server.Proxy(50 * time.Millisecond)
	if err != nil {
		return err
	}
	defer proxy.Close()
	costs, err := b.medians(b.fleetJob(20, proxy.Port), b.floorJob(20, proxy.Port, fleetOperations))
	if err != nil {
		return err
	}
	line("fleet.yml, 20 hosts, 50 ms a round trip", costs[0].String(), "floor: "+costs[1].String(), fmt.Sprintf("%.2f times its time", costs[0].over(costs[1])), "", false)
	count := func(kind string) int {
		before := proxy.RoundTrips()
		_, fault := b.once(b.play("trips.yml", 1, proxy.Port, "failed=0", "-e", "kind="+kind))
		err = errors.Join(err, fault)
		return proxy.RoundTrips() - before
	}
	const repeats = 20 // as in trips.yml
	base := count("none")
	for _, task := range []struct {
		kind, work string
		goal       int
	}{{"command", "a command", 1}, {"unchanged", "an unchanged file", 1}, {"changed", "a changed file", 2}} {
		// Logging in takes a trip more or less from run to run.
		if trips := (count(task.kind) - base + repeats/2) / repeats; err == nil {
			line("round trips for "+task.work, strconv.Itoa(trips), "", "", strconv.Itoa(task.goal), trips <= task.goal)
		}
	}
	return err
}

func (b *bench) underASecond(work string, j job) error {
	costs, err := b.medians(j)
	if err == nil {
		line(work, costs[0].String(), "", "", "under 1 s", costs[0].wall < time.Second)
	}
	return err
}

func (b *bench) inventory() error {
	return b.underASecond("listing 100,000 hosts", b.play("logic.yml", 100000, b.server.Port, "h100000", "--list-hosts"))
}

func (b *bench) syntax() error {
	if b.kubespray == "" {
		skip("the row syntax", "name a checkout of kubespray with -kubespray")
		return nil
	}
	return b.underASecond("`--syntax-check` of kubespray's cluster.yml", job{
		argv: []string{b.gplay, "-i", "inventory/sample/inventory.ini", "--syntax-check", "cluster.yml"}, dir: b.kubespray, proof: "playbook: cluster.yml",
	})
}

func (b *bench) copy() error {
	const work, size = "copying 1 GB", 1_000_000_000
	// Each run starts by removing whatever is called fs.
	source, target := filepath.Join(b.dir, "large"), filepath.Join(b.dir, "fs")
	file, err := os.Create(source)
	if err != nil {
		return err
	}
	defer os.Remove(source)
	_, err = io.CopyN(file, mathrand.NewChaCha8([32]byte{}), size)
	if err = cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	s := b.server
	scp := job{argv: slices.Concat([]string{"scp"}, strings.Fields(s.Args()), []string{"-i", s.KeyFile, "-P", strconv.Itoa(s.Port), source, s.User + "@127.0.0.1:" + target})}
	costs, err := b.medians(b.play("copy.yml", 1, s.Port, "changed=1", "-e", "source="+source, "-e", "target="+target), scp)
	if err == nil {
		atMost(work, costs[0], "scp", costs[1], 1.3)
		memory(work, costs[0], 100)
	}
	return err
}
