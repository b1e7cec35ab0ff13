package system

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"gplay/modules"
	"gplay/modules/internal/fileops"
)

// batch is a list of shell steps that run in one round trip, each with its own
// output and exit code. The steps' words reach no command line but their own.
type batch struct {
	steps []*step
	plain bool
}

// step is one command of a batch, and what it left once the batch has run.
type step struct {
	script   string
	words    []string
	required bool
	failure  string

	ran            bool
	code           int
	stdout, stderr string
}

// Administrative tools live in folders that an ordinary login leaves off its path.
const batchPrelude = `PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin LC_ALL=C
export PATH LC_ALL
have() { command -v "$1" >/dev/null; }
`

// hasSystemd succeeds if systemd is the running init.
const hasSystemd = `[ -d /run/systemd/system ]`

// shell adds constant shell text, with words as its $1, $2 and so on.
func (b *batch) shell(script string, words ...string) *step {
	s := &step{script: script, words: words}
	b.steps = append(b.steps, s)
	return s
}

// exec adds a program and its arguments.
func (b *batch) exec(argv ...string) *step {
	return b.shell(`have "$1" || { printf 'Failed to find required executable "%s"\n' "$1" >&2; exit 127; }; "$@"`, argv...)
}

// read adds a step that prints a file. A missing file is an empty one.
func (b *batch) read(path string) *step {
	return b.shell(`[ ! -e "$1" ] || cat -- "$1"`, path).must("")
}

// must makes the step's failure end the batch, with an error that begins with failure.
func (s *step) must(failure string) *step {
	s.required, s.failure = true, failure
	return s
}

func (s *step) ok() bool { return s.ran && s.code == 0 }

// text is the output without the space around it.
func (s *step) text() string { return strings.TrimSpace(s.stdout) }

// err describes the step's failure.
func (s *step) err() error {
	said := cmp.Or(strings.TrimSpace(s.stderr), s.text(), "exit code "+strconv.Itoa(s.code))
	if s.failure != "" {
		said = s.failure + ": " + said
	}
	return &stepError{step: s, message: said}
}

// stepError is the failure of a required step.
type stepError struct {
	step    *step
	message string
}

func (e *stepError) Error() string { return e.message }

// failedStep returns the step that caused err, or nil.
func failedStep(err error) *step {
	if failed, ok := errors.AsType[*stepError](err); ok {
		return failed.step
	}
	return nil
}

// toolFailure is what a result says of a program that failed.
type toolFailure struct {
	Code   int    `result:"rc" doc:"The exit code of a program that failed."`
	Stdout string `result:"stdout" doc:"Its output."`
	Stderr string `result:"stderr" doc:"Its error output."`
}

func describeFailure(err error) *toolFailure {
	if s := failedStep(err); s != nil {
		return &toolFailure{s.code, s.stdout, s.stderr}
	}
	return nil
}

// query is a quicker run, for steps that leave nothing in the background.
func (b *batch) query(ctx context.Context, t *modules.Task) error {
	b.plain = true
	return b.run(ctx, t)
}

// apply runs the batch, unless the task is in check mode.
func (b *batch) apply(ctx context.Context, t *modules.Task) error {
	if t.Check {
		return nil
	}
	return b.run(ctx, t)
}

// run runs the steps in order, if there are any.
func (b *batch) run(ctx context.Context, t *modules.Task) error {
	if len(b.steps) == 0 {
		return nil
	}
	mark := rand.Text()
	script := b.script(mark)
	if strings.ContainsRune(script, 0) {
		return errors.New("an option holds a null byte")
	}
	out, err := t.Host.Run(ctx, modules.Command{Script: `eval "$1"`, Args: []string{script}, Plain: b.plain})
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
		if s.ran = true; s.required && s.code != 0 {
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
