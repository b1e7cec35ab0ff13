package playbook

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"gplay/internal/suggest"
	"gplay/internal/value"
)

var (
	roleFromOptions = []string{"tasks_from", "vars_from", "defaults_from", "handlers_from"}
	roleOptions     = slices.Concat(roleFromOptions, []string{"name", "allow_duplicates", "public", "rolespec_validate"})
)

// include reads include_tasks, include_role and their static twins.
func (l *loading) include(t *Task, m *value.Map, key, action string) []Node {
	static, ofRole := strings.HasPrefix(action, "import"), strings.HasSuffix(action, "role")
	if !l.includeOptions(t, static, ofRole) {
		return nil
	}
	switch {
	case ofRole && t.IsHandler:
		l.fault(t.Pos, "%s cannot be a handler", action)
	case static && t.Loop != nil:
		l.fault(t.Pos, "%s cannot have a loop; use %s", action, strings.Replace(action, "import", "include", 1))
	case static:
		return l.importNow(t, m, ofRole)
	}
	for _, k := range m.Keys() {
		if name := value.Str(k); name != key && slices.Contains(taskKeywords, name) && !slices.Contains(includeKeywords, name) {
			l.fault(m.PosOf(k), "%s cannot have %q; put it under \"apply\" to give it to the included tasks", action, name)
		}
	}
	t.Kind, t.ownVars = IncludeTasks, l.vars(m)
	if ofRole {
		t.Kind = IncludeRole
	}
	return []Node{t}
}

func (l *loading) includeOptions(t *Task, static, ofRole bool) bool {
	allowed, other := []string{"file"}, freeForm
	if ofRole {
		allowed, other = slices.Concat([]string{"name"}, roleOptions), "role"
	}
	if v := t.Args.Field(other); v != nil {
		t.Args.SetAt(allowed[0], v, t.Args.PosOf(other))
		t.Args.Delete(other)
	}
	if !static {
		t.apply = l.asMap(t.Args.Field("apply"), t.Args.PosOf("apply"), "apply")
		l.checkKeys(t.apply, "apply", blockShared)
		t.Args.Delete("apply")
	}
	for _, key := range t.Args.Keys() {
		if name := value.Str(key); !slices.Contains(allowed, name) {
			l.fault(t.Args.PosOf(key), "%s has no option %q%s", t.Action, name, suggest.Hint(name, allowed))
		}
	}
	if t.Args.Field(allowed[0]) == nil && (static || t.MoreArgs == nil) {
		l.fault(t.Pos, "%s needs a %s", t.Action, allowed[0])
		return false
	}
	return true
}

func (l *loading) importNow(t *Task, m *value.Map, ofRole bool) []Node {
	for _, name := range []string{"register", "until", "retries", "delay", "changed_when", "failed_when", "async", "poll", "listen"} {
		if m.Has(name) {
			l.Warn(value.Errorf(m.PosOf(name), "%s has no effect on %s", name, t.Action))
		}
	}
	v, ok := l.evaluate(t.Inherited, t.Args, t.Pos, t.Action)
	args, _ := v.(*value.Map)
	switch {
	case !ok:
		return nil
	case ofRole:
		return l.roleByOptions(args, t.Pos, t.Inherited, false)
	}
	path, err := l.FindTasks(t, value.Str(args.Field("file")))
	if l.failed(t.Pos, err) {
		return nil
	}
	if slices.Contains(t.files, path) && !l.dynamic {
		l.fault(t.Pos, "%s imports itself", path)
		return nil
	}
	return l.taskFile(path, t.Pos, t.Inherited, t.IsHandler)
}

func (l *loading) taskFile(path string, pos value.Pos, in Inherited, handlers bool) []Node {
	if len(in.files) > maxIncludeDepth {
		l.fault(pos, "includes and roles nest more than the limit of %d levels", maxIncludeDepth)
		l.tasks = maxTasks
		return nil
	}
	content, err := l.Files.YAML(path)
	if l.failed(pos, err) {
		return nil
	}
	in.files = extend(in.files, path)
	return l.nodes(content, value.Pos{Source: &value.Source{Name: path}, Line: 1}, "a file of tasks", in, handlers)
}

// FindTasks locates the file that t includes: beside t's own file, in its role,
// beside the playbook, and last beside the other files that lead to t.
func (l *Loader) FindTasks(t *Task, name string) (string, error) {
	var dirs []string
	for _, file := range slices.Backward(t.files[1:]) {
		dirs = append(dirs, filepath.Dir(file))
		if t.Role != nil && (dirs[len(dirs)-1] == t.Role.Path+"/tasks" || dirs[len(dirs)-1] == t.Role.Path+"/handlers") {
			break
		}
	}
	usual := []string{filepath.Dir(t.files[0]), t.Play.Dir, filepath.Join(t.Play.Dir, "tasks")}
	if t.Role != nil {
		usual = slices.Insert(usual, 0, filepath.Join(t.Role.Path, "tasks"), t.Role.Path)
	}
	dirs = slices.Insert(dirs, min(1, len(dirs)), usual...)
	return l.Files.Find(slices.Compact(dirs), "", strings.TrimSpace(name))
}

// SearchPath returns ansible_search_path: the folders in which the task's
// relative file names are looked for.
func (t *Task) SearchPath() []string {
	var dirs []string
	for role := t.Role; role != nil; role = role.Parent {
		dirs = append(dirs, role.Path)
	}
	for _, dir := range []string{filepath.Dir(t.files[len(t.files)-1]), t.Play.Dir} {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// Included is what a dynamic include adds to its play.
type Included struct {
	// Name is the file's path or the role's name.
	Name     string
	Nodes    []Node
	Roles    []*Role
	Handlers []*Task
}

// Include loads what the dynamic include t names with its evaluated args. item
// holds the variables of its loop. An error that matches fs.ErrNotExist means
// that there is no such file or role.
func (l *Loader) Include(t *Task, args *value.Map, item Layer) (*Included, error) {
	load := &loading{Loader: l, dynamic: true}
	in := *t.outer
	for _, layer := range []Layer{{Origin: "include vars", Vars: t.ownVars}, item} {
		if layer.Vars.Len() > 0 {
			in.Params = extend(in.Params, layer)
		}
	}
	in.Collections = t.Collections
	in = load.inherit(load.withVars(in, t.apply, "apply vars"), t.apply)
	included := &Included{Name: value.Str(cmp.Or(args.Field("file"), args.Field("name")))}
	if t.Kind == IncludeRole {
		if _, err := l.findRole(included.Name, in); err != nil {
			return nil, err
		}
		included.Nodes = load.roleByOptions(args, t.Pos, in, true)
	} else {
		path, err := l.FindTasks(t, included.Name)
		if err != nil {
			return nil, err
		}
		included.Name, included.Nodes = path, load.taskFile(path, t.Pos, in, t.IsHandler)
	}
	included.Roles, included.Handlers = load.roles, load.handlers
	return included, load.err()
}
