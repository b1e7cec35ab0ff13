// Package examples embeds the starters that "gplay init" writes.
package examples

import (
	"embed"
	"io/fs"
)

//go:embed all:kubeadm demo/roles demo/*.yml demo/*.yaml
var starters embed.FS

// Starters has a folder for each starter.
var Starters fs.FS = starters
