// Package builtin lists the modules that gplay ships.
package builtin

import (
	"slices"

	"gplay/modules"
)

// Modules returns every shipped module.
func Modules() []*modules.Module {
	return slices.Concat[[]*modules.Module](
	// One line for each family.
	)
}
