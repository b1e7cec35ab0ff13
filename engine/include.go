package engine

import (
	"errors"
	"io/fs"
	"slices"

	"gplay/engine/event"
	"gplay/engine/internal/playbook"
	"gplay/internal/value"
)

// includeRequest is one host's wish for one file or role.
type includeRequest struct {
	args  *value.Map
	item  playbook.Layer
	label string
}

// inclusion is the hosts that asked for the same, and then their tasks.
type inclusion struct {
	includeRequest
	members []*member
	nodes   []playbook.Node
}

func (e *execution) requestInclude(loopVars *value.Map) (*value.Map, error) {
	args := e.arguments(nil)
	if e.err != nil {
		return nil, e.err
	}
	e.outcome.includes = append(e.outcome.includes, includeRequest{
		args: args, item: playbook.Layer{Origin: "the loop of an include", Vars: loopVars, Data: e.itemData},
	})
	if e.task.Kind == playbook.IncludeRole {
		return value.MapOf("changed", false, "include_args", args), nil
	}
	return value.MapOf("changed", false, "include", args.Field("file"), "include_args", value.NewMap(0)), nil
}

// groupIncludes puts together the hosts that can run an include in step. Each
// host keeps its own order of items.
func groupIncludes(outcomes []*outcome) []*inclusion {
	var all []*inclusion
	byKey := map[string][]int{}
	for _, o := range outcomes {
		if o.stopsHost() {
			continue
		}
		next := 0
		for _, request := range o.includes {
			key := value.Repr(value.Tuple{request.args, request.item.Vars, request.item.Data})
			found := slices.IndexFunc(byKey[key], func(i int) bool { return i >= next })
			if found < 0 {
				found, byKey[key] = len(byKey[key]), append(byKey[key], len(all))
				all = append(all, &inclusion{includeRequest: request})
			}
			i := byKey[key][found]
			all[i].members, next = append(all[i].members, o.member), i+1
		}
	}
	return all
}

func (s *step) loadIncludes(outcomes []*outcome) []*inclusion {
	inclusions := groupIncludes(outcomes)
	for _, include := range inclusions {
		included, err := s.loader.Include(s.task, include.args, include.item)
		switch {
		case included == nil && errors.Is(err, fs.ErrNotExist):
			s.failInclude(include, err)
			continue
		case err != nil:
			s.abort(loadError(err))
			return nil
		}
		include.nodes = included.Nodes
		s.addRoles(included.Roles)
		s.addHandlers(included.Handlers)
		for _, m := range include.members {
			m.counts.OK++
		}
		s.emit(event.Included{Task: s.info, Name: included.Name, Hosts: namesOf(include.members), Label: include.label})
	}
	return inclusions
}

func (s *step) failInclude(include *inclusion, err error) {
	result := failure(err)
	for _, m := range activeOf(include.members) {
		// Ansible counts this as failed even where a rescue follows.
		if s.failMember(m, result); s.guards.rescue {
			m.counts.Rescued, m.counts.Failed = m.counts.Rescued-1, m.counts.Failed+1
		}
		s.emit(event.Result{
			Task: s.info, Host: m.Name, Status: event.Failed, Message: err.Error(), Details: details{result: result}, Rescued: s.guards.rescue,
		})
	}
}
