package files_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"gplay/modules"
	"gplay/modules/internal/moduletest"
	"gplay/test/sshd"
)

func TestDroppedLinkLeavesOldFilesWhole(t *testing.T) {
	r, server := newRig(t), sshd.Start(t)
	proxy, err := server.Proxy(0)
	must(t, err)
	t.Cleanup(proxy.Close)
	target := server.Target("h")
	target.Port = proxy.Port
	host := moduletest.NewTask(t, target).Host

	text := strings.Repeat("new text\n", 20000)
	r.write(t, "tree/a", text)
	r.write(t, "tree/b", text)
	r.write(t, "archive", tarOf(t, member{name: "a", body: text}, member{name: "b", body: text}))
	a, dest := r.write(t, "dest/a", "old"), r.path("dest")
	r.write(t, "dest/b", "old")
	for module, args := range map[string][]any{
		"copy":        {"src", "tree/", "dest", dest},
		"synchronize": {"src", "tree/", "dest", dest},
		"unarchive":   {"src", "archive", "dest", dest},
		"template":    {"src", "tree/a", "dest", a},
		"blockinfile": {"path", a, "block", text},
		"assemble":    {"src", "tree", "dest", a, "remote_src", false},
	} {
		proxy.DropAfter(int64(len(text) * 9 / 10))
		if _, err := r.tryOn(host, module, args...); !errors.Is(err, modules.ErrUnreachable) {
			t.Fatalf("%s: got %v", module, err)
		}
		// The host notices the loss, and tidies up, in its own time.
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
			if entries, _ := os.ReadDir(dest); len(entries) == 2 {
				break
			}
		}
		r.wantNames(t, "dest", "a", "b")
		r.wantFile(t, "dest/a", "old")
		r.wantFile(t, "dest/b", "old")
	}
}
