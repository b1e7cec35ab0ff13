// Package commands holds the modules that run users' own commands, and those
// that wait for a host or for the user.
package commands

import (
	"time"

	"gplay/modules"
)

// Modules returns the family's modules.
func Modules() []*modules.Module {
	return []*modules.Module{
		commandModule, shellModule, rawModule, scriptModule, asyncStatusModule,
		pingModule, pauseModule, waitForConnectionModule, rebootModule,
	}
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

func timestamp(t time.Time) string { return t.Format("2006-01-02 15:04:05.000000") }
