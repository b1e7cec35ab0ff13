package task

import (
	"fmt"
	"hash/fnv"
	"io/fs"
	"slices"
	"strings"

	"gplay/engine/event"
	"gplay/engine/internal/journal"
	"gplay/engine/internal/playbook"
	"gplay/engine/internal/source"
	"gplay/internal/value"
	"gplay/modules"
)

// remembered runs the item, unless the journal has what came of it, and tells
// the journal.
func (it *item) remembered() (*value.Map, error) {
	e := it.execution
	if e.in.Memory == nil || it.module.Traits.NeedsNoHost || it.module.Traits.ReadsSecrets {
		return it.withRetries()
	}
	it.describe()
	recalled, err := e.in.Memory.Recall(it.work)
	if err != nil {
		return nil, err
	}
	before := len(e.outcome.Effects)
	var result *value.Map
	if done := recalled.Done; done != nil {
		result, e.outcome.Effects = done.Result, append(e.outcome.Effects, done.Effects...)
		e.register(result)
	} else {
		it.touched = recalled.Touched
		if result, err = it.withRetries(); err != nil {
			result = Failure(err)
		}
	}
	sure := statusOf(result) != event.Unreachable && e.ctx.Err() == nil
	covered := sure && statusOf(result) == event.Failed && (e.in.Rescued || it.keywords().Flag(playbook.IgnoreErrors, false))
	done := journal.Done{Result: it.worthKeeping(result), Effects: e.outcome.Effects[before:], Covered: covered}
	e.in.Memory.Finished(it.work, done, sure || statusOf(result) == event.Changed)
	return result, nil
}

// starting is told of each change that the item is about to make.
func (it *item) starting(command bool) {
	// A job on the controller outlives its task, and so its place in the journal.
	if it.work != nil && (it.task.Async == nil || it.module.Async) {
		it.execution.in.Memory.Starting(it.work, command || it.task.Async != nil)
	}
}

// worthKeeping leaves out of a result what no later task can see.
func (it *item) worthKeeping(result *value.Map) *value.Map {
	if it.task.Register != "" || value.Truth(result.Field("failed")) {
		return result
	}
	brief := value.NewMap(3)
	for _, key := range []string{"changed", "skipped", "unreachable", "failed"} {
		if v, ok := result.Lookup(key); ok {
			brief.Set(key, v)
		}
	}
	return brief
}

func hashOf(text string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text)) // it never fails
	return hash.Sum64()
}

// describe notes all that decides what the item does to its host.
func (it *item) describe() {
	e := it.execution
	parts := map[string]uint64{
		"the module": hashOf(it.module.FullName()), "become": hashOf(it.connection.Become.Name), "delegate_to": hashOf(it.connection.Target.Name),
		"environment": hashOf(strings.Join(it.connection.Env, "\n")), "register": hashOf(it.task.Register),
	}
	if it.keywords().Flag(playbook.CheckMode, false) {
		parts["check_mode"] = hashOf("true")
	}
	for key, v := range it.args.All() {
		parts[optionName(key)] = hashOf(value.Repr(v))
	}
	it.work = &journal.Work{Task: e.in.Info.Name, Item: max(e.nextItem-1, 0), Parts: parts, Notify: it.notify}
	switch reads := it.module.Traits.Source; {
	case reads == nil, value.Truth(it.args.Field(reads.UnlessTrue)), it.args.Field(reads.UnlessFalse) == false:
	case reads.Content != modules.Template:
		it.describeSource(reads)
	case e.in.Verify:
		// Only the module knows how to render it. Its host refuses all.
		parts[journal.Rendered] = journal.Unknown
		_, _ = it.module.Run(it.scope.Context, &it.call, it.args)
	}
}

func (it *item) describeSource(reads *modules.Source) {
	i := slices.IndexFunc(reads.Options, func(option string) bool { return it.args.Field(option) != nil })
	if i < 0 {
		return
	}
	name := strings.TrimSpace(value.Str(it.args.Field(reads.Options[i])))
	if reads.Content == modules.Program {
		name, _, _ = strings.Cut(name, " ")
	}
	// A file that a later task has removed makes no difference.
	it.work.Parts[journal.Content] = journal.Unknown
	if path, err := it.scope.Find(reads.Folder, name); err == nil {
		it.work.Parts[journal.Content] = it.execution.runner.hashOfTree(path)
	}
}

// hashOfTree goes by the content of a small file, and by the size and time of
// a large one or of those in a folder.
func (r *Runner) hashOfTree(path string) uint64 {
	files := r.Project.Files
	tree, root := files.Open(path)
	if isSmall(fs.Stat(tree, root)) {
		hash, _ := source.Cached(files, path, "hash", func() (uint64, error) {
			content, err := fs.ReadFile(tree, root)
			return hashOf(string(content)), err
		})
		return hash
	}
	hash := fnv.New64a()
	// The module reports what cannot be read.
	_ = fs.WalkDir(tree, root, func(name string, _ fs.DirEntry, _ error) error {
		if info, err := fs.Stat(tree, name); err == nil && !info.IsDir() {
			fmt.Fprintln(hash, name, info.Size(), info.ModTime().UnixNano())
		}
		return nil
	})
	return hash.Sum64()
}
