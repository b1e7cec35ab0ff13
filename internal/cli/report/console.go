package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

// refresh is how often pending text is written and the live view is drawn.
const refresh = 100 * time.Millisecond

// console gathers text into few writes, and keeps a live view below it.
type console struct {
	mu      sync.Mutex
	out     io.Writer
	pending bytes.Buffer
	// view gives the lines of the live view. It is nil if there is none.
	view  func(now time.Time) []string
	drawn int
	// paused is set while the user is asked something, and after the end.
	paused bool
	err    error
	done   chan struct{}
}

func (c *console) start() {
	c.done = make(chan struct{})
	go func() {
		ticker := time.NewTicker(refresh)
		defer ticker.Stop()
		for {
			select {
			case <-c.done:
				return
			case <-ticker.C:
				c.mu.Lock()
				c.flush(!c.paused)
				c.mu.Unlock()
			}
		}
	}()
}

// flush erases the live view, writes what is pending, and may draw the view
// again. The caller holds the lock.
func (c *console) flush(withView bool) {
	if c.pending.Len() == 0 && c.drawn == 0 && (c.view == nil || !withView) {
		return
	}
	var frame bytes.Buffer
	if c.drawn > 0 {
		fmt.Fprintf(&frame, "\r\x1b[%dA\x1b[J", c.drawn)
	}
	_, _ = c.pending.WriteTo(&frame)
	c.drawn = 0
	if c.view != nil && withView {
		if lines := c.view(time.Now()); lines != nil {
			// With wrapping off, each line takes one row at any width.
			frame.WriteString("\x1b[?7l" + strings.Join(lines, "\n") + "\n\x1b[?7h")
			c.drawn = len(lines)
		}
	}
	_, err := frame.WriteTo(c.out)
	c.err = cmp.Or(c.err, err)
}

func (c *console) pause(paused bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.paused = paused
	c.flush(false)
}

func (c *console) close() error {
	close(c.done)
	c.pause(true)
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}
