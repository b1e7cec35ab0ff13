package external

import (
	"archive/zip"
	"bytes"
	_ "embed" // for launcher.py
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const collectionsPackage = "ansible_collections"

//go:embed launcher.py
var launcher string

// bundle gathers a zip file that Python can run.
type bundle struct {
	files map[string][]byte
	// roots are the folders called ansible_collections.
	roots []string
}

// bundleModule packs a Python module with all of ansible-core's helpers, and
// those of collections that it imports.
func bundleModule(file string, source []byte, options Options) ([]byte, error) {
	packages, err := findInstallation()
	if err != nil {
		return nil, fmt.Errorf("it imports ansible.module_utils, and %w", err)
	}
	b := &bundle{files: map[string][]byte{}}
	name := "ansible/modules/" + filepath.Base(file)
	if i := strings.LastIndex(file, "/"+collectionsPackage+"/"); i >= 0 && strings.Contains(file[i:], "/plugins/modules/") {
		name = file[i+1:]
		b.addRoots(file[:i])
	}
	name = path.Join(path.Dir(name), strings.ReplaceAll(strings.TrimSuffix(path.Base(name), ".py"), ".", "_"))
	b.addRoots(append(slices.Clone(options.CollectionsPath), packages)...)
	b.files["__main__.py"] = []byte(launcher + "launch(" + strconv.Quote(strings.ReplaceAll(name, "/", ".")) + ")\n")
	if err := b.add(name+".py", source); err != nil {
		return nil, err
	}
	for _, folder := range append(slices.Clone(options.ModuleUtils), filepath.Join(packages, "ansible", "module_utils")) {
		if err := b.addHelpers(folder); err != nil {
			return nil, err
		}
	}
	return b.zip()
}

func (b *bundle) addRoots(folders ...string) {
	for _, folder := range folders {
		if filepath.Base(folder) != collectionsPackage {
			folder = filepath.Join(folder, collectionsPackage)
		}
		b.roots = append(b.roots, folder)
	}
}

// addHelpers adds a folder's files to ansible.module_utils.
func (b *bundle) addHelpers(folder string) error {
	if !isFolder(folder) {
		return nil
	}
	tree := os.DirFS(folder)
	return fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".py" {
			return err
		}
		source, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		return b.add("ansible/module_utils/"+name, source)
	})
}

// add adds a file, and what it imports from collections.
func (b *bundle) add(name string, source []byte) error {
	if _, known := b.files[name]; known {
		return nil
	}
	b.files[name] = source
	if !strings.HasPrefix(name, collectionsPackage) && !bytes.Contains(source, []byte(collectionsPackage)) {
		return nil
	}
	for _, imported := range imports(path.Dir(name), source) {
		if err := b.addImport(imported); err != nil {
			return err
		}
	}
	return nil
}

var importStatement = regexp.MustCompile(`(?m)^[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import[ \t]*(\([^)]*\)|(?:\\\r?\n|.)*)`)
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

// addImport adds a collection's helper and the packages above it. One that
// does not exist is left for Python to report, since an import may be optional.
func (b *bundle) addImport(name string) error {
	parts := strings.Split(name, "/")
	const helpersDepth = 5 // ansible_collections/NAMESPACE/NAME/plugins/module_utils
	if len(parts) < helpersDepth || parts[0] != collectionsPackage || parts[helpersDepth-1] != "module_utils" {
		return nil
	}
	i := slices.IndexFunc(b.roots, func(root string) bool { return isFolder(filepath.Join(root, parts[1], parts[2])) })
	if i < 0 {
		return nil
	}
	for depth := helpersDepth; depth <= len(parts); depth++ {
		stem := path.Join(parts[1:depth]...)
		for _, file := range []string{stem + ".py", stem + "/__init__.py"} {
			if !isFile(filepath.Join(b.roots[i], file)) {
				continue
			}
			source, err := os.ReadFile(filepath.Join(b.roots[i], file))
			if err == nil {
				err = b.add(collectionsPackage+"/"+file, source)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *bundle) zip() ([]byte, error) {
	for _, name := range slices.Collect(maps.Keys(b.files)) {
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			if _, ok := b.files[folder+"/__init__.py"]; !ok {
				b.files[folder+"/__init__.py"] = nil
			}
		}
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(b.files)) {
		entry, err := archive.Create(name)
		if err == nil {
			_, err = entry.Write(b.files[name])
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return packed.Bytes(), err
}
