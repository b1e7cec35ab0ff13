// Package fileops is what the modules that manage files share: the common
// options and results, and ways to change a file that honour check mode, diff,
// backup and validate.
//
//	type args struct {
//		Path modules.Path `arg:"path,required"`
//		fileops.Options
//	}
//
//	outcome, err := fileops.Put(ctx, t, fileops.Target{Path: string(a.Path), Options: a.Options}, fileops.Text(text))
//	return &result{Result: outcome.Result(), Info: fileops.Describe(outcome.File)}, err
//
// [Put] sets a file's whole content, [Edit] derives it from the old one,
// [Remove] deletes it, and [Apply] sets attributes alone. Each takes one round
// trip if nothing changes, and two if something does.
package fileops

import (
	"cmp"
	"fmt"
	"strconv"

	"gplay/internal/host/op"
	"gplay/modules"
)

// OptionsNote is for the reference page of each module that takes Options.
const OptionsNote = "Results have no `secontext`. `attributes` reports a change only when a flag differs, and an empty `owner` or `group` counts as not given. " +
	"One that does not exist fails the task before any content is written; in check mode it counts as a change, since an earlier task may make it. " +
	"A diff of attributes names owners. A result has a `diff` only in diff mode, and it has Ansible's shape only for a change of content, and for `file`."

// Options are the attributes that every module which makes files takes.
type Options struct {
	Mode         Mode   `arg:"mode" doc:"The permissions, in octal ('0644') or chmod's symbolic form (u=rw,go=r). Without it an existing file keeps its own and a new one gets the umask's."`
	Owner        string `arg:"owner" doc:"The user who owns it, by name or number."`
	Group        string `arg:"group" doc:"The group that owns it, by name or number."`
	SEUser       string `arg:"seuser" doc:"The user part of the SELinux context, or _default for the policy's."`
	SERole       string `arg:"serole" doc:"The role part of the SELinux context, or _default for the policy's."`
	SEType       string `arg:"setype" doc:"The type part of the SELinux context, or _default for the policy's."`
	SELevel      string `arg:"selevel" doc:"The level part of the SELinux context, or _default for the policy's."`
	Attributes   string `arg:"attributes" aliases:"attr" doc:"Flags for chattr: +i adds one, -i removes it, and =i or i sets exactly these."`
	UnsafeWrites bool   `arg:"unsafe_writes" doc:"Write into the file where it cannot be replaced atomically, as with a bind mount."`
}

// Safeguards are the options that protect a file's old content.
type Safeguards struct {
	Backup   bool   `arg:"backup" doc:"Keep the old file under a dated name."`
	Validate string `arg:"validate" doc:"A command that must accept the new file before it takes the old one's place, with %s for its name. No shell reads it."`
}

// Check refuses values that the host's tools would read as something else.
func (o *Options) Check() error {
	if err := op.CheckAccounts(o.Owner, o.Group); err != nil {
		return err
	}
	if o.Attributes != "" && !attributeFlags.MatchString(o.Attributes) {
		return fmt.Errorf("attributes must be chattr's letters after an optional +, - or =, got: %s", o.Attributes)
	}
	return nil
}

// Info is what results say about a file. A result embeds a pointer to it.
type Info struct {
	UID   int    `result:"uid" doc:"The owner's number."`
	GID   int    `result:"gid" doc:"The group's number."`
	Owner string `result:"owner" doc:"The owner's name."`
	Group string `result:"group" doc:"The group's name."`
	Mode  string `result:"mode" doc:"The permissions, in octal."`
	State string `result:"state" doc:"file, directory, link or hard."`
	Size  int64  `result:"size" doc:"The size in bytes."`
}

// Describe returns the result fields of a file, or nil if it does not exist.
func Describe(file modules.File) *Info {
	if !file.Exists {
		return nil
	}
	return &Info{
		UID: file.UID, GID: file.GID, Owner: nameOr(file.Owner, file.UID), Group: nameOr(file.Group, file.GID),
		Mode: FormatPerm(file.Perm), State: State(file), Size: file.Size,
	}
}

func nameOr(name string, id int) string { return cmp.Or(name, strconv.Itoa(id)) }

// State names a file's kind as the file module does.
func State(file modules.File) string {
	switch {
	case !file.Exists:
		return "absent"
	case file.IsLink():
		return "link"
	case file.IsDir():
		return "directory"
	case file.Links > 1:
		return "hard"
	}
	return "file"
}

// Outcome is what a change did, or in check mode would do.
type Outcome struct {
	// ContentChanged also covers a file that was made or removed.
	ContentChanged, AttributesChanged bool
	BackupFile                        string
	// Fix is what Apply found to be lacking.
	Fix Fix
	// Diff is filled if the task asks for it.
	Diff []modules.Diff
	// File describes the file afterwards; in check mode, as it still is.
	File modules.File
}

// Changed reports whether anything changed.
func (o Outcome) Changed() bool { return o.ContentChanged || o.AttributesChanged }

// Result returns the part of a module's result that the outcome decides.
func (o Outcome) Result() modules.Result {
	return modules.Result{Changed: o.Changed(), Diff: o.Diff}
}

// AddTo adds what happened to the file to a module's result.
func (o Outcome) AddTo(r *modules.Result) {
	r.Changed = r.Changed || o.Changed()
	r.Diff = append(r.Diff, o.Diff...)
}
