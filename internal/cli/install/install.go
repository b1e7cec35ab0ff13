// Package install installs the roles and collections of a requirements.yml, and
// writes new roles.
//
// Install first gets everything into scratch folders beside the targets: roles
// one by one (roles.go), and collections once package resolve has chosen their
// versions (collections.go). Only then does it rename them into place (shelf.go)
// and write the lock file (lock.go). What is pinned and in place needs no source.
package install

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gplay/internal/cli/install/galaxy"
	"gplay/internal/config"
)

// Options says what to install, and where.
type Options struct {
	// Requirements is the path of a requirements.yml. Its lock file is beside it.
	Requirements string
	// Named holds entries to install in place of a file's: collections if Only says so, or else roles.
	Named []string
	// Only passes over the other kind of requirement.
	Only Kind
	// LikeGalaxy keeps what is in place unless Force is set, and writes no lock file.
	LikeGalaxy bool
	// RolesDir gets a folder for each role. CollectionsDir holds, or is, ansible_collections.
	RolesDir, CollectionsDir string
	Galaxy                   config.Galaxy
	// Server is the name or URL of a server to ask in place of Galaxy's servers.
	Server string
	// Update takes what the sources hold now, in place of what is pinned.
	Update bool
	// Force replaces what was edited, or what gplay did not install.
	Force bool
	// Prereleases lets a range of versions take a pre-release.
	Prereleases bool
	// NoDependencies installs only what the file names.
	NoDependencies bool
	// Warn hears of what is passed over.
	Warn func(error)
}

// Kind is roles or collections. The zero value is both.
type Kind string

// The kinds.
const (
	Roles       Kind = "role"
	Collections Kind = "collection"
)

// Result is one role or collection of an installation.
type Result struct {
	Pin
	// Changed is false if it was already in place.
	Changed bool
	Kind    Kind
}

// installer holds what roles and collections share.
type installer struct {
	Options
	pinned lock
	// configured are the servers of the settings, and servers those to ask.
	configured, servers []*galaxy.Client
	web                 *galaxy.Client // for any other address
	roles, collections  *shelf
}

// Install installs what is required, with its dependencies. It changes nothing
// until all of it has been fetched and checked.
func Install(ctx context.Context, options Options) ([]Result, error) {
	path, err := filepath.Abs(options.Requirements)
	if err != nil {
		return nil, err
	}
	var list listReader
	if options.Named != nil {
		list.named(options.Named, options.Only, path)
	} else {
		list.file(path, options.Requirements)
	}
	if list.faults != nil {
		return nil, list.faults
	}
	switch options.Only {
	case Roles:
		list.collections = nil
	case Collections:
		list.roles = nil
	}
	in, err := newInstaller(options)
	if err != nil {
		return nil, err
	}
	defer in.roles.clean()
	defer in.collections.clean()

	roles := rolePlan{installer: in, collections: list.collections}
	if err := roles.prepareAll(ctx, list.roles); err != nil {
		return nil, err
	}
	collections, err := in.prepareCollections(ctx, roles.collections)
	if err != nil {
		return nil, err
	}
	var results []Result
	for _, item := range slices.Concat(roles.ready, collections) {
		if err := item.place(); err != nil {
			return results, err
		}
		results = append(results, item.Result)
	}
	if options.LikeGalaxy {
		return results, nil
	}
	return results, writeLock(lockPath(path), lock{Roles: pinsOf(roles.ready), Collections: pinsOf(collections)})
}

func newInstaller(options Options) (in *installer, err error) {
	in = &installer{Options: options}
	if !options.Update && options.Named == nil {
		if in.pinned, err = readLock(lockPath(options.Requirements)); err != nil {
			return nil, err
		}
	}
	if in.roles, err = roleShelf(options.RolesDir); err != nil {
		return nil, err
	}
	if in.collections, err = collectionShelf(options.CollectionsDir); err != nil {
		return nil, err
	}
	for _, server := range options.Galaxy.Servers {
		client, err := galaxy.New(server)
		if err != nil {
			return nil, err
		}
		in.configured = append(in.configured, client)
	}
	in.servers = in.configured
	if in.servers, err = in.serversFor(options.Server); err != nil {
		return nil, err
	}
	in.web, err = galaxy.New(options.Galaxy.Other)
	return in, err
}

// keepsInPlace reports whether what is installed stays, whoever installed it.
func (in *installer) keepsInPlace() bool { return in.LikeGalaxy && !in.Force && !in.Update }

// serversFor returns the server of that name or URL, or all for "". One that
// is not configured gets no credentials.
func (in *installer) serversFor(source string) ([]*galaxy.Client, error) {
	if source == "" {
		return in.servers, nil
	}
	for _, server := range in.configured {
		if server.IsCalled(source) {
			return []*galaxy.Client{server}, nil
		}
	}
	other := in.Galaxy.Other
	other.URL = source
	if !galaxy.IsURL(source) {
		return nil, fmt.Errorf("%q is neither a URL nor a server in server_list", source)
	}
	server, err := galaxy.New(other)
	return []*galaxy.Client{server}, err
}

// firstAnswer asks each server in turn, until one has what is asked for.
func firstAnswer[T any](servers []*galaxy.Client, ask func(*galaxy.Client) (T, error)) (answer T, from *galaxy.Client, err error) {
	var asked []string
	for _, server := range servers {
		answer, err = ask(server)
		if !errors.Is(err, galaxy.ErrNotFound) {
			return answer, server, err
		}
		asked = append(asked, server.String())
	}
	return answer, nil, fmt.Errorf("%w at %s", galaxy.ErrNotFound, strings.Join(asked, " or "))
}
