package external

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	_ "embed" // for the scripts
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"

	"gplay/internal/python/shlex"
	"gplay/internal/value"
	"gplay/modules"
	"gplay/modules/internal/kit"
	"gplay/modules/internal/kit/stage"
)

var (
	//go:embed choose.sh
	chooseScript string
	//go:embed run.sh
	runScript string
)

var defaultPythons = strings.Fields("python3.14 python3.13 python3.12 python3.11 python3.10 python3.9 /usr/bin/python3 python3")

func (p *program) run(ctx context.Context, t *modules.Task, name string, given *modules.Map) (modules.Output, error) {
	folder := ".gplay-module-" + rand.Text()
	interpreter, pythons, err := p.interpreter(t)
	if err != nil {
		return modules.Output{}, err
	}
	text, err := p.encodeArguments(t, name, given, folder)
	if err != nil {
		return modules.Output{}, err
	}
	if p.style == pythonWithHelpers {
		return p.payload.run(ctx, t, folder, text, interpreter, pythons)
	}
	content := p.content
	if p.style == jsonInSource {
		content = bytes.ReplaceAll(content, []byte(jsonArgsMarker), []byte(strings.Replace(text, `"`+folder+`/"`, "null", 1)))
	}
	before, after, _ := strings.Cut(text, folder)
	words := append([]string{before, after, strings.Join(pythons, "\n")}, interpreter...)
	// The module is told of check mode, and answers for it.
	return stage.Run(ctx, t, folder, modules.Command{Script: chooseScript + runScript, Stdin: content, Args: words, ReadOnly: t.Check})
}

var autoInterpreter = regexp.MustCompile(`^auto(_legacy)?(_silent)?$`)

// interpreter returns the command that runs the module. If the host is to pick
// one of several Pythons, it returns them, and the words that follow.
func (p *program) interpreter(t *modules.Task) (command, pythons []string, err error) {
	if p.style == binary {
		return nil, nil, nil
	}
	shebang := p.shebang
	if len(shebang) == 0 {
		shebang = []string{"python"}
	}
	language := path.Base(shebang[0])
	chosen, err := kit.Setting(t, "ansible_"+language+"_interpreter", "auto")
	if err != nil {
		return nil, nil, err
	}
	if !autoInterpreter.MatchString(chosen) {
		command, err = shellquote.Split(chosen)
		return append(command, shebang[1:]...), nil, err
	}
	if language != "python" {
		return shebang, nil, nil
	}
	pythons, err = fallbackPythons(t)
	return shebang[1:], pythons, err
}

// fallbackPythons takes a list, or names that are separated by commas.
func fallbackPythons(t *modules.Task) ([]string, error) {
	given, _, err := t.Controller.Var("ansible_interpreter_python_fallback")
	items, _ := value.AsSlice(given)
	names := kit.Map(items, value.Str)
	if text, isText := given.(string); isText {
		names = kit.Map(strings.Split(text, ","), strings.TrimSpace)
	}
	if strings.Join(names, "") == "" {
		return defaultPythons, err
	}
	return names, err
}

// encodeArguments writes the task's arguments and Ansible's internal ones.
func (p *program) encodeArguments(t *modules.Task, name string, given *modules.Map, folder string) (string, error) {
	shell, shellErr := kit.Setting(t, "ansible_shell_executable", "/bin/sh")
	remoteTmp, err := kit.Setting(t, "ansible_remote_tmp", "~/.ansible/tmp")
	if err = cmp.Or(err, shellErr); err != nil {
		return "", err
	}
	all := given.Clone()
	all.Update(value.MapOf(
		"_ansible_check_mode", t.Check, "_ansible_diff", t.Diff,
		// Otherwise a module writes its arguments to the host's system log.
		"_ansible_no_log", true,
		"_ansible_debug", false, "_ansible_verbosity", 0, "_ansible_version", "2.20.3", "_ansible_module_name", name,
		"_ansible_syslog_facility", "LOG_USER",
		"_ansible_selinux_special_fs", value.NewList("fuse", "nfs", "vboxsf", "ramfs", "9p", "vfat"),
		"_ansible_socket", nil, "_ansible_shell_executable", shell, "_ansible_keep_remote_files", false,
		"_ansible_tmpdir", folder+"/", "_ansible_remote_tmp", remoteTmp,
	))
	switch p.style {
	case pythonWithHelpers:
		return value.JSON(value.MapOf("ANSIBLE_MODULE_ARGS", all), value.JSONOptions{})
	case keyValueFile:
		return encodeKeyValues(all)
	}
	return value.JSON(all, value.JSONOptions{})
}

var plainName = regexp.MustCompile(`^[\w.-]+$`)

// encodeKeyValues writes a line that a shell can source. Plain words stay
// bare, as modules that match them with sed expect.
func encodeKeyValues(all *modules.Map) (string, error) {
	var line strings.Builder
	for key, v := range all.All() {
		name := value.Str(key)
		if !plainName.MatchString(name) {
			return "", fmt.Errorf("%q cannot name an option of a key=value module", name)
		}
		line.WriteString(name + "=" + shlex.Quote(value.Str(v)) + " ")
	}
	return line.String(), nil
}
