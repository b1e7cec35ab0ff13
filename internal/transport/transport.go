// Package transport runs shell scripts on hosts, locally or over SSH, as the
// login user or as another one.
//
// A [Pool] holds one [Conn] for each [Target]. A Conn connects when first used
// and keeps its shells: a [Call] is a line written to a shell's input, and its
// reply is whatever comes back before a marker that is random for each call. A
// script is defined in a shell once, as a function.
package transport

import (
	"errors"
	"fmt"
	"io"
	"time"
)

var (
	// ErrUnreachable is in the chain of an error that came from losing, or not
	// getting, the connection.
	ErrUnreachable = errors.New("unreachable")
	// ErrWrongPassword means that a login or become password was rejected. It
	// is not sent to that host again before a Reset.
	ErrWrongPassword = errors.New("incorrect password")
	// ErrNoDial means that the host's sshd does not forward connections.
	ErrNoDial = errors.New("the host does not forward connections")
)

// Options are what a Pool needs from its program.
type Options struct {
	// Warn shows a warning. It may be nil.
	Warn func(string)
	// Prompt asks for a key's passphrase, or whether to trust a host key. It is
	// nil without a terminal, and is never called twice at once.
	Prompt func(question string) (string, error)
}

// Target says how to reach a host.
type Target struct {
	// Name is the host's name in the inventory.
	Name  string
	Local bool
	Host  string
	// Port is 0 when unset.
	Port                    int
	User, Password, KeyFile string
	// Args holds options as OpenSSH's command line takes them.
	Args             string
	SkipHostKeyCheck bool
	// Timeout bounds each step of connecting. It is 10 s when unset.
	Timeout time.Duration
	// Dir is the working folder of a local host.
	Dir string

	// hops counts the hosts that lie behind a jump host.
	hops int
}

// Become says how to act as another user. The zero value stays the login user.
type Become struct {
	Method, User, Password, Exe, Flags string
}

// Call is one script to run.
type Call struct {
	// Script is POSIX shell text for a subshell. Users' text goes in Args.
	Script string
	Args   []string
	// Stdin is the script's whole input.
	Stdin []byte
	// Upload is streamed to the script's descriptor 3 once it has called
	// "gplay_ready". The script must fail unless it reads exactly all of it.
	// It needs Plain.
	Upload io.Reader
	// Stdout and Stderr receive the output, never after Run has returned.
	Stdout, Stderr io.Writer
	// Plain promises that the script leaves nothing in the background. It then
	// writes straight to the shell's output, which saves four processes.
	Plain bool
	// Inline runs a Plain script in the shell itself, which saves a process.
	// It must keep its variables local, and end with "return", never "exit".
	Inline bool
	// Repeatable lets Run send the call again if the link is lost before any
	// of its output has come.
	Repeatable bool
}

// linkError is an error that makes a host unreachable.
type linkError struct{ error }

func (e linkError) Unwrap() []error { return []error{e.error, ErrUnreachable} }

func unreachable(format string, args ...any) error {
	return linkError{fmt.Errorf(format, args...)}
}
