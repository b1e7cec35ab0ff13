// Package project reads all that a run needs before a host is contacted: the
// settings, the inventory, the playbooks with their roles and collections, and
// the selection of tasks.
//
// Loading goes on after a fault, so that the user hears of all of them at once.
// A [Project] then answers what packages schedule and inspect both ask: which
// hosts a play has, which variables a task sees, and which handlers answer to a name.
package project

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"gplay/engine/internal/catalog"
	"gplay/engine/internal/emitter"
	"gplay/engine/internal/phase"
	"gplay/engine/internal/playbook"
	"gplay/engine/internal/plugin"
	"gplay/engine/internal/slice"
	"gplay/engine/internal/source"
	"gplay/engine/internal/vars"
	"gplay/internal/config"
	"gplay/internal/fault"
	"gplay/internal/host"
	"gplay/internal/secret"
	"gplay/internal/template/filters"
	"gplay/internal/template/filters/formats"
	"gplay/internal/template/jinja"
	"gplay/internal/template/tests"
	"gplay/internal/value"
	"gplay/internal/vault"
	"gplay/inventory"
	"gplay/modules"
)

// Options says what to read. The fields are those of engine.Options.
type Options struct {
	Playbooks, Inventory, ExtraVars []string
	Task                            *SingleTask
	Limit                           string
	OnlyHosts                       []string
	Slice                           string
	SliceAccept                     []string
	Select                          phase.Request
	StartAtTask                     string

	Check, Diff, FlushCache bool
	Forks, Verbosity        int

	VaultIDs, ModulePath []string
	Modules              []*modules.Module
	Shipped              fs.FS
	Prompt               func(ctx context.Context, question string, echo bool) (string, error)
	// Password and BecomePassword, unless nil, are filled as the settings say if they are empty.
	Password, BecomePassword *string
	// Lenient makes an unknown module a warning, for listings.
	Lenient bool
}

// SingleTask is one module to run on the hosts that match a pattern.
type SingleTask struct {
	Pattern, Module, Args, Dir string
	Async, Poll, Timeout       *int
}

// Project is all that was read. Its fields do not change once it is loaded.
type Project struct {
	// Options has what the settings add to those given.
	Options Options
	// GivenInventory is Options.Inventory before the settings filled it.
	GivenInventory []string
	Slice          slice.Slice
	Config         *config.Config
	Events         *emitter.Emitter
	Keyring        *vault.Keyring
	Files          *source.Files
	Catalog        *catalog.Catalog
	Python         *plugin.Pool
	Inventory      *inventory.Inventory
	Store          *vars.Store
	Loader         *playbook.Loader

	// Early holds what was read ahead. It is nil if nothing is.
	Early *host.Early

	Playbooks []*playbook.Playbook
	Phases    *phase.Graph
	Selection phase.Selection

	// ctx ends the lookups of templates that are evaluated with no task around them.
	ctx    context.Context
	asking sync.Mutex
	// opened knows the secrets that plugins have read, once there is one.
	opened atomic.Pointer[secret.Masker]
}

// Faults is the error for what is wrong in the user's files or selection.
type Faults struct{ Err error }

func (f Faults) Error() string { return f.Err.Error() }

// Refuse makes Faults of the errors that are not nil, or returns nil.
func Refuse(errs ...error) error {
	if err := fault.Join(errs...); err != nil {
		return Faults{err}
	}
	return nil
}

// Load reads everything, and selects tasks. Any fault is an error, beside which
// there may be a project to close.
func Load(ctx context.Context, options Options, events *emitter.Emitter) (*Project, error) {
	p, err := Open(ctx, options, events)
	if err != nil {
		return nil, err
	}
	inventoryFaults := p.LoadInventory()
	playbookFaults, err := p.LoadPlaybooks()
	if err != nil {
		return p, err
	}
	if err := Refuse(inventoryFaults, playbookFaults, p.CheckPlugins()); err != nil {
		return p, err
	}
	return p, Refuse(p.selectTasks())
}

// Open reads the settings, the vault passwords and the extra variables. The
// project has an empty inventory and no playbooks yet.
func Open(ctx context.Context, options Options, events *emitter.Emitter) (p *Project, err error) {
	p = &Project{ctx: ctx, Options: options, GivenInventory: options.Inventory, Events: events}
	if p.Slice, err = slice.Parse(options.Slice, options.SliceAccept); err != nil {
		return nil, Refuse(err)
	}
	if p.Config, err = config.Load(".", os.Environ()); err != nil {
		return nil, Refuse(err)
	}
	events.WarnOf(fault.Join(p.Config.Warnings...))
	p.applySettings()
	if err := p.askPasswords(); err != nil {
		return nil, err
	}
	if err := p.openVaults(); err != nil {
		return nil, err
	}
	if p.Inventory, err = inventory.Load(nil, inventory.Options{}); err != nil {
		return nil, err
	}
	p.Files = &source.Files{Shipped: options.Shipped, Decrypt: p.Decrypt, OnVaulted: events.Secrets.AddSealed, Warn: events.WarnOf}
	p.Python = &plugin.Pool{Options: p.commandLine(), Decrypt: p.decryptForPlugin, OnSecrets: p.notePluginSecrets, Warn: events.Warn}
	p.Catalog = catalog.New(ctx, p.Files, p.Config, options.Modules, p.Python)
	p.Catalog.VarsPluginsChanged = func() { p.Inventory.ForgetLayers() }
	// The inventory may use the plugins and collections beside a playbook.
	for _, name := range options.Playbooks {
		if path, err := filepath.Abs(name); err == nil && p.Files.IsFile(path) {
			p.Catalog.AddPlaybookDir(filepath.Dir(path))
		}
	}
	if task := options.Task; task != nil && task.Dir != "" {
		dir, err := filepath.Abs(task.Dir)
		if err != nil {
			return nil, err
		}
		p.Catalog.AddPlaybookDir(dir)
	}
	p.Store = p.newStore()
	if p.Store.Extra, err = p.extraVars(); err != nil {
		return nil, err
	}
	p.Loader = &playbook.Loader{
		Files: p.Files, Modules: p.Catalog, RolesPath: p.Config.RolesPath, PrivateRoleVars: p.Config.PrivateRoleVars,
		Evaluate: p.evaluateStatic, Warn: events.WarnOf, Lenient: options.Lenient,
	}
	return p, nil
}

// applySettings fills the options that were left to ansible.cfg.
func (p *Project) applySettings() {
	o, c := &p.Options, p.Config
	o.Forks, o.Verbosity, o.Diff = cmp.Or(max(o.Forks, 0), c.Forks, config.DefaultForks), cmp.Or(o.Verbosity, c.Verbosity), o.Diff || c.DiffAlways
	o.Select.Tags, o.Select.SkipTags = slices.Concat(c.RunTags, o.Select.Tags), slices.Concat(c.SkipTags, o.Select.SkipTags)
	c.Library = slices.Concat(o.ModulePath, c.Library)
	if len(o.Inventory) == 0 {
		o.Inventory = c.Inventory
	}
}

func (p *Project) newStore() *vars.Store {
	c := p.Config
	library := &jinja.Library{Filters: filters.All(), Tests: tests.All(), Plugin: p.Catalog.Filter}
	maps.Copy(library.Filters, formats.All())
	store := &vars.Store{
		GuessLibrary: &jinja.Library{Filters: library.Filters, Tests: library.Tests, Plugin: p.noPlugins}, OnlyRearranges: p.onlyRearranges,
		Inventory: p.Inventory, Files: p.Files, Library: library, Managed: c.AnsibleManaged, Lookup: p.lookup, Warn: p.Events.Warn, Run: p.runVars(),
		MergeHashes: c.MergeHashes, InjectFacts: c.InjectFactsAsVars, BrokenConditionals: c.AllowBrokenConditionals,
		Syntax: jinja.Options{Do: slices.Contains(c.Jinja2Extensions, "do"), LoopControls: slices.Contains(c.Jinja2Extensions, "loopcontrols")},
	}
	if p.Slice.IsPart() {
		store.Elsewhere = &vars.Elsewhere{Slice: p.Slice}
	}
	if c.FactCaching == "jsonfile" {
		store.Cache = &vars.FactCache{Dir: c.FactCachingConnection, Prefix: c.FactCachingPrefix, Lifetime: c.FactCachingTimeout}
	}
	return store
}

// LoadInventory returns the faults of the inventory's sources.
func (p *Project) LoadInventory() error {
	// The constructed plugin evaluates expressions with no inventory around them.
	bare, extra := p.newStore(), value.NewMap(0)
	for _, layer := range p.Store.Extra {
		extra.Update(layer.Vars)
	}
	p.Python.ExtraVars = extra
	loaded, err := inventory.Load(p.Options.Inventory, inventory.Options{
		Decrypt: p.Decrypt, OnVaulted: p.Events.Secrets.AddSealed, Warn: p.Events.WarnOf, ExtraVars: extra, CachedFacts: p.Store.CachedFacts,
		MaskOpened: func(text string) string { return p.opened.Load().Mask(text) },
		Plugin:     p.Catalog.ReadInventory, OwnPlugins: p.Catalog.OwnInventoryPlugins(), VarsPlugins: p.Catalog.VarsPlugins,
		Evaluate: func(expression string, hostVars *value.Map) (any, error) {
			v, err := bare.Scope(p.ctx, nil, &vars.Play{}, &vars.Task{}).With(hostVars).Expression(expression, value.Pos{})
			if err != nil {
				return nil, err
			}
			return value.Final(v)
		},
	}.WithSettings(p.Config))
	if err == nil {
		p.Inventory, p.Store.Inventory = loaded, loaded
	}
	return err
}

// LoadPlaybooks returns the faults in the playbooks and their phases, apart
// from the error of one that does not exist.
func (p *Project) LoadPlaybooks() (faults, err error) {
	if task := p.Options.Task; task != nil {
		faults = p.loadSingleTask(task)
	} else {
		for _, name := range p.Options.Playbooks {
			book, err := p.Loader.Load(name)
			if book == nil && errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			faults = fault.Join(faults, p.add(book, err))
		}
	}
	for play := range p.Plays {
		_, err := p.PlayVars(play)
		faults = fault.Join(faults, err)
	}
	return fault.Join(faults, p.loadPhases()), nil
}

func (p *Project) add(book *playbook.Playbook, faults error) error {
	if book != nil {
		p.Playbooks = append(p.Playbooks, book)
	}
	return faults
}

// CheckPlugins returns the faults of plugins that no task names.
func (p *Project) CheckPlugins() error {
	_, err := p.Catalog.VarsPlugins()
	return err
}

func (p *Project) loadSingleTask(task *SingleTask) error {
	pos := value.Pos{Source: &value.Source{Name: "-a"}}
	args := value.Authored(task.Args, pos)
	if parsed, err := value.ParseJSON([]byte(task.Args)); err == nil && value.TypeName(parsed) == "dict" {
		args = value.Trust(parsed, pos)
	}
	entry := value.MapOf(task.Module, args)
	for keyword, seconds := range map[string]*int{"async": task.Async, "poll": task.Poll, "timeout": task.Timeout} {
		if seconds != nil {
			entry.Set(keyword, *seconds)
		}
	}
	play := value.MapOf("hosts", task.Pattern, "gather_facts", false, "tasks", value.NewList(entry))
	return p.add(p.Loader.Synthesize(filepath.Base(task.Module), task.Dir, value.NewList(play)))
}

// Plays yields the plays of all playbooks, in order.
func (p *Project) Plays(yield func(*playbook.Play) bool) {
	for _, book := range p.Playbooks {
		for _, play := range book.Plays {
			if !yield(play) {
				return
			}
		}
	}
}
