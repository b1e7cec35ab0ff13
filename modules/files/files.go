// Package files holds the modules that make, edit, inspect and move files.
package files

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"gplay/modules"
)

// Modules returns the family's modules.
func Modules() []*modules.Module {
	sources := &sources{}
	return []*modules.Module{
		modules.Define(assembleInfo, sources.assemble),
		modules.Define(blockInFileInfo, blockInFile),
		modules.Define(copyInfo, sources.copy),
		modules.Define(fetchInfo, fetch),
		modules.Define(fileInfo, manageFile),
		modules.Define(findInfo, find),
		modules.Define(iniFileInfo, iniFile),
		modules.Define(lineInFileInfo, lineInFile),
		modules.Define(replaceInfo, replace),
		modules.Define(slurpInfo, slurp),
		modules.Define(statInfo, stat),
		modules.Define(synchronizeInfo, sources.synchronize),
		modules.Define(tempfileInfo, tempfile),
		modules.Define(templateInfo, template),
		modules.Define(unarchiveInfo, sources.unarchive),
	}
}

const commonNote = "Results have no `secontext`. `attributes` reports a change only when a flag differs, and an empty `owner` or `group` counts as not given. " +
	"One that does not exist fails the task before any content is written; in check mode it counts as a change, since an earlier task may make it. " +
	"A diff of attributes names owners. A result has a `diff` only in diff mode, and it has Ansible's shape only for a change of content, and for `file`."

func isRegular(file modules.File) bool { return file.Exists && file.Type == 0 }
func isDir(file modules.File) bool     { return file.Type == fs.ModeDir }
func isLink(file modules.File) bool    { return file.Type == fs.ModeSymlink }

// join is path.Join without the cleaning, which is wrong past a symbolic link.
func join(dir, name string) string {
	switch {
	case name == ".":
		return dir
	case dir == "" || strings.HasSuffix(dir, "/"):
		return dir + name
	}
	return dir + "/" + name
}

// parent returns the folder that holds name.
func parent(name string) string {
	dir, _ := path.Split(strings.TrimRight(name, "/"))
	if dir == "" {
		return "."
	}
	return dir
}

func exclusive(names string) error {
	return fmt.Errorf("parameters are mutually exclusive: %s", names)
}

// Refusal is what results say of a validate command that refused a file.
type Refusal struct {
	ExitStatus int    `result:"exit_status" doc:"The exit code of a validate command that refused the file."`
	Stdout     string `result:"stdout" doc:"What that command printed."`
	Stderr     string `result:"stderr" doc:"What it printed as errors."`
}

func refusalIn(err error) *Refusal {
	var refused interface{ Output() modules.Output }
	if !errors.As(err, &refused) {
		return nil
	}
	out := refused.Output()
	return &Refusal{ExitStatus: out.Code, Stdout: string(out.Stdout), Stderr: string(out.Stderr)}
}
