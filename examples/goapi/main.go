// Command goapi shows gplay as a library: it adds a module of its own, runs a
// playbook that uses it, and prints the results that it hears of.
package main

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"gplay/engine"
	"gplay/engine/event"
	"gplay/modules"
)

type countArgs struct {
	Path modules.Path `arg:"path,required" doc:"The file to count the lines of."`
}

type countResult struct {
	modules.Result
	Lines int `result:"lines" doc:"How many lines it has."`
}

var countLines = modules.Define(modules.Info{Name: "count_lines", Collection: "example.tools", CheckMode: true},
	func(ctx context.Context, t *modules.Task, a *countArgs) (*countResult, error) {
		files, err := t.Host.Look(ctx, modules.Query{Path: string(a.Path), Follow: true, Content: true})
		if err != nil {
			return nil, err
		}
		if !files[0].Readable {
			return nil, fmt.Errorf("%s cannot be read", a.Path)
		}
		return &countResult{Lines: bytes.Count(files[0].Content, []byte("\n"))}, nil
	})

func main() {
	summary, err := engine.Run(context.Background(), engine.Options{
		Playbooks:  []string{"play.yml"},
		Inventory:  []string{"one,two,"},
		Connection: "local",
		Modules:    []*modules.Module{countLines},
		Listener: func(e event.Event) {
			if result, ok := e.(event.Result); ok {
				fmt.Printf("%s on %s: %s %s\n", result.Task.Name, result.Host, result.Status, result.Message)
			}
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	if len(summary.Failed)+len(summary.Unreachable) > 0 {
		log.Fatalf("failed: %v, unreachable: %v", summary.Failed, summary.Unreachable)
	}
}
