package files_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"gplay/internal/host/op"
	"gplay/internal/value"
	"gplay/modules"
)

func TestRoundTrips(t *testing.T) {
	r := newRig(t)
	for i := range 60 {
		r.write(t, fmt.Sprintf("tree/%d/%d", i%6, i), fmt.Sprint(i))
	}
	r.write(t, "text", "a\n")
	for _, c := range []struct {
		module string
		args   []any
		want   [2]int32
	}{
		{"copy", []any{"content", "a", "dest", r.path("a"), "mode", "0640"}, [2]int32{2, 1}},
		{"copy", []any{"content", "a", "dest", r.path("a"), "mode", "u=rw,go="}, [2]int32{2, 1}},
		{"copy", []any{"src", "text", "dest", r.path("tree")}, [2]int32{2, 1}},
		{"template", []any{"src", "text", "dest", r.path("a"), "backup", true, "validate", "test -s %s"}, [2]int32{2, 1}},
		{"file", []any{"path", r.path("d/e"), "state", "directory", "mode", "0755"}, [2]int32{2, 1}},
		{"file", []any{"path", r.path("l"), "src", "a", "state", "link"}, [2]int32{2, 1}},
		{"file", []any{"path", r.path("d"), "state", "absent"}, [2]int32{2, 1}},
		{"lineinfile", []any{"path", r.path("l"), "line", "b"}, [2]int32{2, 1}},
		{"blockinfile", []any{"path", r.path("a"), "block", "c"}, [2]int32{2, 1}},
		{"replace", []any{"path", r.path("a"), "regexp", "c"}, [2]int32{2, 1}},
		{"ini_file", []any{"path", r.path("a"), "option", "k", "value", "v"}, [2]int32{2, 1}},
		{"copy", []any{"src", "tree/", "dest", r.path("copied")}, [2]int32{2, 1}},
		{"file", []any{"path", r.path("copied"), "recurse", true, "mode", "o="}, [2]int32{4, 2}},
		{"synchronize", []any{"src", "tree/", "dest", r.path("synced")}, [2]int32{4, 3}},
	} {
		if got := r.converge(t, c.module, c.args...); got != c.want {
			t.Errorf("%s %q took %v round trips, want %v", c.module, c.args, got, c.want)
		}
	}
	r.host.trips.Store(0)
	r.run(t, "tempfile", "path", r.dir)
	r.run(t, "stat", "path", r.path("a"))
	r.run(t, "slurp", "src", r.path("a"))
	r.run(t, "find", "paths", r.path("tree"), "recurse", true)
	if got := r.host.trips.Load(); got != 4 {
		t.Errorf("tempfile, stat, slurp and find took %d round trips", got)
	}
}

func TestEditsAtOnceLoseNothing(t *testing.T) {
	r := newRig(t)
	const editors = 12
	var group sync.WaitGroup
	for i := range editors {
		group.Go(func() {
			if _, err := r.try("lineinfile", "path", r.path("new/shared"), "line", fmt.Sprint(i), "create", true); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if text, _ := os.ReadFile(r.path("new/shared")); bytes.Count(text, []byte("\n")) != editors {
		t.Errorf("the file holds %q", text)
	}
}

func TestTreesOfLargeAndBinaryFiles(t *testing.T) { onEachHost(t, treesOfLargeAndBinaryFiles) }

func treesOfLargeAndBinaryFiles(t *testing.T, newRig rigMaker) {
	r := newRig(t)
	var every []byte
	for i := range 256 {
		every = append(every, byte(i))
	}
	contents := map[string]string{"large": strings.Repeat(string(every), 5000), "empty": ""}
	// Together these are more than one trip holds.
	for i := range 8 {
		contents[fmt.Sprint(i)] = strings.Repeat(string(every), 900+i)
	}
	for name, content := range contents {
		r.write(t, "tree/"+name, content)
	}
	r.converge(t, "copy", "src", "tree/", "dest", r.path("copied"))
	r.converge(t, "synchronize", "src", r.path("tree")+"/", "dest", "pulled", "mode", "pull")
	r.converge(t, "copy", "src", "tree/large", "dest", r.path("alone"))
	r.wantFile(t, "alone", contents["large"])
	for name, content := range contents {
		r.wantFile(t, "copied/"+name, content)
		r.wantFile(t, "pulled/"+name, content)
	}
}

func TestFailedTreeCopyLeavesNoTemporaryFile(t *testing.T) {
	onEachHost(t, failedTreeCopyLeavesNoTemporaryFile)
}

func failedTreeCopyLeavesNoTemporaryFile(t *testing.T, newRig rigMaker) {
	r := newRig(t)
	r.write(t, "tree/a", "new")
	r.write(t, "tree/b", "new")
	r.write(t, "dest/a", "old")
	if _, err := r.try("copy", "src", "tree/", "dest", r.path("dest"), "owner", "no-such-user"); err == nil {
		t.Fatal("an unknown owner was accepted")
	}
	r.wantNames(t, "dest", "a")
	r.wantFile(t, "dest/a", "old")
}

// lyingHost changes what a real host answers.
type lyingHost struct {
	modules.Host
	home, listed string
}

func (h lyingHost) Expand(_ context.Context, text string) (string, error) {
	return strings.Replace(text, "~", h.home, 1), nil
}

func (h lyingHost) Do(ctx context.Context, ops ...modules.Op) error {
	err := h.Host.Do(ctx, ops...)
	if walk, ok := ops[len(ops)-1].(*modules.Walk); ok {
		walk.Entries[1].Path = h.listed
	}
	return err
}

func TestHostCannotChooseWhereTheControllerWrites(t *testing.T) {
	r := newRig(t)
	r.write(t, "src/file", "x")
	r.write(t, "outside/kept", "")
	must(t, os.Symlink(r.path("outside"), r.path("src/link")))
	must(t, os.MkdirAll(r.path("dest/h"), 0o755))
	must(t, os.Symlink(r.path("outside"), r.path("dest/h/src")))
	t.Chdir(r.dir)

	for _, home := range []string{"src", "../" + r.dir[strings.LastIndexByte(r.dir, '/'):] + "/src"} {
		_, err := r.tryOn(lyingHost{Host: r.host, home: home}, "fetch", "src", "~/file", "dest", "dest")
		if err == nil || strings.Contains(err.Error(), "does not exist") {
			t.Errorf("fetch with the home %s: %v", home, err)
		}
	}
	for _, name := range []string{"../outside/new", "link/new", "/new"} {
		host := lyingHost{Host: r.host, listed: name}
		_, err := r.tryOn(host, "synchronize", "src", "src/", "dest", "pulled", "mode", "pull")
		if err == nil || !strings.Contains(err.Error(), "the host listed") {
			t.Errorf("synchronize with the name %s: %v", name, err)
		}
	}
	r.wantNames(t, "outside", "kept")
}

func TestSynchronizeRefusesWhatNeedsRsync(t *testing.T) {
	r := newRig(t)
	r.write(t, "src/.rsync-filter", "- a")
	for name, args := range map[string][]any{
		"link_dest":     {"link_dest", "a"},
		"rsync_timeout": {"rsync_timeout", 3},
		"--hard-links":  {"rsync_opts", value.NewList("--hard-links")},
		"plain paths":   {"dest", "other:dir"},
		".rsync-filter": {},
	} {
		_, err := r.try("synchronize", append([]any{"src", "src/", "dest", r.path("dest")}, args...)...)
		if err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
	r.wantNames(t, ".", "src", "src/.rsync-filter")
}

func TestLineAfterUnendedLastLine(t *testing.T) {
	r := newRig(t)
	r.converge(t, "lineinfile", "path", r.write(t, "f", "end"), "insertafter", "end", "line", "more")
	r.wantFile(t, "f", "end\nmore\n")
}

func TestAbsentKeepsWhatALinkLeadsTo(t *testing.T) { onEachHost(t, absentKeepsWhatALinkLeadsTo) }

func absentKeepsWhatALinkLeadsTo(t *testing.T, newRig rigMaker) {
	r := newRig(t)
	r.write(t, "dir/kept", "")
	must(t, os.Symlink("dir", r.path("link")))
	for _, path := range []string{"link/", "link/.", "dir/."} {
		if _, err := r.try("file", "path", r.dir+"/"+path, "state", "absent"); err == nil {
			t.Errorf("%s was accepted", path)
		}
	}
	r.converge(t, "file", "path", r.path("link"), "state", "absent")
	r.wantNames(t, ".", "dir", "dir/kept")
}

func TestReplacingKeepsTheACL(t *testing.T) {
	if _, err := exec.LookPath("setfacl"); err != nil {
		t.Skip("this needs setfacl")
	}
	for kind, newRig := range map[string]rigMaker{"native": newRig, "shell": newShellRig} {
		r := newRig(t)
		key, dest := r.path("dest/key"), r.path("dest")
		r.write(t, "src/key", "fresh")
		r.write(t, "src/other", "")
		r.write(t, "archive", tarOf(t, member{name: "key", body: "fresh"}, member{name: "other"}))
		for _, task := range [][]any{
			{"copy", "src", "src/", "dest", dest},
			{"copy", "src", r.path("src") + "/", "dest", dest, "remote_src", true},
			{"synchronize", "src", "src/", "dest", dest},
			{"synchronize", "src", r.path("src") + "/", "dest", dest, "mode", "pull"},
			{"unarchive", "src", "archive", "dest", dest},
			{"assemble", "src", r.path("src"), "dest", key, "regexp", "key"},
			{"fetch", "src", r.path("src/key"), "dest", key, "flat", true},
		} {
			must(t, os.RemoveAll(dest))
			must(t, exec.Command("setfacl", "-m", "u:4242:r", r.write(t, key, "old")).Run())
			marked := unix.Setxattr(key, "user.mark", []byte("x"), 0) == nil
			r.converge(t, value.Str(task[0]), task[1:]...)
			r.wantFile(t, key, "fresh")
			if acl, err := exec.Command("getfacl", "-n", key).Output(); !bytes.Contains(acl, []byte("user:4242:r--")) {
				t.Errorf("%s %q left the ACL %s (%v)", kind, task, acl, err)
			}
			if _, err := unix.Getxattr(key, "user.mark", nil); marked && err != nil {
				t.Errorf("%s %q lost an attribute: %v", kind, task, err)
			}
		}
	}
}

func TestLargeFileIsRefusedUnread(t *testing.T) { onEachHost(t, largeFileIsRefusedUnread) }

func largeFileIsRefusedUnread(t *testing.T, newRig rigMaker) {
	r := newRig(t)
	// No test would outlast reading this.
	must(t, os.Truncate(r.write(t, "dir/sparse", "$ANSIBLE_VAULT;1.1;AES256\n"), 1<<40))
	for _, task := range [][]any{
		{"slurp", "src", r.path("dir/sparse")},
		{"lineinfile", "path", r.path("dir/sparse"), "line", "a"},
		{"assemble", "src", r.path("dir"), "dest", r.path("whole")},
		{"copy", "src", "dir/sparse", "dest", r.path("opened")},
	} {
		if _, err := r.try(value.Str(task[0]), task[1:]...); !errors.Is(err, op.ErrTooLarge) {
			t.Errorf("%s gave %v", task[0], err)
		}
	}
	found := r.run(t, "find", "paths", r.path("dir"), "contains", "a", "read_whole_file", true)
	if field(found, "skipped_paths").Len() != 1 {
		t.Errorf("find gave %s", value.Repr(found))
	}
}

// With no program at all on the path, none can be GNU's.
func TestLocalHostNeedsNoProgramForFiles(t *testing.T) {
	r := newRig(t)
	r.write(t, "src/a", "a")
	r.write(t, "src/b", "b")
	bin := t.TempDir()
	must(t, os.Symlink("/bin/sh", bin+"/sh"))
	t.Setenv("PATH", bin)
	r.converge(t, "copy", "src", "src", "dest", r.path("dest"), "mode", "u=rw")
	r.converge(t, "file", "path", r.path("dest"), "recurse", true, "mode", "o=", "modification_time", "202001020304.05")
	r.converge(t, "file", "path", r.path("link"), "src", "dest", "state", "link")
	made := r.run(t, "tempfile", "path", r.path("dest")).Field("path")
	if got := field(r.run(t, "stat", "path", made), "stat").Field("mode"); got != "0600" {
		t.Errorf("the temporary file has the mode %v", got)
	}
	if got := r.run(t, "find", "paths", r.path("dest"), "recurse", true, "get_checksum", true).Field("matched"); got != 3 {
		t.Errorf("find matched %v", got)
	}
	r.converge(t, "file", "path", r.path("dest"), "state", "absent")
}

func TestFollowedLinkThatLeadsNowhere(t *testing.T) { onEachHost(t, followedLinkThatLeadsNowhere) }

func followedLinkThatLeadsNowhere(t *testing.T, newRig rigMaker) {
	r := newRig(t)
	r.write(t, "src/a", "a")
	must(t, os.Symlink("a", r.path("src/b")))
	must(t, os.Symlink("missing", r.path("src/c")))
	must(t, os.Symlink(".", r.path("src/d")))
	for _, remote := range []bool{false, true} {
		dest := r.path(value.Str(remote))
		r.converge(t, "copy", "src", r.path("src")+"/", "dest", dest, "remote_src", remote, "local_follow", true)
		for name, want := range map[string]string{"/b": "", "/c": "missing", "/d": "."} {
			if target, err := os.Readlink(dest + name); target != want {
				t.Errorf("%s leads to %q (%v)", name, target, err)
			}
		}
		r.converge(t, "assemble", "src", r.path("src"), "dest", dest+"/whole", "remote_src", remote)
		r.wantFile(t, dest+"/whole", "a\na")
	}
	if _, err := r.try("synchronize", "src", "src/", "dest", r.path("synced"), "copy_links", true); err == nil {
		t.Error("synchronize found something behind the link")
	}
}

func TestCopyFolderOverLinks(t *testing.T) { onEachHost(t, copyFolderOverLinks) }

func copyFolderOverLinks(t *testing.T, newRig rigMaker) {
	for _, remote := range []bool{false, true} {
		r := newRig(t)
		r.write(t, "src/a", "new")
		r.write(t, "src/b", "b")
		r.write(t, "dest/b", "b")
		must(t, os.Symlink(r.write(t, "behind", "old"), r.path("dest/a")))
		r.converge(t, "copy", "src", r.path("src")+"/", "dest", r.path("dest"), "remote_src", remote, "follow", true)
		r.wantFile(t, "behind", "new")
	}
}
