package transport

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

// errNoSession means that the server will not open one more session.
var errNoSession = errors.New("the host refuses to open a session")

// link is a way to start processes on one host.
type link interface {
	// start runs /bin/sh, on a terminal if asked, which then has no stderr.
	start(ctx context.Context, terminal bool, stdout, stderr io.Writer) (*process, error)
	dial(ctx context.Context, address string) (net.Conn, error)
	// check returns why the link is of no more use, if so. With probe it does
	// not trust a link that has been quiet.
	check(ctx context.Context, probe bool) error
	close()
}

// process is a running /bin/sh.
type process struct {
	stdin io.Writer
	// done is closed once it has ended and its output has been delivered.
	done <-chan struct{}
	// hangUp closes its input and outputs, without waiting.
	hangUp func()
}

// send writes without waiting for the process to read. A failure shows as its end.
func (p *process) send(text []byte) {
	const fitsAnyPipe = 4096
	if len(text) <= fitsAnyPipe {
		_, _ = p.stdin.Write(text)
		return
	}
	go func() { _, _ = p.stdin.Write(text) }()
}

// relay copies a process's outputs. The channel is closed when they have
// ended, or soon after exited returns if a child keeps them open.
func relay(exited func(), outputs map[io.Reader]io.Writer) <-chan struct{} {
	var copying sync.WaitGroup
	for from, to := range outputs {
		copying.Go(func() { _, _ = io.Copy(to, from) })
	}
	done := make(chan struct{})
	finish := sync.OnceFunc(func() { close(done) })
	go func() {
		exited()
		defer time.AfterFunc(lingerTime, finish).Stop()
		copying.Wait()
		finish()
	}()
	return done
}
