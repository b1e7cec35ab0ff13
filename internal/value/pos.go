package value

import (
	"fmt"
	"strings"
)

// Source is a file that the user wrote.
type Source struct {
	Name string
	// Text is empty when it must not be shown, as for a vaulted file.
	Text string
}

// Pos is a place in a Source. The zero Pos is nowhere.
type Pos struct {
	Source    *Source
	Line, Col int32
}

// File returns the name of the file, or "".
func (p Pos) File() string {
	if p.Source == nil {
		return ""
	}
	return p.Source.Name
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File()
	}
	return fmt.Sprintf("%s:%d", p.File(), p.Line)
}

// SourceLine returns the text of p's line, or "".
func (p Pos) SourceLine() string {
	if p.Source == nil {
		return ""
	}
	number := int32(0)
	for line := range strings.Lines(p.Source.Text) {
		if number++; number == p.Line {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}

// Error is a fault at a place in the user's files.
type Error struct {
	Pos Pos
	Err error
}

// Errorf returns an *Error at pos.
func Errorf(pos Pos, format string, args ...any) error {
	return &Error{Pos: pos, Err: fmt.Errorf(format, args...)}
}

func (e *Error) Error() string {
	if e.Pos.Source == nil {
		return e.Err.Error()
	}
	return e.Pos.String() + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }
