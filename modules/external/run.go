package external

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"

	"gplay/internal/value"
	"gplay/modules"
	"gplay/modules/internal/fileops"
)

// runScript takes the module on stdin. The folder's path goes between the two
// halves of the arguments, so it must need no quoting there. There are several
// places for it because a binary cannot run from a noexec mount.
const runScript = `name=$1 kind=$2 before=$3 after=$4 candidates=$5 dir=
shift 5
for place in "${TMPDIR:-/tmp}" /tmp "$HOME" /var/tmp; do
	case $place in '' | [!/]* | *[!A-Za-z0-9/._-]*) continue ;; esac
	mkdir -m 700 "$place/$name" 2>/dev/null || continue
	dir=$place/$name
	trap 'rm -rf "$dir"' EXIT
	[ "$kind" = binary ] || break
	: >"$dir/module" && chmod 700 "$dir/module" && [ -x "$dir/module" ] && break
	rm -rf "$dir"
	dir=
done
[ -n "$dir" ] || { echo "$name: the host has no temporary folder in which it can run" >&2; exit 1; }
cat >"$dir/module" && printf %s%s%s "$before" "$dir" "$after" >"$dir/args" || exit
if [ -n "$candidates" ]; then
	for python in $candidates; do command -v "$python" >/dev/null && break; python=; done
	[ -n "$python" ] || { echo "$name: it needs Python, and the host has none: install it, or set ansible_python_interpreter" >&2; exit 127; }
	set -- "$python" "$@"
elif [ $# -gt 0 ] && ! command -v "$1" >/dev/null; then
	echo "$name: it needs the interpreter $1, which the host lacks" >&2
	exit 127
fi
"$@" "$dir/module" "$dir/args" </dev/null`

const pythonCandidates = "python3.14 python3.13 python3.12 python3.11 python3.10 python3.9 /usr/bin/python3 python3"

func (p *program) run(ctx context.Context, t *modules.Task, name string, given *modules.Map) (modules.Output, error) {
	scratch := ".gplay-module-" + rand.Text()
	interpreter, candidates, err := p.interpreter(t)
	if err != nil {
		return modules.Output{}, err
	}
	text, err := p.encodeArguments(t, name, given, scratch)
	if err != nil {
		return modules.Output{}, err
	}
	kind, content := "script", p.content
	switch p.style {
	case binary:
		kind = "binary"
	case jsonInSource:
		content = bytes.ReplaceAll(content, []byte(jsonArgsMarker), []byte(strings.Replace(text, `"`+scratch+`/"`, "null", 1)))
	}
	before, after, _ := strings.Cut(text, scratch)
	out, err := t.Host.Run(ctx, modules.Command{
		Script: runScript, Stdin: content,
		Args: append([]string{scratch, kind, before, after, candidates}, interpreter...),
	})
	if reason, refused := bytes.CutPrefix(out.Stderr, []byte(scratch+": ")); err == nil && refused {
		err = fmt.Errorf("module %s: %s", name, bytes.TrimSpace(reason))
	}
	return out, err
}

var autoInterpreter = regexp.MustCompile(`^auto(_legacy)?(_silent)?$`)

// interpreter returns the command that runs the module. If the host is to pick
// one of several Pythons, it returns them, and the words that follow.
func (p *program) interpreter(t *modules.Task) (command []string, candidates string, err error) {
	shebang := p.shebang
	if p.style == binary {
		return nil, "", nil
	} else if len(shebang) == 0 {
		shebang = []string{"python"}
	}
	language := path.Base(shebang[0])
	chosen, _, err := t.Controller.Var("ansible_" + language + "_interpreter")
	if err != nil {
		return nil, "", err
	}
	if text, _ := chosen.(string); text != "" && !autoInterpreter.MatchString(text) {
		command, err = shellquote.Split(text)
		return append(command, shebang[1:]...), "", err
	}
	if language != "python" {
		return shebang, "", nil
	}
	candidates = pythonCandidates
	fallback, _, err := t.Controller.Var("ansible_interpreter_python_fallback")
	if names, ok := value.AsSlice(fallback); ok && len(names) > 0 {
		candidates = ""
		for _, name := range names {
			candidates += value.Str(name) + " "
		}
	}
	return shebang[1:], candidates, err
}

// encodeArguments writes the task's arguments and Ansible's internal ones.
func (p *program) encodeArguments(t *modules.Task, name string, given *modules.Map, scratch string) (string, error) {
	all := given.Clone()
	all.Update(value.MapOf(
		"_ansible_check_mode", t.Check, "_ansible_diff", t.Diff,
		// Otherwise a module writes its arguments to the host's system log.
		"_ansible_no_log", true,
		"_ansible_debug", false, "_ansible_verbosity", 0, "_ansible_version", "2.20.3", "_ansible_module_name", name,
		"_ansible_syslog_facility", "LOG_USER",
		"_ansible_selinux_special_fs", value.NewList("fuse", "nfs", "vboxsf", "ramfs", "9p", "vfat"),
		"_ansible_socket", nil, "_ansible_shell_executable", "/bin/sh", "_ansible_keep_remote_files", false,
		"_ansible_tmpdir", scratch+"/", "_ansible_remote_tmp", "~/.ansible/tmp",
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

// encodeKeyValues writes a line that a shell can source.
func encodeKeyValues(all *modules.Map) (string, error) {
	var line strings.Builder
	for key, v := range all.All() {
		name := value.Str(key)
		if !plainName.MatchString(name) {
			return "", fmt.Errorf("%q cannot name an option of a key=value module", name)
		}
		line.WriteString(name + "=" + quote(value.Str(v)) + " ")
	}
	return line.String(), nil
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// quote leaves plain words bare, as modules that match them with sed expect.
func quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return fileops.Quote(text)
}
