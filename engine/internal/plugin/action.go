package plugin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"gplay/engine/internal/action"
	"gplay/engine/internal/keyword"
	"gplay/internal/host"
	"gplay/internal/value"
	"gplay/modules"
)

// Runtime is the task that an action plugin runs in. The engine's Controller is one.
type Runtime interface {
	action.Runtime
	// Keywords returns the task's keywords, as Ansible's Task names them. Its args are as written.
	Keywords() *value.Map
	// Connection says how the task reaches its host, and Open gives a host so reached.
	Connection() host.Config
	Open(config host.Config) modules.Host
	// Hide makes the task no_log.
	Hide()
	// PlainModule finds a module that can take args, and passes over action plugins.
	PlainModule(name string, args *value.Map) (*modules.Module, error)
}

type actionArgs struct {
	All *modules.Map `arg:"*" doc:"Whatever the plugin takes."`
}

type actionResult struct {
	All *modules.Map `result:"*,omitzero"`
}

// Action returns an action plugin as a module. It is told of check mode, and
// decides for itself.
func (p *Pool) Action(info modules.Info, plugin Plugin) *modules.Module {
	info.CheckMode, info.Summary = true, "The action plugin in "+plugin.Path+"."
	info.Traits.ReadsSecrets = plugin.ReadsSecrets()
	return modules.Define(info, func(ctx context.Context, t *modules.Task, a *actionArgs) (*actionResult, error) {
		runtime, _ := t.Controller.(Runtime)
		r := &actionRun{ctx: ctx, task: t, runtime: runtime}
		defer r.removeScratch()
		returned, err := p.do(ctx, call{
			plugin: plugin, method: "action", args: r.describe(plugin.Name, info.FullName(), a.All), scope: runtime.Scope(),
			answers: answers{"module": r.module, "command": r.command, "scratch": r.makeScratch, "put": r.put, "fetch": r.fetch, "reset": r.reset},
		})
		if err == nil {
			returned, err = value.Final(returned)
		}
		if err != nil {
			return nil, fmt.Errorf("%v failed: %w", plugin, err)
		}
		result, _ := returned.(*value.Map)
		p.noteSecrets(plugin, result.Field("ansible_facts"))
		return &actionResult{All: result}, r.takeEffects(result)
	})
}

// actionRun answers one run of an action plugin.
type actionRun struct {
	ctx     context.Context
	task    *modules.Task
	runtime Runtime
	scratch []string
}

func (r *actionRun) describe(name, fullName string, args *value.Map) *value.Map {
	scope, config, keywords := r.runtime.Scope(), r.runtime.Connection(), r.runtime.Keywords()
	orNil := func(v any) any {
		if value.Truth(v) {
			return v
		}
		return nil
	}
	shared := value.MapOf(
		"check_mode", r.task.Check, "diff", r.task.Diff, "no_log", keywords.Field("no_log"), "connection", "ssh",
		"remote_user", orNil(config.Target.User), "port", orNil(config.Target.Port),
		"become", config.Become.Method != "", "become_method", orNil(config.Become.Method), "become_user", orNil(config.Become.Name),
	)
	if config.Target.Local {
		shared.Set("connection", "local")
	}
	if kind := config.Target.Container.Kind; kind != "" {
		shared.Set("connection", string(kind))
	}
	keywords.Update(shared)
	written := keywords.Field("args")
	keywords.Set("args", args.Clone())
	shared.Set("remote_addr", config.Target.Host)
	within := value.NewMap(3)
	for key, variable := range map[string]string{"play_name": "ansible_play_name", "role_name": "role_name", "role_path": "role_path"} {
		v, _ := scope.Written(variable)
		within.Set(key, v)
	}
	task := value.MapOf(
		"within", within, "written", written,
		"action", keywords.Field("action"), "resolved_action", fullName, "search_path", value.ListOf(scope.SearchPath()), "path", r.runtime.Pos().String(),
	)
	return value.MapOf("name", name, "task", task, "keywords", keywords, "connection", shared, "folder", scope.Play.Dir)
}

// takeEffects does what the keys of a result ask, and drops those that are private.
func (r *actionRun) takeEffects(result *value.Map) error {
	if value.Truth(result.Field("_ansible_no_log")) {
		r.runtime.Hide()
	}
	if added, ok := result.Field("add_host").(*value.Map); ok {
		variables, _ := added.Field("host_vars").(*value.Map)
		changed, err := action.Add(r.runtime, value.Str(added.Field("host_name")), keyword.Texts(added.Field("groups")), variables)
		if err != nil {
			return err
		}
		result.Set("changed", changed)
	}
	if group, ok := result.Field("add_group").(string); ok {
		result.Set("changed", action.Join(r.runtime, group, keyword.Texts(result.Field("parent_groups"))))
	}
	if stats, ok := result.Field("ansible_stats").(*value.Map); ok {
		data, _ := stats.Field("data").(*value.Map)
		r.runtime.Affect(action.Effect{
			Kind: action.SetStats, Vars: data, PerHost: value.Truth(stats.Field("per_host")), Aggregate: stats.Field("aggregate") != false,
		})
	}
	if value.Truth(result.Field("_ansible_verbose_always")) {
		r.runtime.Show()
	}
	for _, key := range slices.Clone(result.Keys()) {
		if strings.HasPrefix(value.Str(key), "_ansible_") || key == "invocation" {
			result.Delete(key)
		}
	}
	return nil
}

func (r *actionRun) module(question *value.Map) (any, error) {
	given, err := value.Final(question.Field("args"))
	if err != nil {
		return nil, err
	}
	args, _ := given.(*value.Map)
	module, err := r.runtime.PlainModule(value.Str(question.Field("name")), args)
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Clone(args.Keys()) {
		if value.Truth(question.Field("lenient")) && module.CheckOption(value.Str(key)) != nil {
			args.Delete(key)
		}
	}
	task := *r.task
	task.Diff = task.Diff && value.Truth(question.Field("diff"))
	// A plugin may run a module in check mode to learn something, or for real to read.
	if check := value.Truth(question.Field("check")); check != task.Check {
		config := r.runtime.Connection()
		config.Check = check
		task.Check, task.Host = check, r.runtime.Open(config)
	}
	if task.Check && !module.CheckMode {
		return value.MapOf("changed", false, "skipped", true, "msg", "the module "+module.Name+" does not support check mode"), nil
	}
	result, err := module.Run(r.ctx, &task, args)
	if errors.Is(err, modules.ErrUnreachable) {
		return nil, err
	}
	if !result.Has("invocation") {
		result.Set("invocation", value.MapOf("module_args", module.Invocation(args)))
	}
	for _, stream := range []string{"stdout", "stderr"} {
		if text, ok := result.Field(stream).(string); ok {
			result.Set(stream+"_lines", value.ListOf(value.SplitLines(text, false)))
		}
	}
	return result, nil
}

// login is the host as the user who logs in.
func (r *actionRun) login() modules.Host {
	config := r.runtime.Connection()
	return r.runtime.Open(host.Config{Target: config.Target, Check: config.Check})
}

// owner returns the host as the user that may use path. Ansible moves files as
// the login user, and then lets the become user at the temporary ones.
func (r *actionRun) owner(path string) modules.Host {
	if slices.ContainsFunc(r.scratch, func(dir string) bool { return strings.Contains(path, dir) }) {
		return r.task.Host
	}
	return r.login()
}

func (r *actionRun) command(question *value.Map) (any, error) {
	line := string(bytesOf(question.Field("line")))
	on := r.task.Host
	if !value.Truth(question.Field("become")) {
		on = r.owner(line)
	}
	// The line may hold a secret, so it stays off the command line.
	out, err := on.Run(r.ctx, modules.Command{
		Script: `gplay_line=$1; shift; eval "$gplay_line"`, Args: []string{line},
		Stdin: bytesOf(question.Field("input")), Dir: string(bytesOf(question.Field("folder"))), ReadOnly: r.task.Check,
	})
	return value.Tuple{out.Code, value.Bytes(out.Stdout), value.Bytes(out.Stderr)}, err
}

func (r *actionRun) makeScratch(*value.Map) (any, error) {
	scratch := &modules.Scratch{}
	if err := r.task.Host.Do(r.ctx, scratch); err != nil {
		return nil, err
	}
	r.scratch = append(r.scratch, scratch.Path)
	return scratch.Path, nil
}

func (r *actionRun) removeScratch() {
	for _, dir := range r.scratch {
		_ = r.task.Host.Do(context.WithoutCancel(r.ctx), &modules.Remove{Path: dir, Recursive: true}) // the host may be gone
	}
}

func (r *actionRun) put(question *value.Map) (any, error) {
	file, err := os.Open(value.Str(question.Field("source")))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	write := modules.Write{Path: value.Str(question.Field("path")), Content: file, Size: info.Size()}
	on := r.owner(write.Path)
	if on == r.task.Host {
		write.Perm = new(uint32(0o700))
	}
	_, err = on.Write(r.ctx, write)
	return nil, err
}

func (r *actionRun) fetch(question *value.Map) (any, error) {
	file, err := os.OpenFile(value.Str(question.Field("target")), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	path := value.Str(question.Field("path"))
	if err := r.owner(path).Read(r.ctx, path, file); err != nil {
		return nil, err
	}
	return nil, file.Close()
}

func (r *actionRun) reset(*value.Map) (any, error) { return nil, r.task.Host.Reset() }
