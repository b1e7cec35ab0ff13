package project

import (
	"gplay/engine/internal/plugin"
	"gplay/internal/secret"
	"gplay/internal/value"
)

// commandLine returns the run's options under the names that plugins know.
func (p *Project) commandLine() *value.Map {
	o := p.Options
	return value.MapOf(
		"verbosity", o.Verbosity, "check", o.Check, "diff", o.Diff, "forks", o.Forks, "subset", o.Limit, "args", value.ListOf(o.Playbooks),
		"inventory", value.ListOf(o.Inventory), "tags", value.ListOf(o.Select.Tags), "skip_tags", value.ListOf(o.Select.SkipTags),
		"flush_cache", o.FlushCache,
	)
}

func (p *Project) decryptForPlugin(ciphertext []byte) ([]byte, error) {
	plain, err := p.Decrypt(ciphertext)
	if err == nil {
		p.notePluginSecrets(value.Bytes(plain))
	}
	return plain, err
}

func (p *Project) notePluginSecrets(given any) {
	p.Events.Secrets.AddStored(given)
	p.opened.CompareAndSwap(nil, &secret.Masker{})
	p.opened.Load().AddStored(given)
}

// StartCallbacks lets the callback plugins hear of all later events. stdout
// names one that is to write the whole output, or is "".
func (p *Project) StartCallbacks(stdout string) error {
	if p.Options.Task != nil && !p.Config.Output.AdHocCallback {
		return nil
	}
	wanted, err := p.Catalog.Callbacks(stdout, p.Events.WarnOf)
	for _, c := range wanted {
		var started *plugin.Callback
		switch started, err = p.Python.Callback(p.ctx, c.Plugin, c.Named, c.Stdout, p.Playbooks[0].Path); {
		case err != nil && c.Stdout:
			return Refuse(err)
		case err != nil:
			p.Events.WarnOf(err)
			err = nil
		case started != nil:
			p.Events.Callbacks = append(p.Events.Callbacks, started.Hear)
		}
	}
	return Refuse(err)
}

// Close ends the processes of plugins. p may be nil.
func (p *Project) Close() {
	if p != nil {
		p.Python.Close()
	}
}
