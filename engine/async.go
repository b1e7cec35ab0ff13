package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"gplay/engine/event"
	"gplay/engine/internal/playbook"
	"gplay/internal/value"
	"gplay/modules"
)

// firstPoll is when a job is first asked after. The wait then doubles up to
// "poll", so that a short job does not cost the whole interval.
const firstPoll = 100 * time.Millisecond

// withTimeout runs the module within the task's "timeout".
func (e *execution) withTimeout(module *modules.Module, task *modules.Task, args *value.Map) (*value.Map, error) {
	limit := as(&e.keywords, "timeout", e.get(playbook.Timeout), e.config.TaskTimeout, seconds)
	ctx := e.ctx
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	result, err := e.withAsync(ctx, module, task, args)
	switch {
	case e.ctx.Err() != nil:
		return e.interrupted(), nil
	case ctx.Err() != nil && (err != nil || statusOf(result) == event.Failed || statusOf(result) == event.Unreachable):
		timedOut := failure(fmt.Errorf("the task timed out after %v second(s)", limit.Seconds()))
		timedOut.Set("timedout", value.MapOf("period", int(limit.Seconds())))
		return timedOut, nil
	case err == nil:
		e.absorb(module, result)
	}
	return result, err
}

func (e *execution) withAsync(ctx context.Context, module *modules.Module, task *modules.Task, args *value.Map) (*value.Map, error) {
	t := e.task
	limit := as(&e.keywords, "async", e.evaluate("async", t.Async), 0, seconds)
	poll := as(&e.keywords, "poll", e.evaluate("poll", t.Poll), time.Duration(e.config.PollInterval)*time.Second, seconds)
	switch {
	case e.err != nil:
		return nil, e.err
	case module.Name == "async_status":
		return e.jobStatus(ctx, task, args)
	case limit <= 0:
		return invoke(ctx, module, task, args), nil
	case task.Check:
		return nil, errors.New("check mode and async cannot be used on the same task")
	case slices.Contains(actions, module):
		return nil, fmt.Errorf("%s cannot be async", module.Name)
	}
	started := e.startJob(ctx, module, *task, args, limit)
	if poll <= 0 || !started.Has("ansible_job_id") {
		return started, e.err
	}
	return e.pollJob(ctx, task, started.Field("ansible_job_id"), limit, poll)
}

func invoke(ctx context.Context, module *modules.Module, task *modules.Task, args *value.Map) *value.Map {
	if task.Check && !module.CheckMode {
		return value.MapOf("changed", false, "skipped", true, "msg", "the module "+module.Name+" does not support check mode")
	}
	result, err := module.Run(ctx, task, args)
	if errors.Is(err, modules.ErrUnreachable) {
		return value.MapOf("unreachable", true, "msg", result.Field("msg"), "changed", false)
	}
	return result
}

func (e *execution) asyncDir() string {
	return value.Str(e.variable(e.config.AsyncDir, "ansible_async_dir"))
}

func (e *execution) startJob(ctx context.Context, module *modules.Module, task modules.Task, args *value.Map, limit time.Duration) *value.Map {
	if module.Async {
		task.Async = &modules.Job{Limit: limit, Dir: e.asyncDir()}
		return invoke(ctx, module, &task, args)
	}
	// The job outlives this execution, so it needs variables of its own.
	detached := &execution{step: e.step, outcome: &outcome{member: e.outcome.member}, delegate: e.delegate}
	detached.keywords = keywords{settings: &e.task.Settings, scope: e.scope.Detached()}
	task.Controller = controller{detached}
	id := e.jobs.start(func() *value.Map {
		ctx, cancel := context.WithTimeout(e.ctx, limit)
		defer cancel()
		return invoke(ctx, module, &task, args)
	})
	return value.MapOf("changed", true, "failed", false, "started", true, "finished", false, "ansible_job_id", id)
}

func (e *execution) pollJob(ctx context.Context, task *modules.Task, id any, limit, poll time.Duration) (*value.Map, error) {
	args, deadline := value.MapOf("jid", id), time.Now().Add(limit+poll)
	// A job that is waited for ends with its task: at "timeout", or a second Ctrl-C.
	defer func() {
		if ctx.Err() != nil {
			_, _ = e.jobStatus(context.WithoutCancel(ctx), task, value.MapOf("jid", id, "mode", "cleanup", "_stop", true))
		}
	}()
	for wait := min(firstPoll, poll); ; wait = min(2*wait, poll) {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		status, err := e.jobStatus(ctx, task, args)
		late := time.Now().After(deadline)
		switch {
		case err != nil:
			return nil, err
		case value.Truth(status.Field("finished")):
			_, err := e.jobStatus(ctx, task, value.MapOf("jid", id, "mode", "cleanup"))
			return status, err
		case statusOf(status) == event.Failed, late && statusOf(status) == event.Unreachable:
			return status, nil
		case late:
			return failure(fmt.Errorf("async task did not complete within the requested time - %vs", limit.Seconds())), nil
		}
	}
}

// jobStatus is the module async_status, for a job on the host or here.
func (e *execution) jobStatus(ctx context.Context, task *modules.Task, args *value.Map) (*value.Map, error) {
	if status := e.jobs.status(value.Str(args.Field("jid")), args.Field("mode") == "cleanup"); status != nil {
		return status, nil
	}
	module, err := e.loader.Module(e.task, "ansible.builtin.async_status")
	if err != nil {
		return nil, err
	}
	args = args.Clone()
	args.Set("_async_dir", e.asyncDir())
	return invoke(ctx, module, task, args), e.err
}

// jobs are the async tasks of modules that work from the controller. The run
// waits for them before it ends.
type jobs struct {
	running sync.WaitGroup
	mu      sync.Mutex
	results map[string]*value.Map // nil while a job runs
}

func (j *jobs) start(work func() *value.Map) (id string) {
	id = "c" + rand.Text()
	j.set(id, nil)
	j.running.Go(func() { j.set(id, work()) })
	return id
}

func (j *jobs) set(id string, result *value.Map) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.results == nil {
		j.results = map[string]*value.Map{}
	}
	j.results[id] = result
}

// status describes a job, or gives nil if it is none of these.
func (j *jobs) status(id string, cleanUp bool) *value.Map {
	j.mu.Lock()
	defer j.mu.Unlock()
	result, known := j.results[id]
	if !known {
		return nil
	}
	status := value.MapOf("ansible_job_id", id, "changed", false)
	if cleanUp {
		delete(j.results, id)
		return status
	}
	status.Update(result)
	status.Update(value.MapOf("started", true, "finished", result != nil))
	return status
}

func (j *jobs) wait() { j.running.Wait() }
