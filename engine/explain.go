package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gplay/engine/internal/playbook"
	"gplay/engine/internal/vars"
	"gplay/internal/suggest"
	"gplay/internal/value"
	"gplay/inventory"
)

// Explanation is a host's variables in one play, or outside any.
type Explanation struct {
	// Play is "" outside a play.
	Play      string
	Variables []Variable
}

// Variable is a value and the places that set it.
type Variable struct {
	Name string
	// Value is in JSON. It is "" if Fault says why there is none.
	Value, Fault string
	// Places goes from the highest precedence down, so the first is the winner.
	Places []Place
	// Later lists the places that set it only for some tasks, or while running.
	Later []Place
}

// Place is where a variable is set, and to what, as written, in JSON.
type Place struct {
	Origin, File string
	Line         int
	Value        string
}

// Explain tells where the variable name of a host comes from, or with an empty
// name all of them. It gives one Explanation for each play that has the host,
// or just one if there is no playbook. It contacts no host.
func Explain(ctx context.Context, options Options, hostName, name string) ([]Explanation, error) {
	options.NoDeps = true
	p, err := load(ctx, options, true)
	if err != nil {
		return nil, err
	}
	h := p.inventory.Host(hostName)
	if h == nil {
		all, _ := value.AsSlice(p.inventory.Groups().Field("all"))
		return nil, fmt.Errorf("the inventory has no host %q%s", hostName, suggest.Hint(hostName, texts(all)))
	}
	plays := slices.Collect(p.plays)
	if plays == nil {
		here, err := filepath.Abs(".")
		if err != nil {
			return nil, err
		}
		plays = []*playbook.Play{{Dir: here, Name: "", Hosts: hostName}}
	}
	var all []Explanation
	for _, play := range plays {
		if err := p.inventory.SetPlaybookDir(play.Dir); err != nil {
			return nil, loadError(err)
		}
		if hosts, _ := newRun(p).matchHosts(play, nil, false); slices.Contains(hosts, h) {
			explanation, err := p.explainPlay(play, h, name)
			if err != nil {
				return nil, loadError(err)
			}
			all = append(all, explanation)
		}
	}
	if all == nil {
		return nil, fmt.Errorf("no play has the host %s", hostName)
	}
	return all, nil
}

func (p *project) explainPlay(play *playbook.Play, h *inventory.Host, wanted string) (Explanation, error) {
	if _, err := p.inventory.Layers(h); err != nil {
		return Explanation{}, err
	}
	playVars, _ := p.playVars(play, nil)
	scope := p.store.Scope(p.ctx, p.store.Host(h), playVars, taskVars(&play.Inherited))
	explanation, later := Explanation{Play: playName(play, scope)}, p.laterPlaces(play)
	names := []string{wanted}
	if wanted == "" {
		names = scope.Names()
		for name := range later {
			names = append(names, name)
		}
	}
	for _, name := range sortedSet(names) {
		variable := explainVariable(scope, name)
		variable.Later = slices.DeleteFunc(later[name], func(place Place) bool { return slices.Contains(variable.Places, place) })
		if variable.Places == nil {
			variable.Fault = "not set" + suggest.Hint(name, scope.Names())
		}
		if wanted != "" || variable.Places == nil || variable.Places[0].Origin != "gplay" {
			explanation.Variables = append(explanation.Variables, variable)
		}
	}
	return explanation, scope.CheckFiles()
}

func explainVariable(scope *vars.Scope, name string) Variable {
	variable := Variable{Name: name}
	places, positions := scope.Places(name)
	for i, place := range places {
		if name == "hostvars" {
			return Variable{Name: name, Fault: "too large to show; name a host", Places: []Place{{Origin: place.Origin}}}
		}
		variable.Places = append(variable.Places, placeOf(place.Origin, positions[i], place.Value))
	}
	if v, found, err := scope.Get(name); err != nil {
		variable.Fault = strings.TrimPrefix(err.Error(), "the variable "+name+": ")
	} else if found {
		variable.Value = asJSON(v)
	} else {
		variable.Fault = "omit"
	}
	return variable
}

func placeOf(origin string, pos value.Pos, v any) Place {
	return Place{Origin: origin, File: displayPath(pos.File()), Line: int(pos.Line), Value: asJSON(v)}
}

func asJSON(v any) string {
	if _, isVaulted := v.(*value.Vaulted); isVaulted {
		return "(vaulted)"
	}
	text, err := value.JSON(v, value.JSONOptions{Unicode: true})
	if err != nil {
		return value.Repr(v)
	}
	return text
}

// laterPlaces finds what the play's roles, blocks and tasks set, by name.
func (p *project) laterPlaces(play *playbook.Play) map[string][]Place {
	places := map[string][]Place{}
	add := func(name string, place Place) {
		if !slices.Contains(places[name], place) {
			places[name] = append(places[name], place)
		}
	}
	seen := map[*value.Map]bool{}
	walker := &includeWalker{project: p, follow: true, visit: func(t *playbook.Task) {
		scoped := taskVars(&t.Inherited)
		layers := slices.Concat(scoped.Params, scoped.Vars, scoped.RoleDefaults)
		if t.Module != nil && t.Module.Name == "set_fact" {
			layers = append(layers, vars.Layer{Origin: "set_fact", Vars: t.Args})
		}
		for _, layer := range layers {
			if seen[layer.Vars] {
				continue
			}
			seen[layer.Vars] = true
			for name, v := range layer.Vars.All() {
				add(value.Str(name), placeOf(layer.Origin, layer.Vars.PosOf(name), v))
			}
		}
		if t.Register != "" {
			add(t.Register, Place{Origin: "register", File: displayPath(t.Pos.File()), Line: int(t.Pos.Line)})
		}
	}}
	play.Walk(walker.task)
	return places
}
