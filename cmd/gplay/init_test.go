package main

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"gplay/engine"
)

func initStarter(args ...string) error {
	command := newInitCommand()
	command.SetArgs(args)
	command.SetOut(io.Discard)
	command.SetErr(io.Discard)
	return command.Execute()
}

func TestEveryStarterPlaybookLoadsWithPhases(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "site")
	if err := initStarter("kubeadm", dir); err != nil {
		t.Fatal(err)
	}
	playbooks, _ := filepath.Glob(filepath.Join(dir, "*.yml"))
	if len(playbooks) != 10 {
		t.Fatalf("got %v", playbooks)
	}
	for _, playbook := range playbooks {
		outline, err := engine.List(t.Context(), engine.Options{Playbooks: []string{playbook}}, false)
		if err != nil || len(outline.Phases) == 0 {
			t.Fatalf("%s: %v", playbook, err)
		}
		for _, phase := range outline.Phases {
			if phase.Tasks == 0 {
				t.Errorf("%s: the phase %s has no tasks", playbook, phase.Name)
			}
		}
	}
}

func TestInitOverwritesNothing(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "hosts.yaml"), []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	if initStarter("kubeadm", dir) == nil || initStarter("..", dir) == nil {
		t.Error("it was not refused")
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("got %v", entries)
	}
}
