package hostops

import "bytes"

const (
	// MaxOutput is how much of a command's stdout, and of its stderr, is kept.
	MaxOutput = 64 << 20
	// MaxContent is how much file content one Look returns.
	MaxContent = 512 << 20
	// maxLiveLine is where a line without an end is cut for live output.
	maxLiveLine = 16 << 10
)

// capture keeps output up to a limit, and passes its lines on.
type capture struct {
	limit      int
	live       func(line string)
	data       []byte
	shown      int
	overflowed bool
}

func (c *capture) Write(chunk []byte) (int, error) {
	room := c.limit - len(c.data)
	c.overflowed = c.overflowed || len(chunk) > room
	c.data = append(c.data, chunk[:min(room, len(chunk))]...)
	for c.live != nil {
		rest := c.data[c.shown:]
		if end := bytes.IndexByte(rest, '\n'); end >= 0 {
			c.live(string(bytes.TrimSuffix(rest[:end], []byte{'\r'})))
			c.shown += end + 1
		} else if len(rest) >= maxLiveLine {
			c.flush()
		} else {
			break
		}
	}
	return len(chunk), nil
}

// flush shows a last line that has no end.
func (c *capture) flush() {
	if c.live != nil && c.shown < len(c.data) {
		c.live(string(c.data[c.shown:]))
		c.shown = len(c.data)
	}
}
