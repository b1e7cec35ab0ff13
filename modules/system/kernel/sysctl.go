// Package kernel holds the modules sysctl, modprobe and selinux. Each sets
// something in the running kernel, and in the files that the next boot reads.
package kernel

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"gplay/internal/fault"
	"gplay/internal/value"
	"gplay/modules"
	"gplay/modules/internal/kit"
	"gplay/modules/internal/kit/fileops"
	"gplay/modules/internal/kit/steps"
	"gplay/modules/system/internal/conf"
)

// Sysctl is the module sysctl.
var Sysctl = modules.Define(modules.Info{
	Name: "sysctl", ReadAhead: true, Collection: "ansible.posix", CheckMode: true,
	Summary: "Keeps a kernel setting in a sysctl file, and applies it.",
	Rules:   []modules.Rule{modules.AllOf("value").If("state", "present")},
	Notes: []string{
		"With `ignoreerrors`, a key that the kernel lacks is a change only when the file changes. Ansible reports one on every run.",
		"A task that edits the file and then fails to reload it is both failed and changed. In Ansible it is only failed.",
		"Tested on real hosts with the settings of a network namespace, not with those of a whole machine.",
	},
}, runSysctl)

type sysctlArgs struct {
	Name         string       `arg:"name,required" aliases:"key" doc:"The key, such as net.ipv4.ip_forward."`
	Value        string       `arg:"value" aliases:"val" doc:"The value. Booleans become 1 and 0."`
	State        string       `arg:"state" default:"present" choices:"present,absent" doc:"Whether the file has the key."`
	File         modules.Path `arg:"sysctl_file" default:"/etc/sysctl.conf" doc:"The file."`
	Reload       bool         `arg:"reload" default:"true" doc:"Apply the whole file if it changed, or if the kernel has another value."`
	Set          bool         `arg:"sysctl_set" doc:"Set the kernel's value directly if it differs."`
	IgnoreErrors bool         `arg:"ignoreerrors" doc:"Pass over keys that the kernel lacks."`
}

// setting returns the value as the kernel takes it.
func (a *sysctlArgs) setting() (string, error) {
	if a.State == "absent" {
		return "", nil
	}
	text := strings.TrimSpace(a.Value)
	if text == "" {
		return "", errors.New("value cannot be blank")
	}
	if on, isBool := value.ParseBool(text); isBool {
		return kit.Pick(on, "1", "0"), nil
	}
	return text, kit.OneLine("value", text)
}

func runSysctl(ctx context.Context, t *modules.Task, a *sysctlArgs) (*modules.Result, error) {
	a.Name = strings.TrimSpace(a.Name)
	wanted, err := a.setting()
	if err = fault.Join(err, kit.PlainNames("sysctl key", "=", a.Name)); err != nil {
		return nil, err
	}
	var look steps.Script
	live := look.Exec("sysctl", "-n", a.Name)
	if err := look.Query(ctx, t); err != nil {
		return nil, err
	}
	applied := a.State == "present" && (a.Set || a.Reload)
	ignored := a.IgnoreErrors && live.Code != 0 && live.Code != 127
	stale := applied && !ignored && !slices.Equal(strings.Fields(live.Stdout), strings.Fields(wanted))

	result, changes := &modules.Result{}, &kit.Changes{}
	if stale {
		kit.Note(changes, a.Name, live.Text(), wanted)
	}
	if stale && a.Set { // first, so that a value which the kernel refuses is not kept
		if err := a.call(ctx, t, "setting "+a.Name+" failed", "-w", a.Name+"="+wanted); err != nil {
			return nil, err
		}
	}
	outcome, err := conf.Edit(ctx, t, fileops.Target{Path: string(a.File)}, func(lines []string) []string {
		return setSysctl(lines, a.Name, wanted)
	})
	if err != nil {
		return nil, err
	}
	outcome.AddTo(result)
	changes.Report(t, result)
	if result.Changed && a.Reload {
		err = a.call(ctx, t, "Failed to reload sysctl", "-p", kit.Operand(string(a.File)))
	}
	return result, err
}

// Some versions of sysctl print these and still succeed.
var sysctlRefusal = regexp.MustCompile(`setting key "[^"]+": (Invalid argument|Read-only file system)`)

func (a *sysctlArgs) call(ctx context.Context, t *modules.Task, failure string, words ...string) error {
	var b steps.Script
	call := b.Exec(slices.Concat([]string{"sysctl"}, kit.FlagIf(a.IgnoreErrors, "-e"), words)...).Must(failure)
	if err := b.Apply(ctx, t); err != nil || !sysctlRefusal.MatchString(call.Stderr) {
		return err
	}
	return call.Err()
}

func parseSysctlLine(line string) (key, setting string, ok bool) {
	line = strings.TrimSpace(line)
	key, setting, ok = strings.Cut(line, "=")
	return strings.TrimSpace(key), strings.TrimSpace(setting), ok && line[0] != '#' && line[0] != ';'
}

// setSysctl gives name the wanted value, or with "" removes it. A file that
// must change is also tidied as Ansible does it: one key=value for each key.
func setSysctl(lines []string, name, wanted string) []string {
	settings := map[string]string{}
	for _, line := range lines {
		if key, setting, ok := parseSysctlLine(line); ok {
			settings[key] = setting
		}
	}
	if old, found := settings[name]; old == wanted && found == (wanted != "") {
		return lines
	}
	settings[name] = wanted
	if wanted == "" {
		delete(settings, name)
	}
	var tidy []string
	for _, line := range append(lines, name+"=") {
		key, _, ok := parseSysctlLine(line)
		if !ok {
			tidy = append(tidy, strings.TrimSpace(line))
		} else if setting, pending := settings[key]; pending {
			tidy = append(tidy, key+"="+setting)
			delete(settings, key)
		}
	}
	return tidy
}
