package apt

import (
	"context"
	"strings"

	"gplay/modules"
	"gplay/modules/internal/kit"
	"gplay/modules/internal/kit/fileops"
	"gplay/modules/packages/internal/manager"
)

// Selections is the module dpkg_selections.
var Selections = modules.Define(modules.Info{
	Name: "dpkg_selections", ReadAhead: true, CheckMode: true,
	Summary: "Sets what dpkg should do with a package, such as hold it at its version.",
	Notes:   []string{"The name is that of one package, without wildcards."},
}, runDpkgSelections)

type dpkgSelectionsArgs struct {
	Name      string `arg:"name,required" doc:"The package, which dpkg must know. It may end in :ARCH."`
	Selection string `arg:"selection,required" choices:"install,hold,deinstall,purge" doc:"What is wanted for it. Nothing is installed or removed."`
}

type dpkgSelectionsResult struct {
	modules.Result
	Before string `result:"before" doc:"The old selection."`
	After  string `result:"after" doc:"The new one."`
}

func runDpkgSelections(ctx context.Context, t *modules.Task, a *dpkgSelectionsArgs) (*dpkgSelectionsResult, error) {
	if err := kit.PlainNames("package name", " \t", a.Name); err != nil {
		return nil, err
	}
	look := manager.NewScript(functions)
	shown := look.Exec("dpkg", "--get-selections", a.Name).Must("")
	if err := look.Query(ctx, t); err != nil {
		return nil, err
	}
	if shown.Text() == "" || manager.IsGlob(a.Name) {
		return nil, manager.Refusal("Failed to find package '%s' to perform selection '%s'.", a.Name, a.Selection)
	}
	result := &dpkgSelectionsResult{Before: a.Selection, After: a.Selection}
	// A name without an architecture stands for each one that is installed.
	var before, after []string
	for _, line := range fileops.SplitLines(shown.Stdout) {
		if words := strings.Fields(line); len(words) == 2 && words[1] != a.Selection {
			result.Before, result.Changed = words[1], true
			before, after = append(before, words[0]+" "+words[1]), append(after, words[0]+" "+a.Selection)
		}
	}
	if !result.Changed {
		return result, nil
	}
	if t.Diff {
		result.Diff = []modules.Diff{{Before: fileops.JoinLines(before), After: fileops.JoinLines(after)}}
	}
	change := manager.NewScript(functions)
	change.Stdin = []byte(fileops.JoinLines(after))
	change.Exec("dpkg", "--set-selections").Must("")
	if err := change.Apply(ctx, t); err != nil {
		return nil, err
	}
	return result, nil
}
