package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gplay/engine/internal/lookup"
	"gplay/internal/suggest"
)

// Explain says why the filter, test or lookup (the kind) of that name cannot
// be had, if it is one written in Python. Otherwise it gives "".
func (c *Catalog) Explain(kind, name string) string {
	if collection, _ := splitName(name); collection != "" && collection != "ansible.builtin" {
		return "is not one that gplay ships, and gplay cannot run the Python plugins of " + collection
	}
	configured := map[string][]string{"filter": c.config.FilterPlugins, "test": c.config.TestPlugins, "lookup": c.config.LookupPlugins}
	for _, dir := range slices.Concat(c.subfolders(kind+"_plugins"), configured[kind]) {
		for plugin, path := range c.library(dir) {
			// A file may define many filters or tests, each under a quoted name.
			text, _ := os.ReadFile(path)
			if plugin == name || (kind != "lookup" && strings.Contains(strings.ReplaceAll(string(text), `"`, "'"), "'"+name+"'")) {
				return "is a Python plugin (" + filepath.Clean(path) + "), which gplay cannot run"
			}
		}
	}
	return ""
}

// CheckLookup implements playbook.Catalog.
func (c *Catalog) CheckLookup(name string) error {
	if _, found := lookup.Find(name); found {
		return nil
	}
	if reason := c.Explain("lookup", name); reason != "" {
		return fmt.Errorf("the lookup '%s' %s", name, reason)
	}
	return fmt.Errorf("no lookup named '%s'%s", name, suggest.Hint(name, lookup.Names()))
}
