package fileops

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"gplay/internal/fault"
	"gplay/internal/wait"
	"gplay/modules"
	"gplay/modules/internal/kit"
)

// maxAttempts lets every host of a large play edit one delegated file.
const maxAttempts = 200

// maxRecheckSize is the size above which a file is not summed a second time to
// see whether it changed meanwhile.
const maxRecheckSize = 1 << 20

// usualPerm is what a new file has under the usual umask.
const usualPerm = 0o644

// Target is a file to write, and how.
type Target struct {
	Path string
	Options
	Safeguards
	// Follow writes to where a symbolic link at Path leads. Otherwise, or
	// if it leads nowhere, Put replaces the link.
	Follow bool
	// ReplaceLink makes Edit, which always reads through a link, put changed
	// content in the link's place.
	ReplaceLink bool
	// MakeParents creates missing folders above the file.
	MakeParents bool
	// NewMode is the mode of a new file if Options has none.
	NewMode Mode
}

// ErrLeave is what an Editor returns to leave the file alone, attributes too,
// or absent if it is. Edit then succeeds with no change.
var ErrLeave = errors.New("leave the file as it is")

// ErrIsDir is in the chain of the error for a folder in a file's place.
var ErrIsDir = errors.New("is a directory")

// Editor returns a file's new content. It is called again if the file changes
// meanwhile. old.Exists is false if there is no file yet.
type Editor func(old modules.File) (string, error)

// Put makes the target hold content and have its attributes.
func Put(ctx context.Context, t *modules.Task, target Target, content Content) (Outcome, error) {
	return Retry(ctx, func() (Outcome, error) {
		old, err := kit.Look(ctx, t.Host, target.Query())
		if err != nil {
			return Outcome{}, err
		}
		return PutOver(ctx, t, target, old, content)
	})
}

// Query is what PutOver needs to know of the target.
func (target *Target) Query() modules.Query {
	return modules.Query{Path: target.Path, Follow: target.Follow, Checksum: "sha1"}
}

// PutOver is Put for a caller that has asked target.Query itself, beside other
// things. It may return modules.ErrConflict: see Retry.
func PutOver(ctx context.Context, t *modules.Task, target Target, old modules.File, content Content) (Outcome, error) {
	if old.Exists {
		target.resolve(old)
	}
	if old.IsRegular() && content.SHA1 != "" && old.Checksum == content.SHA1 {
		return Apply(ctx, t, target.Path, old, target.Options)
	}
	var diffs []modules.Diff
	if t.Diff {
		diff, err := FetchDiff(ctx, t, target.Path, old, content)
		if err != nil {
			return Outcome{}, err
		}
		diffs = append(diffs, diff)
	}
	return write(ctx, t, target, old, content, diffs)
}

// FetchDiff reads what it takes to show how content differs from old.
func FetchDiff(ctx context.Context, t *modules.Task, path string, old modules.File, content Content) (modules.Diff, error) {
	if tooLargeForDiff(t, max(old.Size, content.Size)) {
		return tooLargeDiff(t, path), nil
	}
	var before, after bytes.Buffer
	if old.IsRegular() {
		err := t.Host.Read(ctx, path, &before)
		if errors.Is(err, modules.ErrUnreachable) {
			return modules.Diff{}, err
		}
		if err != nil {
			return modules.Diff{Prepared: fmt.Sprintf("diff skipped: %v\n", err)}, nil
		}
	}
	var err error
	if content.From != "" {
		err = t.Host.Read(ctx, content.From, &after)
	} else {
		var data []byte
		data, err = content.Bytes()
		after.Write(data)
	}
	diff := TextDiff(t, path, before.Bytes(), after.Bytes())
	diff.AfterHeader = cmp.Or(content.Name, diff.AfterHeader)
	return diff, err
}

// Edit reads the target, lets edit change the text, and writes it back.
func Edit(ctx context.Context, t *modules.Task, target Target, edit Editor) (Outcome, error) {
	target.Follow = true
	return Retry(ctx, func() (Outcome, error) {
		old, err := kit.Look(ctx, t.Host, modules.Query{Path: target.Path, Follow: true, Content: true})
		if err != nil {
			return Outcome{}, err
		}
		return editOnce(ctx, t, target, old, edit)
	})
}

func editOnce(ctx context.Context, t *modules.Task, target Target, old modules.File, edit Editor) (Outcome, error) {
	if err := target.checkKind(old); err != nil {
		return Outcome{}, err
	}
	if old.Exists && !old.Readable {
		return Outcome{}, fmt.Errorf("%s is not readable", target.Path)
	}
	text, err := edit(old)
	switch {
	case errors.Is(err, ErrLeave):
		return Outcome{File: old}, nil
	case err != nil:
		return Outcome{}, err
	}
	if old.Exists && text == string(old.Content) {
		target.resolve(old)
		return Apply(ctx, t, target.Path, old, target.Options)
	}
	var diffs []modules.Diff
	if t.Diff {
		diffs = append(diffs, TextDiff(t, target.Path, old.Content, []byte(text)))
	}
	if target.ReplaceLink && old.LinkTarget != "" {
		// The new file is as private as the one whose content it takes.
		if old.Exists {
			target.NewMode = Octal(old.Perm)
			target.Owner, target.Group = cmp.Or(target.Owner, fmt.Sprint(old.UID)), cmp.Or(target.Group, fmt.Sprint(old.GID))
		}
		if old, err = kit.Look(ctx, t.Host, modules.Query{Path: target.Path}); err != nil {
			return Outcome{}, err
		}
	} else {
		target.resolve(old)
	}
	return write(ctx, t, target, old, Text(text), diffs)
}

// Retry repeats an attempt for as long as something else changes its file.
func Retry[T any](ctx context.Context, attempt func() (T, error)) (T, error) {
	for n := 1; ; n++ {
		outcome, err := attempt()
		if !errors.Is(err, modules.ErrConflict) {
			return outcome, err
		}
		if n == maxAttempts {
			return outcome, fmt.Errorf("%w, %d times in a row", err, n)
		}
		if err := wait.For(ctx, rand.N(time.Duration(min(n, 20))*20*time.Millisecond)); err != nil {
			return outcome, err
		}
	}
}

func (target *Target) resolve(old modules.File) {
	if target.Follow && old.RealPath != "" {
		target.Path = old.RealPath
	}
}

func (target *Target) checkKind(old modules.File) error {
	switch old.Type {
	case 0, fs.ModeSymlink:
		return nil
	case fs.ModeDir:
		return fmt.Errorf("the path %s %w", target.Path, ErrIsDir)
	}
	return fmt.Errorf("the path %s is not a regular file", target.Path)
}

// ValidateCommand returns the words of the validate option, or nil.
func (s Safeguards) ValidateCommand() ([]string, error) {
	if s.Validate == "" {
		return nil, nil
	}
	if !strings.Contains(s.Validate, "%s") {
		return nil, fmt.Errorf("validate must contain %%s: %s", s.Validate)
	}
	words, err := shellquote.Split(strings.ReplaceAll(s.Validate, "%%", "%"))
	if err != nil {
		return nil, fmt.Errorf("validate: %w", err)
	}
	return words, nil
}

func write(ctx context.Context, t *modules.Task, target Target, old modules.File, content Content, diffs []modules.Diff) (Outcome, error) {
	request, fix, err := target.Request(old, Umask(ctx, t.Host))
	if err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{ContentChanged: true, AttributesChanged: fix.Needed(), Diff: diffs, File: old}
	if t.Diff && old.Exists && fix.Needed() {
		outcome.Diff = append(outcome.Diff, fix.Diff(target.Path, old).Diff())
	}
	if t.Check {
		return outcome, nil
	}
	request.From, request.Size = content.From, content.Size
	if content.From == "" {
		reader, err := content.Open()
		if err != nil {
			return Outcome{}, err
		}
		defer reader.Close()
		request.Content = reader
	}
	written, err := t.Host.Write(ctx, request)
	if err != nil {
		return Outcome{}, err
	}
	outcome.File, outcome.BackupFile = written.File, written.BackupFile
	if !old.Exists && target.Mode.Given() {
		outcome.AttributesChanged = written.File.Perm != usualPerm
	}
	relabelled, err := target.Label(ctx, t, target.Path)
	outcome.AttributesChanged = outcome.AttributesChanged || relabelled
	return outcome, err
}

// Request returns the write that replaces old, less its content, and how the
// attributes differ from the old ones.
func (target *Target) Request(old modules.File, umask func() (uint32, error)) (modules.Write, Fix, error) {
	validate, err := target.ValidateCommand()
	if err = fault.Join(err, target.Check(), target.checkKind(old)); err != nil {
		return modules.Write{}, Fix{}, err
	}
	if old.Size > maxRecheckSize {
		old.Checksum = ""
	}
	request := modules.Write{
		Path: target.Path, Seen: &old, Owner: target.Owner, Group: target.Group, Validate: validate,
		Backup: target.Backup && old.Exists, MakeParents: target.MakeParents, InPlace: target.UnsafeWrites,
	}
	if old.IsRegular() {
		fix, err := target.Fix(old, umask)
		request.Perm = fix.Perm
		return request, fix, err
	}
	mode := target.Mode
	if !mode.Given() {
		mode = target.NewMode
	}
	if mode.Given() || old.Exists {
		var perm uint32
		perm, err = mode.ResolveNew(false, umask)
		request.Perm = &perm
	}
	return request, Fix{}, err
}

// Remove deletes a file or a symbolic link, but no folder.
func Remove(ctx context.Context, t *modules.Task, path string) (Outcome, error) {
	old, err := kit.Look(ctx, t.Host, modules.Query{Path: path, Content: t.Diff})
	if err != nil || !old.Exists {
		return Outcome{}, err
	}
	if old.IsDir() {
		return Outcome{}, fmt.Errorf("the path %s %w", path, ErrIsDir)
	}
	outcome := Outcome{ContentChanged: true}
	if t.Diff {
		outcome.Diff = []modules.Diff{TextDiff(t, path, old.Content, nil)}
	}
	if !t.Check {
		if err := t.Host.Do(ctx, &modules.Remove{Path: path}); err != nil {
			return Outcome{}, err
		}
	}
	return outcome, nil
}
