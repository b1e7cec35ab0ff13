package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// terminalPrompt returns a way to ask the user, or nil if input is no terminal.
func terminalPrompt() func(context.Context, string, bool) (string, error) {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return nil
	}
	return readLine
}

// readLine asks on standard error, and reads one line of standard input.
func readLine(ctx context.Context, question string, echo bool) (string, error) {
	return readLineFrom(ctx, os.Stdin, question, echo)
}

func readLineFrom(ctx context.Context, file *os.File, question string, echo bool) (string, error) {
	fd, input := int(file.Fd()), cancellableInput{ctx, file}
	state, err := term.MakeRaw(fd)
	if err != nil {
		fmt.Fprint(os.Stderr, question)
		return readPiped(input)
	}
	defer func() { _ = term.Restore(fd, state) }()
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{input, os.Stderr}, "")
	if width, height, err := term.GetSize(fd); err == nil && width > 0 {
		_ = editor.SetSize(width, height)
	}
	// Only the last line of a question is the editor's to redraw.
	cut := strings.LastIndexByte(question, '\n') + 1
	fmt.Fprint(editor, question[:cut])
	var line string
	if editor.SetPrompt(question[cut:]); echo {
		line, err = editor.ReadLine()
	} else {
		line, err = editor.ReadPassword(question[cut:])
	}
	if errors.Is(err, io.EOF) {
		// In raw mode Ctrl-C is only a byte, so pass it on as the signal.
		fmt.Fprint(os.Stderr, "\r\n")
		return "", errors.Join(errors.New("the question was not answered"), unix.Kill(os.Getpid(), unix.SIGINT))
	}
	return line, err
}

// readPiped reads byte by byte, to leave the next answer where it is.
func readPiped(input io.Reader) (string, error) {
	var line []byte
	for next := make([]byte, 1); ; line = append(line, next[0]) {
		_, err := io.ReadFull(input, next)
		if err != nil && line == nil {
			return "", fmt.Errorf("there is no answer on standard input: %w", err)
		}
		if err != nil || next[0] == '\n' {
			return strings.TrimSuffix(string(line), "\r"), nil
		}
	}
}

// cancellableInput is a file whose reads end with a context.
type cancellableInput struct {
	ctx  context.Context
	file *os.File
}

func (c cancellableInput) Read(into []byte) (int, error) {
	fd := int(c.file.Fd())
	for c.ctx.Err() == nil {
		var ready unix.FdSet
		ready.Set(fd)
		wait := unix.NsecToTimeval(int64(100 * time.Millisecond))
		if count, err := unix.Select(fd+1, &ready, nil, nil, &wait); count > 0 || (err != nil && !errors.Is(err, unix.EINTR)) {
			return c.file.Read(into[:1])
		}
	}
	return 0, c.ctx.Err()
}
