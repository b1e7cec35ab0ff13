package engine

import (
	"fmt"
	"slices"

	"gplay/engine/internal/action"
	"gplay/internal/value"
	"gplay/modules"
)

// arguments evaluates the task's arguments over its module_defaults. module is
// nil for an include.
func (e *execution) arguments(module *modules.Module) *value.Map {
	t := e.task
	args := value.NewMap(t.Args.Len())
	if module != nil {
		e.addDefaults(args, module)
	}
	for _, more := range t.MoreArgs {
		args.Update(e.evaluateMap("args", more))
	}
	unevaluated := action.Unevaluated(module)
	for key, written := range t.Args.All() {
		if template, ok := key.(*value.Template); ok {
			key = value.Str(e.evaluate("a name to set", template))
		}
		if key == unevaluated {
			args.Set(key, written)
			continue
		}
		switch v, err := e.scope.Evaluate(written); {
		case err != nil:
			e.fail(optionName(key), err)
		case v == (value.Omit{}):
			args.Delete(key)
		default:
			args.Set(key, v)
		}
	}
	return args
}

func optionName(key any) string {
	if key == "_raw_params" {
		return "the free-form argument"
	}
	return fmt.Sprintf("the option %q", key)
}

// addDefaults sets the innermost module_defaults for module. Those of setup
// apply to the gathering of facts too, since that is the same module.
func (e *execution) addDefaults(args *value.Map, module *modules.Module) {
	for _, defaults := range slices.Backward(e.task.ModuleDefaults) {
		if defaults.Module == module.FullName() {
			args.Update(e.evaluateMap("module_defaults", defaults.Args))
			return
		}
	}
}

func (e *execution) evaluateMap(what string, written any) *value.Map {
	v := e.evaluate(what, written)
	m, isMap := v.(*value.Map)
	if !isMap && v != nil && v != "" {
		e.fail(what, fmt.Errorf("must give a map, not a %s", value.TypeName(v)))
	}
	return m
}
