package install

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gplay/internal/fault"
)

// receiptName is a lock of one role, kept in its folder. It tells a role that
// was edited from one that is only out of date.
const receiptName = ".gplay-install.yml"

// shelf is the folder that roles, or collections, are installed in.
type shelf struct {
	dir  string
	kind Kind

	mu      sync.Mutex
	scratch string // in dir, so that what it holds can be renamed into place
}

func roleShelf(dir string) (*shelf, error) {
	dir, err := filepath.Abs(dir)
	return &shelf{dir: dir, kind: Roles}, err
}

func collectionShelf(dir string) (*shelf, error) {
	dir, err := filepath.Abs(dir)
	if filepath.Base(dir) != "ansible_collections" {
		dir = filepath.Join(dir, "ansible_collections")
	}
	return &shelf{dir: dir, kind: Collections}, err
}

func (s *shelf) target(name string) string {
	if s.kind == Collections {
		name = strings.Replace(name, ".", "/", 1)
	}
	return filepath.Join(s.dir, name)
}

// receiptPath is beside a collection, where "ansible-galaxy collection verify" does not mind it.
func (s *shelf) receiptPath(name string) string {
	target := s.target(name)
	if s.kind == Collections {
		return filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+receiptName)
	}
	return filepath.Join(target, receiptName)
}

// receipt returns the pin that name was installed with, if any.
func (s *shelf) receipt(name string) Pin {
	content, _ := readLock(s.receiptPath(name))
	return find(slices.Concat(content.Roles, content.Collections), name)
}

// holds reports whether exactly what pin says is installed.
func (s *shelf) holds(pin Pin) bool {
	if pin.SHA256 == "" || s.receipt(pin.Name) != pin {
		return false
	}
	present, err := digest(s.target(pin.Name))
	return err == nil && present.matches(pin.SHA256)
}

// newScratch makes an empty folder, which lasts until clean.
func (s *shelf) newScratch() (dir string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scratch == "" {
		if err := os.MkdirAll(s.dir, 0o755); err != nil {
			return "", err
		}
		if s.scratch, err = os.MkdirTemp(s.dir, ".gplay-"); err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(s.scratch, "")
}

func (s *shelf) clean() { _ = os.RemoveAll(s.scratch) }

// prepared is a role or a collection that is ready to be put in place.
type prepared struct {
	Result
	shelf *shelf
	dir   string // where its files are now
	// kept means that it was found in place and not compared with anything, so it gets no receipt.
	kept bool
}

// inPlace stands for what the shelf already holds.
func (s *shelf) inPlace(pin Pin) prepared {
	return prepared{Result: Result{Pin: pin, Kind: s.kind}, shelf: s, dir: s.target(pin.Name)}
}

func (s *shelf) keep(name, release string) prepared {
	item := s.inPlace(Pin{Name: name, Release: release})
	item.kept = true
	return item
}

// accept checks what was fetched into dir against its pin, if that has a
// checksum yet, and against what it would replace. origin is the path that it
// was copied from, if any.
func (in *installer) accept(s *shelf, pin Pin, dir, origin string) (prepared, error) {
	item, target := prepared{Result: Result{Pin: pin, Kind: s.kind}, shelf: s, dir: dir}, s.target(pin.Name)
	fetched, err := digest(dir)
	if err != nil {
		return item, err
	}
	item.SHA256 = fetched.all
	if pin.SHA256 != "" && pin.SHA256 != item.SHA256 {
		return item, fmt.Errorf("%s has changed since it was pinned in %s; --update accepts the change", cmp.Or(pin.Src, "it"), lockPath(in.Requirements))
	}
	present, err := digest(target)
	item.Changed = !present.matches(item.SHA256)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return item, nil
	case err != nil || !item.Changed:
		return item, err
	case origin != "" && wouldReplace(target, origin):
		return item, fmt.Errorf("installing it in %s would replace its source", target)
	case !in.Force && !present.matches(s.receipt(pin.Name).SHA256):
		return item, fmt.Errorf("%s was edited, or gplay did not install it; --force replaces it", target)
	}
	return item, nil
}

// wouldReplace reports whether path is in target. A link at target is replaced, not followed.
func wouldReplace(target, path string) bool {
	parent, _ := filepath.EvalSymlinks(filepath.Dir(target))
	path, _ = filepath.EvalSymlinks(path)
	return isWithin(filepath.Join(parent, filepath.Base(target)), path)
}

func isWithin(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

func (p prepared) place() error {
	if p.Changed {
		if err := p.swap(); err != nil {
			return err
		}
	}
	if p.kept || p.shelf.receipt(p.Name) == p.Pin {
		return nil
	}
	// A role may have brought a link of that name, which must not be followed.
	path := p.shelf.receiptPath(p.Name)
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	if p.shelf.kind == Collections {
		return writeLock(path, lock{Collections: []Pin{p.Pin}})
	}
	return writeLock(path, lock{Roles: []Pin{p.Pin}})
}

func (p prepared) swap() error {
	target, old := p.shelf.target(p.Name), filepath.Join(p.shelf.scratch, "old-"+p.Name)
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	if err := os.Rename(target, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(p.dir, target); err != nil {
		return fault.Join(err, os.Rename(old, target))
	}
	return nil
}
