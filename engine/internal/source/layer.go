package source

import "gplay/internal/value"

// Layer is a set of variables and what set them.
type Layer struct {
	Origin string
	Vars   *value.Map
	// Data means that the values may have come from a host.
	Data bool
}
