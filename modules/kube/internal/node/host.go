// Package node acts on one Kubernetes host. It runs shell scripts there, each
// after scripts/prelude.sh, and through them kubeadm, kubectl and etcd's JSON
// gateway. Each script is declared to read or to change, which check mode
// enforces, and a secret reaches it only on standard input.
package node

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"gplay/modules"
	"gplay/modules/kube/internal/cluster"
)

// The folders of kubeadm's files, and of the roles' own notes.
const (
	KubernetesDir = "/etc/kubernetes"
	StateDir      = "/var/lib/gplay/kube"
)

// prelude defines the paths and the functions that every script may use.
//
//go:embed scripts/prelude.sh
var prelude string

// Host runs scripts on the machine of a task.
type Host struct{ modules.Host }

// On is the host on which a task acts.
func On(t *modules.Task) Host { return Host{t.Host} }

// Change runs a constant script, which stops at its first failure, and returns its output.
func (h Host) Change(ctx context.Context, script string, args ...string) (string, error) {
	return h.ChangeWith(ctx, nil, script, args...)
}

// Query is Change for a script that changes nothing but its scratch folder, so that check mode allows it.
func (h Host) Query(ctx context.Context, script string, args ...string) (string, error) {
	return h.run(ctx, modules.Command{ReadOnly: true}, script, args)
}

// runner is Change or Query.
type runner func(ctx context.Context, script string, args ...string) (string, error)

// ChangeWith is Change with input, which is the only way in for a secret.
func (h Host) ChangeWith(ctx context.Context, input []byte, script string, args ...string) (string, error) {
	return h.run(ctx, modules.Command{Stdin: input}, "at_work\n"+script, args)
}

// QueryWith is Query with input.
func (h Host) QueryWith(ctx context.Context, input []byte, script string, args ...string) (string, error) {
	return h.run(ctx, modules.Command{Stdin: input, ReadOnly: true}, script, args)
}

func (h Host) run(ctx context.Context, command modules.Command, script string, args []string) (string, error) {
	command.Argv = append([]string{"sh", "-ec", prelude + script, "sh"}, args...)
	out, err := h.Run(ctx, command)
	if err != nil {
		return "", err
	}
	if out.Code != 0 {
		if text := strings.TrimSpace(string(out.Stderr)); text != "" {
			return string(out.Stdout), errors.New(cluster.HidePasswords(text))
		}
		return string(out.Stdout), fmt.Errorf("a command ended with code %d", out.Code)
	}
	return string(out.Stdout), nil
}

// WriteFile replaces a file, if the command validate accepts it.
func (h Host) WriteFile(ctx context.Context, path string, content []byte, perm uint32, validate ...string) error {
	_, err := h.Write(ctx, modules.Write{
		Path: path, Content: bytes.NewReader(content), Size: int64(len(content)),
		Perm: &perm, MakeParents: true, Validate: validate,
	})
	return err
}

// Link names the interface that has an address.
func (h Host) Link(ctx context.Context, address string) (string, error) {
	out, err := h.Query(ctx, `ip -o address show to "$1"`, address)
	if fields := strings.Fields(out); len(fields) > 1 {
		return fields[1], nil
	}
	return "", cmp.Or(err, fmt.Errorf("no link of the host has the address %s", address))
}

// Sections splits a script's output at the lines that its function "section" printed.
func Sections(out string) map[string]string {
	parts := map[string]string{}
	for _, part := range strings.Split("\n"+out, "\n@@")[1:] {
		name, content, _ := strings.Cut(part, "\n")
		parts[name] = strings.TrimSpace(content)
	}
	return parts
}

// SocketPath is a CRI socket as containerd and ctr name it.
func SocketPath(socket string) string { return strings.TrimPrefix(socket, "unix://") }
