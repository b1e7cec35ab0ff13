// Package engine runs Ansible playbooks.
//
//	summary, err := engine.Run(ctx, engine.Options{
//		Playbooks: []string{"site.yml"},
//		Inventory: []string{"hosts.yaml"},
//		Listener:  func(e event.Event) { ... },
//	})
//
// The engine prints nothing: all that happens reaches the Listener. Like
// ansible-playbook it reads ansible.cfg and the ANSIBLE_* variables, and a
// field of Options that is set outranks them.
package engine

import (
	"context"
	"errors"
	"time"

	"gplay/engine/event"
	"gplay/modules"
)

// Options says what to run and how. Most fields are ansible-playbook's flags.
type Options struct {
	Playbooks []string
	// Task, if set, runs in place of playbooks.
	Task *SingleTask
	// Inventory holds files, folders, scripts, or lists such as "a,b,".
	Inventory []string
	Limit     string
	// OnlyHosts, unless nil, limits the run further to the hosts of these names.
	OnlyHosts []string
	// ExtraVars each hold name=value words, YAML or JSON, or "@FILE".
	ExtraVars []string

	Tags, SkipTags     []string
	Phases, SkipPhases []string
	// WithDeps adds the phases that the selected ones need. NoDeps runs a
	// selection that lacks them.
	WithDeps, NoDeps bool
	StartAtTask      string
	// Step asks before each task.
	Step bool

	Check, Diff   bool
	ForceHandlers bool
	FlushCache    bool
	// Forks is how many hosts work at once. The default is 100.
	Forks     int
	Verbosity int

	Connection, User, PrivateKey, Password string
	SSHCommonArgs, SSHExtraArgs            string
	// Timeout bounds each step of connecting.
	Timeout time.Duration

	Become                                   bool
	BecomeMethod, BecomeUser, BecomePassword string

	// VaultIDs each have the form [LABEL@]SOURCE, where a source is a file, a
	// script or "prompt".
	VaultIDs []string
	// Modules add to the shipped ones, and ModulePath holds library folders.
	Modules    []*modules.Module
	ModulePath []string

	// Listener hears of all that happens, one event at a time.
	Listener func(event.Event)
	// Stream asks for event.Output.
	Stream bool
	// Prompt asks the user for a line. It is nil when there is no user.
	Prompt func(ctx context.Context, question string, echo bool) (string, error)
	// Stop, once closed, lets running tasks end and starts no more. Ending the
	// context kills them.
	Stop <-chan struct{}
}

// SingleTask is one module to run on the hosts that match a pattern.
type SingleTask struct {
	Pattern, Module string
	// Args holds name=value words, a command line, or JSON.
	Args string
}

// Summary is how a run ended.
type Summary struct {
	Hosts []event.HostCounts
	// Failed and Unreachable name the hosts that did not get to the end.
	Failed, Unreachable []string
}

// ErrInterrupted is the error of a run that Options.Stop or the context ended.
var ErrInterrupted = errors.New("the run was interrupted")

// Run loads the playbooks and runs them. Hosts that fail are in the Summary,
// and are not an error. If loading fails, nothing runs and the error is a
// *LoadError.
func Run(ctx context.Context, options Options) (Summary, error) {
	p, err := load(ctx, options, false)
	if err != nil {
		return Summary{}, err
	}
	return newRun(p).all()
}
