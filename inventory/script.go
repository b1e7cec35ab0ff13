package inventory

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"strings"

	"gplay/internal/value"
	"gplay/internal/xslices"
)

// isProgram tells a script or a binary from a file that only has the executable
// bit, as every file does on some file systems.
func isProgram(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 64))
	return bytes.HasPrefix(head, []byte("#!")) || bytes.Contains(head, []byte{0})
}

func (l *loader) script(path string) {
	listing, err := l.runScript(path, "--list")
	if err != nil {
		l.fail(filePos(path), err)
		return
	}
	l.addListing(path, listing, nil)
}

// addListing adds the groups and hosts that a script or a plugin has listed.
// listed holds those of its hosts that are made already.
func (l *loader) addListing(path string, listing *value.Map, listed []*host) {
	var err error
	for key, body := range listing.All() {
		if name := value.Str(key); name != "_meta" {
			listed = append(listed, l.scriptGroup(name, body, listing.PosOf(key))...)
		}
	}
	meta, _ := listing.Field("_meta").(*value.Map)
	hostvars, hasHostvars := meta.Field("hostvars").(*value.Map)
	for _, h := range xslices.Unique(listed) {
		vars, isMap := hostvars.Field(h.Name).(*value.Map)
		if !hasHostvars {
			if vars, err = l.runScript(path, "--host", h.Name); err != nil {
				l.fail(filePos(path), err)
				return
			}
		} else if !isMap && hostvars.Has(h.Name) {
			l.failf(hostvars.PosOf(h.Name), "the variables of host %q must be an object", h.Name)
		}
		h.vars = l.combine(h.vars, vars)
	}
}

// scriptGroup reads one group of a script's listing, and returns its hosts.
func (l *loader) scriptGroup(name string, body any, pos value.Pos) (hosts []*host) {
	if name == "" {
		l.fail(pos, errEmptyGroup)
		return nil
	}
	sections, isMap := body.(*value.Map)
	if !isMap {
		sections = value.MapOf("hosts", body)
	} else if !sections.Has("hosts") && !sections.Has("vars") && !sections.Has("children") {
		// Ansible takes such an entry for a host, in a group of the same name.
		sections = value.MapOf("hosts", value.NewList(name), "vars", sections)
	}
	gr := l.group(name)
	for _, hostName := range l.scriptNames(gr, sections, "hosts", pos) {
		h, _, err := l.host(hostName, l.origin)
		if err != nil {
			l.fail(pos, err)
			return nil
		}
		l.join(h, gr)
		hosts = append(hosts, h)
	}
	vars, isMap := sections.Field("vars").(*value.Map)
	if !isMap && sections.Has("vars") {
		l.failf(pos, "the vars of group %q must be an object", name)
	}
	l.fail(pos, l.setGroupVars(gr, vars))
	for _, child := range l.scriptNames(gr, sections, "children", pos) {
		_, err := l.nest(gr, l.group(child))
		l.fail(pos, err)
	}
	return hosts
}

func (l *loader) scriptNames(gr *group, sections *value.Map, section string, pos value.Pos) []string {
	items, ok := value.AsSlice(sections.Field(section))
	names := make([]string, len(items))
	for i, item := range items {
		names[i], _ = value.AsText(item)
		ok = ok && names[i] != ""
	}
	if !ok && sections.Has(section) {
		l.failf(pos, "the %s of group %q must be a list of names", section, gr.name)
		return nil
	}
	return names
}

// runScript returns the JSON object that the script prints.
func (l *loader) runScript(path string, args ...string) (*value.Map, error) {
	output, stderr, err := capture(exec.Command(path, args...))
	pos, call := filePos(path), strings.Join(args, " ")
	if err != nil {
		return nil, value.Errorf(pos, "the inventory script failed with %s: %s", call, strings.TrimSpace(err.Error()+"\n"+stderr))
	}
	if stderr != "" && !l.options.QuietScripts {
		l.options.warnf(pos, "the inventory script says: %s", stderr)
	}
	if len(bytes.TrimSpace(output)) == 0 && args[0] == "--host" {
		return nil, nil
	}
	if !json.Valid(output) {
		return nil, value.Errorf(pos, "the inventory script's answer to %s is not JSON: %w", call, json.Unmarshal(output, new(any)))
	}
	answer, err := loadYAML(path, output, l.options)
	object, isMap := answer.(*value.Map)
	if err == nil && !isMap {
		return nil, value.Errorf(pos, "the inventory script's answer to %s must be a JSON object", call)
	}
	if object.Len() > 0 {
		// The output is often one line that holds every secret, so never quote it.
		object.PosOf(object.Keys()[0]).Source.Text = ""
	}
	return object, err
}

func capture(command *exec.Cmd) (output []byte, stderr string, err error) {
	var messages strings.Builder
	command.Stderr = &messages
	pipe, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, "", err
	}
	output, readErr := readAll("its output", pipe)
	if readErr != nil {
		_ = command.Process.Kill()
		pipe.Close()
	}
	err = command.Wait()
	return output, strings.TrimSpace(messages.String()), cmp.Or(readErr, err)
}
