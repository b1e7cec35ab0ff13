// Package facts holds the modules that observe a host: setup and wait_for.
package facts

import "gplay/modules"

// Modules returns the modules of this family.
func Modules() []*modules.Module {
	return []*modules.Module{setupModule, waitForModule}
}
