package network

import (
	"os/exec"
	"strings"
	"testing"
)

// watchedNode stands in for the host. Each argument is its state for one round: t for
// the table, q for the queue and d for a running daemon.
const watchedNode = `
state=$1 round=0
has() { case $state in *$1*) ;; *) return 1 ;; esac; }
nft() { ! has t || echo 'table inet kube-network-policies'; }
grep() { case $* in *nfnetlink_queue) has q ;; *) command grep "$@" ;; esac; }
killall() { has d && { [ "$1" != -KILL ] || echo "$round" >&2; }; }
sleep() { :; }
states="$* "
wait() {
	states=${states#* } round=$((round + 1))
	state=${states%% *}
	[ -n "$state" ] || exit 0
}
`

func TestWatchRules(t *testing.T) {
	watch, err := files.ReadFile("scripts/watch-rules.sh")
	if err != nil {
		t.Fatal(err)
	}
	deaf := func(rounds int) string { return strings.Repeat("td ", rounds) }
	for name, c := range map[string]struct{ states, killedIn string }{
		"healthy":                     {"d d tqd tqd tqd tqd tqd tqd", ""},
		"waiting for the API at boot": {"d d d d d d d d", ""},
		"the table is taken":          {"tqd qd d d tqd", "1"},
		"no queue":                    {deaf(4) + "tqd", "3"},
		"the kubelet is backing off":  {"tqd t t t t t t " + deaf(3) + "tqd", ""},
		"a slow start gets longer":    {deaf(24), "3 10 23"},
		"a good start is remembered":  {deaf(4) + "tqd " + deaf(4), "3 8"},
	} {
		t.Run(name, func(t *testing.T) {
			var kills strings.Builder
			cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-ec", watchedNode + string(watch), "sh"}, strings.Fields(c.states)...)...)
			cmd.Stderr = &kills
			err := cmd.Run()
			if got := strings.Join(strings.Fields(kills.String()), " "); err != nil || got != c.killedIn {
				t.Errorf("the daemon was killed in rounds %q, want %q: %v", got, c.killedIn, err)
			}
		})
	}
}
