package hostops

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gplay/internal/transport"
	"gplay/modules"
)

// setEnvironment exports as many arguments as the first one says.
const setEnvironment = `gplay_n=$1; shift
while [ "$gplay_n" -gt 0 ]; do export "$1"; shift; gplay_n=$((gplay_n-1)); done
`

// enter takes a token with which to report faults, a folder and an environment.
const enter = `gplay_token=$1
[ -z "$2" ] || cd -P "$2" 2>/dev/null || { printf %s "$gplay_token" >&2; exit 125; }
shift 2
` + setEnvironment

// execute runs a program, never a builtin of the same name.
const execute = `gplay_found=
case $1 in
*/*) [ ! -e "$1" ] || gplay_found=$1;;
*) gplay_rest=$PATH:
  while [ -n "$gplay_rest" ] && [ -z "$gplay_found" ]; do
    gplay_dir=${gplay_rest%%:*} gplay_rest=${gplay_rest#*:}
    [ ! -f "${gplay_dir:-.}/$1" ] || gplay_found=${gplay_dir:-.}/$1
  done;;
esac
[ -n "$gplay_found" ] || { printf %s "$gplay_token" >&2; exit 127; }
case $1 in -*/*) shift; set -- "./$gplay_found" "$@";; -*) shift; set -- "$gplay_found" "$@";; esac
exec "$@"`

const exitNoDir, exitNotFound = 125, 127

// plainTools are known to leave nothing in the background.
var plainTools = []string{
	"cat", "chgrp", "chmod", "chown", "cp", "getent", "id", "ln", "ls", "mkdir", "mktemp", "mv",
	"readlink", "rm", "rmdir", "stat", "touch", "uname",
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// environment returns the arguments that setEnvironment takes.
func (h *host) environment(extra []string) ([]string, error) {
	args := slices.Concat([]string{strconv.Itoa(len(h.Env) + len(extra))}, h.Env, extra)
	for _, entry := range args[1:] {
		if name, _, _ := strings.Cut(entry, "="); !variableName.MatchString(name) {
			return nil, fmt.Errorf("%q cannot be the name of an environment variable", name)
		}
	}
	return args, nil
}

func (h *host) Run(ctx context.Context, command modules.Command) (modules.Output, error) {
	env, err := h.environment(command.Env)
	if err != nil {
		return modules.Output{}, err
	}
	stdout, stderr := &capture{limit: MaxOutput}, &capture{limit: MaxOutput}
	token := rand.Text()
	if command.Live && h.Live != nil {
		stdout.live = func(line string) { h.Live(false, line) }
		stderr.live = func(line string) { h.Live(true, line) }
	}
	call := transport.Call{Stdin: command.Stdin, Stdout: stdout, Stderr: stderr, Plain: command.Plain}
	call.Args = append([]string{token, operand(command.Dir)}, env...)
	if len(command.Argv) > 0 {
		call.Script, call.Args = enter+execute, append(call.Args, command.Argv...)
		call.Plain = call.Plain || !command.Live && slices.Contains(plainTools, command.Argv[0])
	} else {
		call.Script, call.Args = enter+command.Script, append(call.Args, command.Args...)
	}
	code, err := h.call(ctx, call)
	if string(stderr.data) == token {
		if code == exitNoDir {
			return modules.Output{}, fmt.Errorf("%w: %s", modules.ErrNoDir, command.Dir)
		}
		return modules.Output{Code: exitNotFound, NotFound: true}, err
	}
	stdout.flush()
	stderr.flush()
	if err == nil && (stdout.overflowed || stderr.overflowed) {
		err = errors.New("the command ran to its end with exit code " + strconv.Itoa(code) +
			", but printed more than the " + strconv.Itoa(MaxOutput>>20) + " MiB that are kept: send its output to a file")
		return modules.Output{Code: code}, err
	}
	return modules.Output{Code: code, Stdout: stdout.data, Stderr: stderr.data}, err
}
