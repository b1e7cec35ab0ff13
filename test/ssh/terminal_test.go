package ssh_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/creack/pty"
)

// terminal is a program that runs on a terminal, as a user would start it.
type terminal struct {
	cmd      *exec.Cmd
	keyboard *os.File
	ended    atomic.Bool
	fault    error // set before ended
	expected int   // how much of the screen has been matched

	mu     sync.Mutex
	screen strings.Builder
}

func (t *terminal) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.Write(data)
}

func (t *terminal) shown() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.String()
}

func (s *script) start(args []string) {
	// env looks the program up on the script's path.
	t := &terminal{cmd: exec.Command("env", args...)}
	t.cmd.Dir = s.MkAbs(".")
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "TERM", "SSH_AUTH_SOCK"} {
		t.cmd.Env = append(t.cmd.Env, name+"="+s.Getenv(name))
	}
	var err error
	t.keyboard, err = pty.StartWithSize(t.cmd, &pty.Winsize{Rows: 50, Cols: 500})
	s.Check(err)
	s.Defer(func() {
		_ = t.cmd.Process.Signal(syscall.SIGTERM)
		_ = t.keyboard.Close()
	})
	go func() {
		_, _ = io.Copy(t, t.keyboard) // a terminal ends with an error
		t.fault = t.cmd.Wait()
		t.ended.Store(true)
	}()
	s.terminal = t
}

func (s *script) expect(args []string) {
	t, pattern := s.terminal, regexp.MustCompile(args[0])
	var found []int
	s.eventually(func() bool {
		ended := t.ended.Load()
		found = pattern.FindStringIndex(t.shown()[t.expected:])
		return found != nil || ended
	}, t.shown)
	if found == nil {
		s.Fatalf("the program has ended:\n%s", t.shown())
	}
	t.expected += found[1]
}

func (s *script) send(keys string) {
	_, err := s.terminal.keyboard.WriteString(keys)
	s.Check(err)
}

func (s *script) typeLine(args []string) { s.send(args[0] + "\r") }

func (s *script) press(args []string) { s.send(map[string]string{"ctrl-c": "\x03"}[args[0]]) }

func (s *script) signal(args []string) {
	s.Check(s.terminal.cmd.Process.Signal(map[string]os.Signal{"TERM": syscall.SIGTERM, "HUP": syscall.SIGHUP}[args[0]]))
}

func (s *script) finish(args []string) {
	t := s.terminal
	s.eventually(t.ended.Load, t.shown)
	fmt.Fprint(s.Stdout(), strings.ReplaceAll(t.shown(), "\r\n", "\n"))
	s.wantCode(t.fault, args[0])
	usage, _ := t.cmd.ProcessState.SysUsage().(*syscall.Rusage)
	// The race detector takes several times the memory that it watches.
	measurable := runtime.GOOS == "linux" && !strings.Contains(os.Getenv("GOFLAGS"), "-race")
	if peak := int(usage.Maxrss >> 10); len(args) > 1 && measurable && peak > s.number(args[1]) {
		s.Fatalf("the peak memory is %d MB", peak)
	}
}
