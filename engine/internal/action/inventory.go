package action

import (
	"slices"
	"strings"

	"gplay/internal/value"
	"gplay/internal/xslices"
	"gplay/modules"
)

type addHostArgs struct {
	Name   string       `arg:"name,required" aliases:"host,hostname" doc:"The host's name, which may end in :PORT."`
	Groups []string     `arg:"groups" aliases:"group,groupname" doc:"The groups to put it in."`
	Vars   *modules.Map `arg:"*" doc:"Every other option is a variable of the host."`
}

var addHost = define(modules.Info{Name: "add_host", Once: true, Traits: modules.Traits{ChangesInventory: true}, Summary: "Adds a host to the inventory for the rest of the run."},
	func(r Runtime, a *addHostArgs) (*spread, error) {
		groups := slices.DeleteFunc(xslices.Map(a.Groups, strings.TrimSpace), func(group string) bool { return group == "" })
		changed, err := Add(r, a.Name, groups, a.Vars)
		added := value.MapOf("host_name", a.Name, "groups", value.ListOf(groups), "host_vars", a.Vars)
		return resultOf("changed", changed, "add_host", added), err
	})

type groupByArgs struct {
	Key     string   `arg:"key,required" doc:"The group's name. Spaces become dashes."`
	Parents []string `arg:"parents" default:"all" doc:"The groups to put the group under."`
}

var groupBy = define(modules.Info{Name: "group_by", Traits: modules.Traits{ChangesInventory: true}, Summary: "Puts the host in a group for the rest of the run."},
	func(r Runtime, a *groupByArgs) (*spread, error) {
		group := strings.ReplaceAll(a.Key, " ", "-")
		return resultOf("changed", Join(r, group, a.Parents), "add_group", group, "parent_groups", value.ListOf(a.Parents)), nil
	})

// Add asks for a host in the inventory, and reports whether that is a change.
func Add(r Runtime, name string, groups []string, variables *value.Map) (bool, error) {
	r.Affect(Effect{Kind: AddHost, Name: name, Groups: groups, Vars: variables})
	return r.Scope().Store.Inventory.WouldAddHost(name, groups, variables)
}

// Join asks that the task's host be in a group, and reports whether that is a change.
func Join(r Runtime, group string, parents []string) bool {
	r.Affect(Effect{Kind: JoinGroup, Name: group, Groups: parents})
	scope := r.Scope()
	return group != "all" && scope.Store.Inventory.WouldAddToGroup(scope.Host.Host, group, parents)
}
