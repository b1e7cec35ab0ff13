package archive

import (
	"context"
	_ "embed" // for glob.sh
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"gplay/internal/python/fnmatch"
	"gplay/modules"
	"gplay/modules/files/internal/tree"
	"gplay/modules/internal/kit"
)

//go:embed glob.sh
var globScript string

func isGlob(pattern modules.Path) bool { return strings.ContainsAny(string(pattern), "*?") }

// expand replaces each pattern with the names that match it. Other names stay.
func expand(ctx context.Context, host modules.Host, patterns []modules.Path) (names []string, err error) {
	var matches []string
	if globs := kit.Filter(patterns, isGlob); globs != nil {
		escaped := kit.Map(globs, func(glob modules.Path) string { return strings.ReplaceAll(string(glob), `\`, `\\`) })
		out, err := kit.Ask(ctx, host, kit.Compact(globScript), escaped...)
		if err != nil {
			return nil, err
		}
		matches = strings.Split(string(out), "\x00")
	}
	for _, pattern := range patterns {
		if !isGlob(pattern) {
			names = append(names, string(pattern))
			continue
		}
		end := slices.Index(matches, "")
		names, matches = append(names, matches[:end]...), matches[end+1:]
	}
	return names, nil
}

// commonRoot returns the deepest folder that holds all of names, with its slash.
func commonRoot(names []string) string {
	root, _ := path.Split(names[0])
	for _, name := range names {
		for !strings.HasPrefix(name, root) {
			root, _ = path.Split(root[:len(root)-1])
		}
	}
	return root
}

// source is a file or folder that a task names, or one below that.
type source struct {
	modules.Entry
	// named marks a folder of the task's own, which is no member: only what it holds is.
	named bool
}

// walk returns tops and all that is below them, each folder before what it holds.
func walk(ctx context.Context, host modules.Host, tops []modules.Entry) ([]source, error) {
	var ops []modules.Op
	walks := make([]modules.Walk, len(tops))
	for i, top := range tops {
		if top.IsDir() || top.LeadsToDir {
			walks[i].Root = top.Path
			ops = append(ops, &walks[i])
		}
	}
	if err := host.Do(ctx, ops...); err != nil {
		return nil, err
	}
	var sources []source
	for i, w := range walks {
		if len(w.Faults) > 0 {
			name := slices.Min(slices.Collect(maps.Keys(w.Faults)))
			return nil, fmt.Errorf("cannot read %s: %s", tree.Join(w.Root, name), w.Faults[name])
		}
		sources = append(sources, source{Entry: tops[i], named: w.Root != ""})
		for _, e := range w.Entries {
			if e.Path != "." {
				sources = append(sources, source{Entry: modules.Entry{Path: tree.Join(w.Root, e.Path), File: e.File}})
			}
		}
	}
	return sources, nil
}

// excludes reports whether a source stays out. As in Ansible, patterns see a tar
// member's name but a zip member's whole path, and a star matches slashes too.
func (p *packing) excludes(s source) bool {
	name := kit.Pick(p.Format == "zip", s.Path, strings.TrimPrefix(s.Path, p.result.Root))
	matches := func(pattern modules.Path) bool { return fnmatch.MatchPath(string(pattern), name) }
	return s.Type == fs.ModeSocket || p.isDest(s.File) || p.container != "file" && slices.ContainsFunc(p.Patterns, matches)
}

// removals deletes the members, and each folder in which nothing is left.
func removals(sources []source, members map[string]bool) []modules.Op {
	var files, folders []modules.Op
	occupied := map[string]bool{}
	for _, s := range slices.Backward(sources) {
		name := path.Clean(s.Path)
		switch {
		case occupied[name], !s.named && !members[s.Path]:
			occupied[path.Dir(name)] = true
		case s.IsDir(), s.named:
			folders = append(folders, &modules.Remove{Path: s.Path})
		default:
			files = append(files, &modules.Remove{Path: s.Path, Recursive: true}) // which lets them share one rm
		}
	}
	return append(files, folders...)
}
