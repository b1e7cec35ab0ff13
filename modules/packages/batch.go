package packages

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"gplay/modules"
	"gplay/modules/internal/fileops"
)

// batch is a list of shell steps that run in one round trip, each with its own
// output and exit code.
type batch struct {
	steps []*step
	// stdin is the input of the one step that reads any.
	stdin []byte
	plain bool
}

// step is one command of a batch, and what it left once the batch has run.
type step struct {
	script   string
	words    []string
	required bool
	failure  string

	code           int
	stdout, stderr string
}

// The managers' output is read in English, and none of them may ask a question.
const batchPrelude = `export PATH="$PATH:/usr/local/sbin:/usr/sbin:/sbin" LC_ALL=C.UTF-8 LANGUAGE=C
export DEBIAN_FRONTEND=noninteractive DEBIAN_PRIORITY=critical
have() { command -v "$1" >/dev/null; }
need() { have "$1" || { printf 'Failed to find required executable "%s"\n' "$1" >&2; exit 127; }; }
`

// shell adds constant shell text, with words as its $1, $2 and so on.
func (b *batch) shell(script string, words ...string) *step {
	s := &step{script: script, words: words}
	b.steps = append(b.steps, s)
	return s
}

// exec adds a program and its arguments.
func (b *batch) exec(argv ...string) *step { return b.shell(`need "$1"; "$@"`, argv...) }

// read adds a step that prints a file. A missing file is an empty one.
func (b *batch) read(path string) *step {
	return b.shell(`[ ! -e "$1" ] || cat -- "$1"`, path).must("")
}

// must makes the step's failure end the batch, with an error that begins with failure.
func (s *step) must(failure string) *step {
	s.required, s.failure = true, failure
	return s
}

// text is the output without the space around it.
func (s *step) text() string { return strings.TrimSpace(s.stdout) }

// err describes the step's failure.
func (s *step) err() error {
	said := cmp.Or(strings.TrimSpace(s.stderr), s.text(), "exit code "+strconv.Itoa(s.code))
	if s.failure != "" {
		said = s.failure + ": " + said
	}
	return errors.New(said)
}

// programOutput is what a result says of the manager, if it ran.
type programOutput struct {
	Code   int    `result:"rc,omitzero" doc:"The exit code of the package manager, if it failed."`
	Stdout string `result:"stdout" doc:"Its output, if it ran."`
	Stderr string `result:"stderr" doc:"Its error output."`
}

// with returns the output so far, which may be nil, followed by the step's.
func (o *programOutput) with(s *step) *programOutput {
	o = cmp.Or(o, &programOutput{})
	return &programOutput{s.code, o.Stdout + s.stdout, o.Stderr + s.stderr}
}

// query is a quicker run, for steps that leave nothing in the background.
func (b *batch) query(ctx context.Context, t *modules.Task) error {
	b.plain = true
	return b.run(ctx, t)
}

// run runs the steps in order, if there are any. It may be called again.
func (b *batch) run(ctx context.Context, t *modules.Task) error {
	if len(b.steps) == 0 {
		return nil
	}
	mark := rand.Text()
	script := b.script(mark)
	if strings.ContainsRune(script, 0) {
		return errors.New("an option holds a null byte")
	}
	out, err := t.Host.Run(ctx, modules.Command{Script: `eval "$1"`, Args: []string{script}, Stdin: b.stdin, Plain: b.plain})
	if err != nil {
		return err
	}
	stdout, stderr := string(out.Stdout), string(out.Stderr)
	for _, s := range b.steps {
		var code string
		s.stderr, stderr, _ = strings.Cut(stderr, mark)
		s.stdout, stdout, _ = strings.Cut(stdout, mark)
		code, stdout, _ = strings.Cut(stdout, "\n")
		if s.code, err = strconv.Atoi(code); err != nil {
			return fmt.Errorf("the host's shell ended early, with exit code %d: %s", out.Code, s.stderr)
		}
		if s.required && s.code != 0 {
			return s.err()
		}
	}
	return nil
}

// script ends each step's stdout with the mark and the exit code, and its stderr with the mark.
func (b *batch) script(mark string) string {
	var text strings.Builder
	text.WriteString(batchPrelude)
	for _, s := range b.steps {
		text.WriteString("(set --")
		for _, word := range s.words {
			text.WriteString(" " + fileops.Quote(word))
		}
		fmt.Fprintf(&text, "\n%s\n)\ncode=$?; echo %s$code; printf %[2]s >&2\n", s.script, mark)
		if s.required {
			text.WriteString("[ $code = 0 ] || exit\n")
		}
	}
	return text.String()
}

// runUnlocked repeats the batch, for up to timeout seconds, while locked says
// that another process holds the manager's lock.
func (b *batch) runUnlocked(ctx context.Context, t *modules.Task, timeout int, locked func() bool) error {
	start := time.Now()
	for {
		err := b.run(ctx, t)
		if errors.Is(err, modules.ErrUnreachable) || !locked() || time.Since(start).Seconds() >= float64(timeout) {
			return err
		}
		if err := pause(ctx, time.Second); err != nil {
			return err
		}
	}
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
