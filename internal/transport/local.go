package transport

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"syscall"

	"github.com/creack/pty"
)

// localLink starts processes on the controller.
type localLink struct{ dir string }

func (l localLink) start(_ context.Context, terminal bool, stdout, stderr io.Writer) (*process, error) {
	cmd := exec.Command("/bin/sh")
	cmd.Dir = l.dir
	// A session of its own keeps the user's Ctrl-C from running commands.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	exited := func() { _ = cmd.Wait() }
	if terminal {
		tty, err := pty.Start(cmd)
		if err != nil {
			return nil, fmt.Errorf("starting a local shell on a terminal: %w", err)
		}
		done := relay(exited, map[io.Reader]io.Writer{tty: stdout})
		return &process{stdin: tty, done: done, hangUp: func() { _ = tty.Close() }}, nil
	}
	var readers, writers [3]*os.File
	var err error
	for i := 0; i < len(readers) && err == nil; i++ {
		readers[i], writers[i], err = os.Pipe()
	}
	defer closeFiles(readers[0], writers[1], writers[2])
	hangUp := func() { closeFiles(writers[0], readers[1], readers[2]) }
	if err == nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = readers[0], writers[1], writers[2]
		err = cmd.Start()
	}
	if err != nil {
		hangUp()
		return nil, fmt.Errorf("starting a local shell: %w", err)
	}
	done := relay(exited, map[io.Reader]io.Writer{readers[1]: stdout, readers[2]: stderr})
	return &process{stdin: writers[0], done: done, hangUp: hangUp}, nil
}

func closeFiles(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

func (localLink) dial(ctx context.Context, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}

func (localLink) check(context.Context, bool) error { return nil }

func (localLink) close() {}
