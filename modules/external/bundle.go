package external

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	collectionsPackage = "ansible_collections"
	helpersPackage     = "ansible/module_utils"
)

// commonHelpers are what every AnsibleModule imports. It finds all but the
// first by computed names, to read its arguments and write its result.
var commonHelpers = []string{
	helpersPackage + "/basic",
	helpersPackage + "/_internal/_json/_profiles/_module_legacy_c2m",
	helpersPackage + "/_internal/_json/_profiles/_module_legacy_m2c",
}

// payload is a Python module with the helpers that it can import.
type payload struct {
	// module is its dotted name.
	module string
	// parts each hold a file's name, a line break and its source, compressed.
	parts []string
	// preload names the helpers that an interpreter may import before it forks.
	preload []string
}

// bundle gathers a payload's files.
type bundle struct {
	files map[string][]byte
	// roots are the folders called ansible_collections.
	roots []string
	// own are the project's module_utils folders, and core is ansible-core's.
	own  []string
	core string
	// patched means that a file of own hides one of core.
	patched bool
}

// bundleModule packs a Python module with the helpers that it imports.
func bundleModule(file string, source []byte, options Options) (*payload, error) {
	packages, err := FindAnsibleCore()
	if err != nil {
		return nil, fmt.Errorf("it imports ansible.module_utils, and %w", err)
	}
	b := &bundle{files: map[string][]byte{}, own: options.ModuleUtils, core: filepath.Join(packages, helpersPackage)}
	name := "ansible/modules/" + filepath.Base(file)
	if i := strings.LastIndex(file, "/"+collectionsPackage+"/"); i >= 0 && strings.Contains(file[i:], "/plugins/modules/") {
		name = file[i+1:]
		b.addRoots(file[:i])
	}
	name = path.Join(path.Dir(name), strings.ReplaceAll(strings.TrimSuffix(path.Base(name), ".py"), ".", "_"))
	b.addRoots(append(slices.Clone(options.CollectionsPath), packages)...)
	if err := b.add(name+".py", source); err != nil {
		return nil, err
	}
	p := &payload{module: dotted(name)}
	for _, helper := range commonHelpers {
		if err := b.addImport(helper); err != nil {
			return nil, err
		}
		if b.files[helper+".py"] != nil {
			p.preload = append(p.preload, dotted(helper))
		}
	}
	// A project's own code may do anything as it is imported.
	if b.patched {
		p.preload = nil
	}
	p.parts = b.pack()
	return p, nil
}

func dotted(name string) string { return strings.ReplaceAll(name, "/", ".") }

func (b *bundle) addRoots(folders ...string) {
	for _, folder := range folders {
		if filepath.Base(folder) != collectionsPackage {
			folder = filepath.Join(folder, collectionsPackage)
		}
		b.roots = append(b.roots, folder)
	}
}

// add adds a file, and what it imports.
func (b *bundle) add(name string, source []byte) error {
	b.files[name] = source
	for _, imported := range imports(path.Dir(name), source) {
		if err := b.addImport(imported); err != nil {
			return err
		}
	}
	return nil
}

// importStatement also finds one that follows "try:" or another statement on its line.
var importStatement = regexp.MustCompile(`(?m)(?:^|[:;])[ \t]*(?:from[\s\\]+(\.*)([\w.]*)[\s\\]+)?import\b[ \t]*(\((?:#.*|[^)#])*\)|(?:\\\r?\n|[^;\n])*)`)
var commentOrName = regexp.MustCompile(`#.*|[\w.]+`)

// imports returns the paths of all that source may import, and some that are
// no modules at all.
func imports(folder string, source []byte) []string {
	var found []string
	for _, statement := range importStatement.FindAllStringSubmatch(string(source), -1) {
		from := strings.ReplaceAll(statement[2], ".", "/")
		if dots := len(statement[1]); dots > 0 {
			from = path.Join(folder, strings.Repeat("../", dots-1), from)
		}
		found = append(found, from)
		for _, name := range commentOrName.FindAllString(statement[3], -1) {
			if name[0] != '#' {
				found = append(found, path.Join(from, strings.ReplaceAll(name, ".", "/")))
			}
		}
	}
	return found
}

// addImport adds a helper and the packages above it. One that does not exist is
// left for Python to report, since an import may be optional.
func (b *bundle) addImport(name string) error {
	for ; strings.Contains(name, "/module_utils"); name = path.Dir(name) {
		for _, file := range []string{name + ".py", name + "/__init__.py"} {
			if _, known := b.files[file]; known {
				continue
			}
			found := b.find(file)
			if found == "" {
				continue
			}
			source, err := os.ReadFile(found)
			if err == nil {
				err = b.add(file, source)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

var collectionHelper = regexp.MustCompile(`^` + collectionsPackage + `/([^/]+/[^/]+)/(plugins/module_utils/.*)`)

// find returns where the controller has a helper's file, or "".
func (b *bundle) find(file string) string {
	if parts := collectionHelper.FindStringSubmatch(file); parts != nil {
		i := slices.IndexFunc(b.roots, func(root string) bool { return isFolder(filepath.Join(root, parts[1])) })
		if i < 0 {
			return ""
		}
		return firstFile(parts[2], filepath.Join(b.roots[i], parts[1]))
	}
	file, isHelper := strings.CutPrefix(file, helpersPackage+"/")
	if !isHelper {
		return ""
	}
	own, core := firstFile(file, b.own...), firstFile(file, b.core)
	b.patched = b.patched || own != "" && core != ""
	return cmp.Or(own, core)
}

func firstFile(name string, folders ...string) string {
	for _, folder := range folders {
		if file := filepath.Join(folder, name); isFile(file) {
			return file
		}
	}
	return ""
}

func (b *bundle) pack() []string {
	for _, name := range slices.Collect(maps.Keys(b.files)) {
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			if _, ok := b.files[folder+"/__init__.py"]; !ok {
				b.files[folder+"/__init__.py"] = nil
			}
		}
	}
	var parts []string
	var packed bytes.Buffer
	compressor := zlib.NewWriter(nil)
	for _, name := range slices.Sorted(maps.Keys(b.files)) {
		packed.Reset()
		compressor.Reset(&packed)
		_, _ = fmt.Fprintf(compressor, "%s\n%s", name, b.files[name]) // a buffer takes all
		_ = compressor.Close()
		parts = append(parts, packed.String())
	}
	return parts
}
