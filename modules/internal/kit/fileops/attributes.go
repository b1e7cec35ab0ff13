package fileops

import (
	"context"
	"strconv"
	"sync"

	"gplay/modules"
	"gplay/modules/internal/kit"
)

// Umask returns a function that asks the host for its umask, once.
func Umask(ctx context.Context, host modules.Host) func() (uint32, error) {
	return sync.OnceValues(func() (uint32, error) {
		var around modules.Surroundings
		err := host.Do(ctx, &around)
		return around.Umask, err
	})
}

// Fix is what one path's owner, group and mode lack.
type Fix struct {
	Owner, Group string
	Perm         *uint32
}

// Needed reports whether there is anything to change.
func (f Fix) Needed() bool { return f != Fix{} }

// Of returns the operation that makes the fix to path.
func (f Fix) Of(path string) *modules.SetAttributes {
	return &modules.SetAttributes{Path: path, Owner: f.Owner, Group: f.Group, Perm: f.Perm}
}

// Fix compares a file that exists with the options.
func (o *Options) Fix(file modules.File, umask func() (uint32, error)) (Fix, error) {
	var fix Fix
	if !isNamed(o.Owner, file.Owner, file.UID) {
		fix.Owner = o.Owner
	}
	if !isNamed(o.Group, file.Group, file.GID) {
		fix.Group = o.Group
	}
	if !o.Mode.Given() || file.IsLink() {
		return fix, nil
	}
	perm, err := o.Mode.Resolve(file.Perm, file.IsDir(), umask)
	// chown takes the setuid and setgid bits away.
	if perm != file.Perm || (fix.Needed() && perm&0o6000 != 0) {
		fix.Perm = &perm
	}
	return fix, err
}

func isNamed(wanted, name string, id int) bool {
	if number, err := strconv.Atoi(wanted); err == nil {
		return number == id
	}
	return wanted == "" || wanted == name
}

// Apply gives path, which file describes, the options' attributes. It does not
// follow a symbolic link.
func Apply(ctx context.Context, t *modules.Task, path string, file modules.File, options Options) (Outcome, error) {
	outcome := Outcome{File: file}
	if err := options.Check(); err != nil {
		return outcome, err
	}
	fix, err := options.Fix(file, Umask(ctx, t.Host))
	if err != nil {
		return outcome, err
	}
	outcome.Fix, outcome.AttributesChanged = fix, fix.Needed()
	if fix.Needed() && !t.Check {
		stat := &modules.Stat{Query: modules.Query{Path: path}}
		if err := t.Host.Do(ctx, fix.Of(path), stat); err != nil {
			return Outcome{File: file}, err
		}
		after := stat.File
		// Two names may stand for one number.
		outcome.AttributesChanged = after.UID != file.UID || after.GID != file.GID || after.Perm != file.Perm
		outcome.File = after
	}
	if t.Diff && outcome.AttributesChanged {
		outcome.Diff = []modules.Diff{fix.Diff(path, file).Diff()}
	}
	relabelled, err := options.Label(ctx, t, path)
	outcome.AttributesChanged = outcome.AttributesChanged || relabelled
	return outcome, err
}

// Diff shows what the fix does to a file.
func (f Fix) Diff(path string, file modules.File) *kit.Changes {
	changes := &kit.Changes{Before: map[string]string{"path": path}, After: map[string]string{"path": path}}
	f.Note(changes, file)
	return changes
}

// Note records what the fix does to a file.
func (f Fix) Note(changes *kit.Changes, file modules.File) {
	if f.Owner != "" {
		kit.Note(changes, "owner", nameOr(file.Owner, file.UID), f.Owner)
	}
	if f.Group != "" {
		kit.Note(changes, "group", nameOr(file.Group, file.GID), f.Group)
	}
	if f.Perm != nil {
		kit.Note(changes, "mode", FormatPerm(file.Perm), FormatPerm(*f.Perm))
	}
}
