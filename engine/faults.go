package engine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-multierror"

	"gplay/internal/value"
)

// Fault is something wrong in the user's files or in the selection of tasks.
type Fault struct {
	// File is "" and Line is 0 where they do not apply.
	File string
	Line int
	// Source is the text of the line, unless it is secret.
	Source  string
	Message string
}

func (f Fault) String() string {
	switch {
	case f.File == "":
		return f.Message
	case f.Line == 0:
		return f.File + ": " + f.Message
	case strings.TrimSpace(f.Source) == "":
		return fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Message)
	}
	return fmt.Sprintf("%s:%d: %s\n%6d | %s", f.File, f.Line, f.Message, f.Line, f.Source)
}

// LoadError holds every fault that kept a run from starting or going on.
type LoadError struct {
	Faults []Fault
}

func (e *LoadError) Error() string {
	texts := make([]string, len(e.Faults))
	for i, fault := range e.Faults {
		texts[i] = fault.String()
	}
	if len(texts) == 1 {
		return texts[0]
	}
	return fmt.Sprintf("%d faults:\n%s", len(texts), strings.Join(texts, "\n"))
}

// loadError makes a *LoadError of the errors that are not nil, or returns nil.
func loadError(errs ...error) error {
	if faults := faultsOf(errs...); faults != nil {
		return &LoadError{Faults: faults}
	}
	return nil
}

const maxSourceLine = 200

func faultsOf(errs ...error) []Fault {
	var faults []Fault
	seen := map[Fault]bool{}
	for _, err := range flatten(errs) {
		fault := Fault{Message: err.Error()}
		if placed, ok := errors.AsType[*value.Error](err); ok && placed.Error() == fault.Message {
			line := placed.Pos.SourceLine()
			fault = Fault{
				File: displayPath(placed.Pos.File()), Line: int(placed.Pos.Line), Message: placed.Err.Error(),
				Source: strings.ToValidUTF8(line[:min(len(line), maxSourceLine)], ""),
			}
		}
		if !seen[fault] {
			seen[fault], faults = true, append(faults, fault)
		}
	}
	return faults
}

func flatten(errs []error) []error {
	var flat []error
	for _, err := range errs {
		if many, ok := errors.AsType[*multierror.Error](err); ok {
			flat = append(flat, flatten(many.Errors)...)
		} else if joined, ok := err.(interface{ Unwrap() []error }); ok {
			flat = append(flat, flatten(joined.Unwrap())...)
		} else if err != nil {
			flat = append(flat, err)
		}
	}
	return flat
}

// displayPath shortens a path below the working folder.
func displayPath(path string) string {
	if here, err := os.Getwd(); err == nil {
		if short, below := strings.CutPrefix(path, here+string(filepath.Separator)); below {
			return short
		}
	}
	return path
}
