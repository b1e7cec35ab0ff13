package inspect

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"gplay/engine/internal/lookup"
	"gplay/engine/internal/playbook"
	"gplay/engine/internal/plugin"
	"gplay/internal/fqcn"
	"gplay/internal/template/jinja/syntax"
	"gplay/internal/value"
	"gplay/inventory"
)

// plugin checks that a filter, test or lookup exists, and records what a Python one needs.
func (c *checker) plugin(use syntax.Use) error {
	library, short := c.project.Store.Library, fqcn.Short(use.Name)
	_, isLookup := lookup.Find(use.Name)
	shipped := map[string]bool{"lookup": isLookup, "filter": library.Filters[short].Func != nil, "test": library.Tests[short].Func != nil}
	switch found, err := c.project.Catalog.Plugin(use.Kind, use.Name, shipped[use.Kind]); {
	case err != nil:
		return err
	case found != nil:
		c.needPlugin(Use{use.Pos, use.Name})
		return nil
	case use.Kind == "lookup":
		return c.project.Catalog.CheckLookup(use.Name)
	}
	return library.Check(use.Kind, use.Name)
}

func (c *checker) needPlugin(use Use) {
	c.needCollection(playbook.CollectionOf(use.Name), use)
	c.needAnsibleCore(use)
}

var failedImport = regexp.MustCompile(`No module named '(\w+)[\w.]*'`)

// pluginNeed records err as a need, if it says that a plugin lacks ansible-core
// or another Python package. It reports whether it did.
func (c *checker) pluginNeed(pos value.Pos, err error) bool {
	if unstarted, ok := errors.AsType[*plugin.StartError](err); ok {
		use := Use{cmp.Or(pos, inFile(unstarted.Plugin.Path)), unstarted.Plugin.Name}
		c.needCollection(playbook.CollectionOf(use.Name), use)
		c.need(Need{Kind: NeedAnsibleCore, Missing: unstarted.Err.Error()}, use)
		return true
	}
	unloaded, ok := errors.AsType[*plugin.LoadError](err)
	if !ok {
		return false
	}
	lacking := failedImport.FindStringSubmatch(unloaded.Cause)
	// One of Ansible's own packages means that the plugin is for another version.
	if lacking == nil || strings.HasPrefix(lacking[1], "ansible") {
		return false
	}
	use := Use{pos, unloaded.Plugin.Name}
	c.needPlugin(use)
	c.need(Need{Kind: NeedPythonPackage, Name: lacking[1], Missing: "ansible-core's Python cannot import " + lacking[1]}, use)
	return true
}

func inFile(path string) value.Pos { return value.Pos{Source: &value.Source{Name: path}} }

// unaskedPlugins records the needs of the plugins that no task names.
func (c *checker) unaskedPlugins() {
	catalog, settings := c.project.Catalog, c.project.Config
	for path, name := range catalog.InventoryReaders() {
		c.needPlugin(Use{inFile(path), name})
	}
	sources, err := catalog.VarsPlugins()
	c.fault(value.Pos{}, err)
	for _, source := range sources {
		if source != inventory.VarsFiles {
			c.needPlugin(Use{inFile(cmp.Or(catalog.OwnFile("vars", source.Name), settings.File)), source.Name})
		}
	}
	stdout := ""
	if settings.Output.IsPlugin() {
		stdout = settings.Output.Callback
	}
	callbacks, err := catalog.Callbacks(stdout, c.project.Events.WarnOf)
	c.fault(inFile(settings.File), err)
	for _, callback := range callbacks {
		use := Use{inFile(cmp.Or(callback.Plugin.Path, settings.File)), callback.Plugin.Name}
		switch _, err := c.ansibleCore(); {
		case callback.Stdout:
			c.fault(use.Pos, c.project.Python.Load(c.ctx, callback.Plugin))
			c.needPlugin(use)
		case err == nil:
			c.needPlugin(use)
		default:
			c.project.Events.WarnOf(value.Errorf(use.Pos, "a run would go on without %v: %w", callback.Plugin, err))
		}
	}
}
