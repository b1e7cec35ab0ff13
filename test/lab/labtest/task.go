//go:build linux

package labtest

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// task runs one task, and asserts its outcome and any conditions on its result, r.
func (s *script) task(ts *testscript.TestScript, args []string) error {
	hosts, outcome, task, conditions := args[0], args[1], args[2], args[3:]
	play := fmt.Sprintf("- hosts: %q\n  gather_facts: false\n  diff: true\n  tasks:\n", hosts)
	run := func(keywords, outcome string, conditions ...string) {
		that := []string{strconv.Quote("outcome == '" + outcome + "'")}
		for _, condition := range conditions {
			that = append(that, strconv.Quote(condition))
		}
		play += fmt.Sprintf("    - {%s, register: r, ignore_errors: true%s}\n", task, keywords)
		play += fmt.Sprintf("    - assert: {that: [%s], quiet: true, fail_msg: '{{ outcome }}: {{ r }}'}\n", strings.Join(that, ", "))
		play += `      vars: {outcome: "{{ 'failed' if r is failed else 'changed' if r is changed else 'ok' }}"}` + "\n"
	}
	switch outcome {
	case "ok", "changed", "failed":
		run("", outcome, conditions...)
	case "converges":
		run(", check_mode: true", "changed")
		run("", "changed", conditions...)
		run("", "ok")
	default:
		ts.Fatalf("the outcome is ok, changed, failed or converges, not %q", outcome)
	}
	for name := range strings.SplitSeq(hosts, ",") {
		_, err := s.lab.Host(name) // a play for no host would pass
		ts.Check(err)
	}
	ts.Check(os.WriteFile(ts.MkAbs(".task.yml"), []byte(play), 0o600))
	return s.gplay(ts, []string{ts.MkAbs(".task.yml")})
}
