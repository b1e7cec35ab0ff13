// Package firewall holds the modules iptables, ufw and firewalld. Each spells the
// task in its program's words, and lets that program say whether it is a change.
package firewall

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gplay/internal/fault"
	"gplay/modules"
	"gplay/modules/internal/kit"
	"gplay/modules/internal/kit/fileops"
	"gplay/modules/internal/kit/steps"
)

// Iptables is the module iptables.
var Iptables = modules.Define(modules.Info{
	Name: "iptables", ReadAhead: true, CheckMode: true,
	Summary: "Keeps one rule, chain or policy in the running firewall. It saves nothing for the next boot.",
	Rules: []modules.Rule{
		modules.Exclusive("set_dscp_mark", "set_dscp_mark_class"), modules.AllOf("chain").If("flush", "False"),
	},
	Notes: []string{
		"`flush` is a change only if there were rules. `chain_management` also makes the chain that a rule needs. A chain that is missing without it is an error, where Ansible reports a change and does nothing.",
		"A leading ! negates only matches, so a comment or a log prefix may begin with one. The returned `rule` includes a target that is only implied.",
	},
}, runIptables)

type iptablesArgs struct {
	Table       string  `arg:"table" default:"filter" choices:"filter,nat,mangle,raw,security" doc:"The table."`
	Chain       string  `arg:"chain" doc:"The chain. Only flush can do without."`
	State       string  `arg:"state" default:"present" choices:"absent,present" doc:"Whether the chain has the rule."`
	Action      string  `arg:"action" default:"append" choices:"append,insert" doc:"Where a new rule goes: last, or first."`
	Position    string  `arg:"rule_num" doc:"The place of a rule that is inserted, from 1."`
	Counters    string  `arg:"set_counters" doc:"The packets and bytes that a new rule's counters start at."`
	IPVersion   string  `arg:"ip_version" default:"ipv4" choices:"ipv4,ipv6,both" doc:"The firewall to change."`
	Flush       bool    `arg:"flush" doc:"Remove all rules of the chain, or of the table."`
	Policy      string  `arg:"policy" choices:"ACCEPT,DROP,QUEUE,RETURN" doc:"Set a built-in chain's policy, and nothing else."`
	ManageChain bool    `arg:"chain_management" doc:"Make the chain if it is missing, or with state absent and no rule, remove it."`
	Wait        *string `arg:"wait" doc:"The seconds to wait for the xtables lock."`
	Numeric     bool    `arg:"numeric" doc:"Look up no names while reading the rules. That is always so."`
	ruleArgs
}

type iptablesResult struct {
	modules.Result
	IPVersion   string  `result:"ip_version" doc:"The option of that name."`
	Table       string  `result:"table" doc:"The table."`
	Chain       *string `result:"chain" doc:"The chain."`
	Flush       bool    `result:"flush" doc:"The option of that name."`
	Rule        string  `result:"rule" doc:"The rule, as iptables takes it."`
	State       string  `result:"state" doc:"present or absent."`
	ManageChain bool    `result:"chain_management" doc:"The option of that name."`
	Wait        *string `result:"wait" doc:"The option of that name."`
	*steps.Failure
}

// firewall is the task's view of iptables or ip6tables.
type firewall struct {
	*iptablesArgs
	program       string
	rule          rule
	listing, test *steps.Step
}

func (f *firewall) call(b *steps.Script, verb string, words ...string) *steps.Step {
	argv := []string{f.program, "-t", f.Table}
	if f.Wait != nil {
		argv = append(append(argv, "-w"), strings.Fields(*f.Wait)...)
	}
	return b.Exec(slices.Concat(argv, []string{verb}, kit.FlagIf(f.Chain != "", f.Chain), words)...)
}

func (a *iptablesArgs) check() error {
	switch {
	case a.Flush && a.Policy != "":
		return errors.New("parameters are mutually exclusive: flush|policy")
	case a.Flush && a.Chain == "":
		return nil
	}
	return fault.Join(kit.PlainNames("chain", "", a.Chain), a.ruleArgs.check())
}

func runIptables(ctx context.Context, t *modules.Task, a *iptablesArgs) (*iptablesResult, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	var look, change steps.Script
	var firewalls []*firewall
	for _, program := range slices.Concat(kit.FlagIf(a.IPVersion != "ipv6", "iptables"), kit.FlagIf(a.IPVersion != "ipv4", "ip6tables")) {
		f := &firewall{iptablesArgs: a, program: program, rule: a.words(program == "ip6tables")}
		f.listing = f.call(&look, "-S")
		if len(f.rule) > 0 && a.Chain != "" {
			f.test = f.call(&look, "-C", f.rule...)
		}
		firewalls = append(firewalls, f)
	}
	if err := look.Query(ctx, t); err != nil {
		return nil, err
	}
	for _, f := range firewalls {
		if err := f.plan(&change, t.Check); err != nil {
			return nil, err
		}
	}
	result := &iptablesResult{
		IPVersion: a.IPVersion, Table: a.Table, Chain: kit.OrNil(a.Chain), Flush: a.Flush,
		Rule: strings.Join(firewalls[0].rule, " "), State: a.State, ManageChain: a.ManageChain, Wait: a.Wait,
	}
	for _, s := range change.Steps {
		s.Must("")
	}
	commands := commandLines(&change)
	if err := change.Apply(ctx, t); err != nil {
		result.Failure = steps.FailureIn(err)
		return result, err
	}
	result.Changed = len(commands) > 0
	if result.Changed && t.Diff {
		result.Diff = []modules.Diff{{After: fileops.JoinLines(commands)}}
	}
	return result, nil
}

// plan adds the calls that are needed. In check mode a missing chain may be an earlier task's to make.
func (f *firewall) plan(b *steps.Script, check bool) error {
	const noSuchChain = 1
	hasChain, listed := f.listing.OK(), "\n"+f.listing.Stdout
	switch {
	case f.listing.Code > noSuchChain || (!hasChain && (f.Flush || f.Policy != "") && !check):
		return f.listing.Err()
	case f.Flush:
		if strings.Contains(listed, "\n-A ") {
			f.call(b, "-F")
		}
	case f.Policy != "":
		if !strings.Contains(listed, "\n-P ") {
			return fmt.Errorf("%s has no policy: only built-in chains do", f.Chain)
		}
		if !strings.Contains(listed, "\n-P "+f.Chain+" "+f.Policy+"\n") {
			f.call(b, "-P", f.Policy)
		}
	case f.State == "absent":
		return f.planRemoval(b, hasChain)
	case !hasChain && !f.ManageChain && !check:
		return fmt.Errorf("the table %s has no chain %s, and chain_management is off", f.Table, f.Chain)
	default:
		f.planAddition(b, hasChain)
	}
	return nil
}

func (f *firewall) planRemoval(b *steps.Script, hasChain bool) error {
	const badRule = 2 // also for a jump to a chain that is gone
	switch {
	case f.test == nil && hasChain && f.ManageChain:
		f.call(b, "-X")
	case f.test != nil && f.test.OK():
		f.call(b, "-D", f.rule...)
	case f.test != nil && f.test.Code > badRule:
		return f.test.Err()
	}
	return nil
}

func (f *firewall) planAddition(b *steps.Script, hasChain bool) {
	if !hasChain && f.ManageChain {
		f.call(b, "-N")
	}
	if f.test == nil || f.test.OK() {
		return
	}
	counters := strings.Fields(strings.ReplaceAll(f.Counters, ",", " "))
	words := slices.Concat(f.rule, kit.FlagIf(len(counters) > 0, "-c"), counters)
	if f.Action == "insert" {
		f.call(b, "-I", append(kit.FlagIf(f.Position != "", f.Position), words...)...)
	} else {
		f.call(b, "-A", words...)
	}
}
