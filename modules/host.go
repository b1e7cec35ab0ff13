package modules

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"time"
)

var (
	// ErrUnreachable is in the chain of an error that came from losing, or not
	// getting, the connection. A module passes it on with %w.
	ErrUnreachable = errors.New("unreachable")
	// ErrWrongPassword means that the host rejected a login or become password.
	ErrWrongPassword = errors.New("incorrect password")
	// ErrConflict means that a file changed between Look and Write.
	ErrConflict = errors.New("the file was changed by something else meanwhile")
	// ErrNoDial means that the host's sshd does not forward connections.
	ErrNoDial = errors.New("the host does not forward connections")
	// ErrNoDir means that a command's working folder cannot be entered.
	ErrNoDir = errors.New("cannot change to the folder")
	// ErrNoTerminal means that there is no user to ask.
	ErrNoTerminal = errors.New("there is no terminal to ask on")
)

// Host is a machine with a POSIX shell and coreutils or BusyBox. It connects
// when first used. Each call is one round trip, so a module looks at all it
// needs in one call and changes it in one more. Ending ctx kills what a call
// started.
type Host interface {
	// Run runs a command. A non-zero exit code is not an error.
	Run(ctx context.Context, command Command) (Output, error)
	// Look describes several paths, and returns one File for each.
	Look(ctx context.Context, queries ...Query) ([]File, error)
	// Write replaces a file atomically, or leaves it as it was. A symbolic
	// link is replaced, not followed. Writes to one path take turns.
	Write(ctx context.Context, write Write) (Written, error)
	// Read streams a file of any size.
	Read(ctx context.Context, path string, to io.Writer) error
	// Expand replaces a leading ~ or ~user, and each $NAME or ${NAME} that is
	// set on the host.
	Expand(ctx context.Context, text string) (string, error)
	// Dial opens a TCP connection that starts from the host.
	Dial(ctx context.Context, address string) (net.Conn, error)
	// Reset drops the connection, so that the next call logs in again.
	Reset() error
	// Route says how the host is reached, without connecting.
	Route() Route
}

// Route is how a task reaches its host.
type Route struct {
	// Local means that the host is the controller itself.
	Local bool
	// Become means that the task does not act as the login user.
	Become bool
}

// Command is a program to run: Argv, or Script.
type Command struct {
	// Argv is a program and its arguments. Exit code 127 with Output.NotFound
	// means that there is no such program.
	Argv []string
	// Script is POSIX shell text for a subshell of the kept shell, so it costs
	// no process of its own and reaches no command line. It is a constant:
	// users' text goes in Args.
	Script string
	// Args are the script's $1, $2 and so on.
	Args []string
	// Dir is the working folder.
	Dir string
	// Env holds NAME=value entries that add to the task's environment.
	Env []string
	// Stdin is the command's whole input. It is empty when nil.
	Stdin []byte
	// Creates and Removes are glob patterns, relative to Dir. The command is
	// not run if Creates matches something, or if Removes matches nothing.
	Creates, Removes string
	// Live marks the user's own command, whose output --stream shows.
	Live bool
	// Plain promises that the command leaves nothing in the background and
	// does not open /dev/stdout or /dev/stderr. That saves five processes.
	Plain bool
}

// Output is what a command left.
type Output struct {
	// Code is the exit code, or minus the number of the signal that killed it.
	Code           int
	Stdout, Stderr []byte
	NotFound       bool
	// NotExecutable comes with exit code 126: Argv's program may not be run.
	NotExecutable bool
	// Created and Removed say that Creates, or Removes, kept it from running.
	Created, Removed bool
}

// Query asks about one path.
type Query struct {
	Path string
	// Follow describes what a symbolic link points to.
	Follow bool
	// Content also reads a regular file. One that is not Readable gives nil.
	Content bool
	// Checksum names a sum to take of a regular file: md5, sha1, sha224,
	// sha256, sha384 or sha512.
	Checksum string
}

// File describes a path. When it does not exist, only Denied, and for a
// dangling link LinkTarget and RealPath, can be set.
type File struct {
	Exists bool
	// Denied means that a folder above the path cannot be entered.
	Denied bool
	// Type is 0 for a regular file, or fs.ModeDir, fs.ModeSymlink and so on.
	Type fs.FileMode
	// Perm holds the bits that chmod takes, up to 07777.
	Perm                uint32
	UID, GID            int
	Owner, Group        string
	Size                int64
	Inode, Device       uint64
	Links               int
	Atime, Mtime, Ctime time.Time
	// LinkTarget is the text of the symbolic link at Path, if it is one.
	LinkTarget string
	// RealPath is where that link leads in the end.
	RealPath string
	// Readable, Writable and Executable are the task's user's rights.
	Readable, Writable, Executable bool
	Content                        []byte
	Checksum                       string
}

// Write describes a file's new content. A file that exists keeps its owner,
// mode and SELinux context unless they are given; a new one gets the umask's.
type Write struct {
	Path string
	// Content is read once. Size is its length; a large one is streamed.
	Content io.Reader
	Size    int64
	// From is a file on the host to take the content from instead.
	From string
	// Seen is what Look said of Path. If the file has since appeared, gone, or
	// got another content, Write returns ErrConflict. Nil skips the check.
	Seen *File
	// Perm, Owner and Group are set before the file takes its name. An owner
	// or group is a name or a number.
	Perm         *uint32
	Owner, Group string
	// Validate is a command that must accept the new file first, with %s for
	// its name.
	Validate []string
	// Backup keeps the old file under a dated name.
	Backup bool
	// MakeParents creates missing folders above Path.
	MakeParents bool
	// InPlace allows writing into the file where it cannot be replaced, as
	// with a bind mount.
	InPlace bool
}

// Written is the outcome of a Write.
type Written struct {
	File       File
	BackupFile string
}

// ValidationError is what Write returns when Validate rejects the new file.
type ValidationError struct{ Result Output }

// Output returns what the validating command left.
func (e *ValidationError) Output() Output { return e.Result }

func (e *ValidationError) Error() string {
	return fmt.Sprintf("failed to validate: rc:%d error:%s", e.Result.Code, e.Result.Stderr)
}
