package inventory

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"gplay/internal/fault"
	"gplay/internal/value"
	"gplay/internal/yaml"
)

// varsFolder is a folder that may hold group_vars and host_vars.
type varsFolder struct {
	dir           string
	groups, hosts *varsFiles
	answers       map[pluginQuestion]loadedVars
}

// varsFiles is one group_vars or host_vars. It is listed once, so a host with no
// file there costs no system call.
type varsFiles struct {
	dir     string
	options *Options
	// extensions are the endings of its files, in the order they are tried.
	extensions []string
	entries    map[string]bool
	loaded     map[string]loadedVars
}

type loadedVars struct {
	layers []Layer
	err    error
}

func openVarsFolder(dir string, options *Options) (folder *varsFolder, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	folder = &varsFolder{dir: dir, answers: map[pluginQuestion]loadedVars{}}
	if folder.groups, err = listVarsFiles(filepath.Join(dir, "group_vars"), options); err != nil {
		return nil, err
	}
	if folder.hosts, err = listVarsFiles(filepath.Join(dir, "host_vars"), options); err != nil {
		return nil, err
	}
	return folder, nil
}

func listVarsFiles(dir string, options *Options) (*varsFiles, error) {
	files := &varsFiles{dir: dir, options: options, entries: map[string]bool{}, loaded: map[string]loadedVars{}}
	files.extensions = append([]string{""}, options.VarsExtensions...)
	entries, err := os.ReadDir(dir)
	switch {
	case errors.Is(err, syscall.ENOTDIR):
		options.warnf(filePos(dir), "this is not a folder, so it is not read")
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, fileError(dir, err)
	}
	for _, entry := range entries {
		files.entries[entry.Name()] = true
	}
	return files, nil
}

// layersOf returns a layer for each file of the host or group called name.
func (f *varsFiles) layersOf(name string) ([]Layer, error) {
	if len(f.entries) == 0 {
		return nil, nil
	}
	if known, ok := f.loaded[name]; ok {
		return known.layers, known.err
	}
	var result loadedVars
	used := ""
	for _, extension := range f.extensions {
		if !f.entries[name+extension] {
			continue
		}
		path := filepath.Join(f.dir, name+extension)
		if used != "" {
			f.options.warnf(filePos(path), "this is not read, because %s stands beside it", used)
			continue
		}
		used = name + extension
		blank := Layer{Kind: HostVarsFile, Origin: filepath.Base(f.dir) + " of " + name}
		if filepath.Base(f.dir) == "group_vars" {
			blank.Kind, blank.Group = GroupVarsFile, name
		}
		result.layers, result.err = f.read(path, blank, nil)
		f.loaded[name] = result
	}
	return result.layers, result.err
}

// read returns a copy of blank for each file at or below path.
func (f *varsFiles) read(path string, blank Layer, above []fs.FileInfo) ([]Layer, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	if !info.IsDir() {
		vars, err := readVarsFile(path, f.options)
		if err != nil || vars.Len() == 0 {
			return nil, err
		}
		blank.Vars = vars
		return []Layer{blank}, nil
	}
	if len(above) > 0 && filepath.Ext(path) != "" {
		return nil, nil
	}
	names, err := listFolder(path, info, above)
	if err != nil {
		return nil, err
	}
	var layers []Layer
	var faults []error
	for _, name := range names {
		if !strings.HasSuffix(name, "~") && slices.Contains(f.extensions, filepath.Ext(name)) {
			found, err := f.read(filepath.Join(path, name), blank, append(above, info))
			layers, faults = append(layers, found...), append(faults, err)
		}
	}
	return layers, fault.Join(faults...)
}

func readVarsFile(path string, options *Options) (*value.Map, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	loaded, err := loadYAML(path, data, options)
	vars, isMap := loaded.(*value.Map)
	if err == nil && !isMap && value.Truth(loaded) {
		pos := value.Pos{Source: &value.Source{Name: path}, Line: 1}
		return nil, value.Errorf(pos, `a variables file must hold "name: value" pairs, not a %s`, value.TypeName(loaded))
	}
	return vars, err
}

func loadYAML(path string, data []byte, options *Options) (any, error) {
	return yaml.Load(path, data, yaml.LoadOptions{Authored: true, Decrypt: options.Decrypt, OnVaulted: options.OnVaulted, Warn: options.Warn})
}

// listFolder returns the sorted names in a folder that are not hidden. above
// holds the folders that lead to it.
func listFolder(path string, info fs.FileInfo, above []fs.FileInfo) ([]string, error) {
	if slices.ContainsFunc(above, func(outer fs.FileInfo) bool { return os.SameFile(outer, info) }) {
		return nil, value.Errorf(filePos(path), "this link leads back to a folder that holds it")
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	var names []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	defer file.Close()
	return readAll(path, file)
}

var errTooLarge = fmt.Errorf("this is larger than the limit of %d MiB", value.MaxFileSize>>20)

func readAll(path string, reader io.Reader) ([]byte, error) {
	data, err := value.ReadAtMost(reader, value.MaxFileSize, errTooLarge)
	if err != nil {
		return nil, fileError(path, err)
	}
	return data, nil
}

func filePos(path string) value.Pos { return value.Pos{Source: &value.Source{Name: path}} }

func fileError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &value.Error{Pos: filePos(path), Err: err}
}
