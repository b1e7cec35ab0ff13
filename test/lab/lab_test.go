//go:build lab && linux

package lab_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gplay/test/lab"
	"gplay/test/lab/labtest"
)

func TestScripts(t *testing.T) {
	labtest.Run(t, "testdata", "false")
}

// TestOwner is the process that TestNothingOutlivesTheOwner kills.
func TestOwner(t *testing.T) {
	if os.Getenv("LAB_OWNER") == "" {
		t.Skip("runs only as a child")
	}
	l := labtest.New(t)
	if _, err := l.Add(t.Context(), lab.BusyBox, "a"); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stdout.WriteString(l.Dir + "\n"); err != nil {
		t.Fatal(err)
	}
	time.Sleep(time.Minute)
}

func TestNothingOutlivesTheOwner(t *testing.T) {
	owner := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestOwner$")
	owner.Env = append(os.Environ(), "LAB_OWNER=1")
	out, err := owner.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := owner.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(out).ReadString('\n')
	dir := strings.TrimSpace(line)
	pid, err := os.ReadFile(filepath.Join(dir, "hosts", "a", "pid"))
	if err != nil {
		t.Fatal(err)
	}
	traces := func() (found []string) {
		cgroup := "gplay-lab-" + filepath.Base(dir)
		for _, path := range []string{dir, "/proc/" + strings.TrimSpace(string(pid)), "/sys/fs/cgroup/" + cgroup, "/sys/fs/cgroup/unified/" + cgroup} {
			if _, err := os.Stat(path); err == nil {
				found = append(found, path)
			}
		}
		return found
	}
	if found := traces(); len(found) != 3 {
		t.Fatalf("want a folder, an init and a cgroup, found %v", found)
	}
	_ = owner.Process.Kill()
	_ = owner.Wait()
	for deadline := time.Now().Add(time.Minute); traces() != nil; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("left behind: %v", traces())
		}
	}
}
