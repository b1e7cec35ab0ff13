package plugin

import (
	"bufio"
	"cmp"
	"context"
	"embed"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"gplay/internal/host/link"
	"gplay/internal/value"
	"gplay/modules/external"
)

//go:embed python/gplay_worker/*.py
var sources embed.FS

const (
	// patience is how long a call waits for a busy worker before it gets a new
	// one. Quick filters so share a few workers, and slow lookups overlap.
	patience = 3 * time.Millisecond
	maxIdle  = 128
)

// Pool is the workers of one run. It is safe for concurrent use.
type Pool struct {
	// Folders gives those that may hold folders such as filter_plugins, and
	// those of them that are playbooks'. Both lists only grow.
	Folders func() (all, playbooks []string)
	// Options are the command line's, by the names that Ansible has for them.
	Options *value.Map
	// ExtraVars are for inventory plugins, which have no task to take them from.
	ExtraVars *value.Map
	Decrypt   value.Decrypter
	Warn      func(message string)
	// OnSecrets hears what a plugin that [Plugin.ReadsSecrets] gives, but for a lookup.
	OnSecrets func(given any)

	// skipped holds why files of plugins were not imported, by kind and collection.
	skipped sync.Map

	once    sync.Once
	idle    chan *worker
	queue   chan struct{} // held by the one call that waits for a worker
	mu      sync.Mutex    // guards the rest
	parent  *exec.Cmd
	control *net.UnixConn
	// failure is why the parent did not start. It is not tried again.
	failure error
}

// worker is one forked process.
type worker struct {
	pid     int
	socket  *net.UnixConn
	replies *bufio.Reader
	// output is where it prints, to standard output and error alike.
	output *os.File
	// folders counts those that it knows, and handles those that it was ever given.
	folders, handles int
}

func (p *Pool) take(ctx context.Context) (*worker, error) {
	p.once.Do(func() { p.idle, p.queue = make(chan *worker, maxIdle), make(chan struct{}, 1) })
	p.queue <- struct{}{}
	defer func() { <-p.queue }()
	select {
	case w := <-p.idle:
		return w, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-time.After(patience):
		return p.fork()
	}
}

func (p *Pool) release(w *worker) {
	select {
	case p.idle <- w:
	default:
		p.end(w)
	}
}

func (p *Pool) fork() (*worker, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.parent == nil && p.failure == nil {
		p.failure = p.start()
	}
	if p.failure != nil {
		return nil, p.failure
	}
	output, err := namelessFile()
	if err != nil {
		return nil, err
	}
	socket, theirs, err := link.SocketPair()
	if err != nil {
		output.Close()
		return nil, err
	}
	defer theirs.Close()
	w := &worker{socket: socket, replies: bufio.NewReader(socket), output: output, folders: -1}
	if w.pid, err = p.request("fork", syscall.UnixRights(int(theirs.Fd()), int(output.Fd()))); err != nil {
		w.close()
		return nil, fmt.Errorf("the process that runs Python plugins has ended: %w", err)
	}
	return w, nil
}

// end kills a worker, and returns its exit code, or minus the signal that ended it.
func (p *Pool) end(w *worker) int {
	w.close()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.parent == nil {
		return 0
	}
	code, _ := p.request(strconv.Itoa(w.pid), nil) // a parent that is gone leaves no code
	return code
}

func (w *worker) close() {
	w.socket.Close()
	w.output.Close()
}

// request sends the parent some files or a process's number, and reads a number.
func (p *Pool) request(text string, files []byte) (answer int, err error) {
	if _, _, err = p.control.WriteMsgUnix([]byte(text), files, nil); err == nil {
		_, err = fmt.Fscanln(p.control, &answer)
	}
	return answer, err
}

func (p *Pool) start() error {
	python, packages, err := external.FindPython()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "gplay-worker-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) // all is imported by the time that the parent answers
	if err := os.CopyFS(dir, sources); err != nil {
		return err
	}
	output, err := namelessFile()
	if err != nil {
		return err
	}
	defer output.Close()
	control, theirs, err := link.SocketPair()
	if err != nil {
		return err
	}
	// The first entry of the path would be the current folder, which is the project's.
	const program = "import sys; sys.path[0] = sys.argv[1]; from gplay_worker.parent import main; main(sys.argv[2])"
	parent := exec.Command(python, "-B", "-c", program, filepath.Join(dir, "python"), packages)
	parent.ExtraFiles, parent.Stdout, parent.Stderr = []*os.File{theirs}, output, output
	parent.Env = append(os.Environ(), "ANSIBLE_NOCOLOR=1", "ANSIBLE_FORCE_COLOR=0", "ANSIBLE_NOCOWS=1")
	// The first Ctrl-C lets running tasks end, so it must not reach the plugins.
	parent.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err = parent.Start()
	theirs.Close()
	if err != nil {
		control.Close()
		return err
	}
	if _, err := fmt.Fscanln(control, new(int)); err != nil {
		control.Close()
		err = parent.Wait()
		said := drain(output)
		return fmt.Errorf("%s could not load ansible-core: %s", python, cmp.Or(said[strings.LastIndexByte(said, '\n')+1:], fmt.Sprint(err)))
	}
	p.parent, p.control = parent, control
	return nil
}

// Close ends Python, if it was started. A later call starts it again.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.parent == nil {
		return
	}
	for len(p.idle) > 0 {
		(<-p.idle).close()
	}
	p.control.Close()
	_ = p.parent.Wait() // it ends its workers, and has no more to say
	p.parent = nil
}

// namelessFile takes what a process prints. Unlike a pipe it never makes the
// process wait, and holds all of it when the process has answered.
func namelessFile() (*os.File, error) {
	file, err := os.CreateTemp("", "gplay-output-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

const maxPrinted = 1 << 20

// drain returns the end of what was printed to file, and empties it.
func drain(file *os.File) string {
	size, _ := file.Seek(0, io.SeekCurrent) // the writer shares the offset
	if size == 0 {
		return ""
	}
	text, _ := io.ReadAll(io.NewSectionReader(file, max(0, size-maxPrinted), maxPrinted))
	_ = file.Truncate(0)
	_, _ = file.Seek(0, io.SeekStart)
	return strings.TrimSuffix(string(text), "\n")
}
