// Package net holds the modules that reach other machines from a host, and
// those that manage SSH's lists of keys.
package net

import "gplay/modules"

// Modules returns the modules of this family.
func Modules() []*modules.Module {
	return []*modules.Module{uriModule, getURLModule, gitModule, knownHostsModule, authorizedKeyModule}
}
