package files_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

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
		{"copy", []any{"src", "tree/", "dest", r.path("copied")}, [2]int32{3, 2}},
		{"file", []any{"path", r.path("copied"), "recurse", true, "mode", "o="}, [2]int32{4, 2}},
		{"synchronize", []any{"src", "tree/", "dest", r.path("synced")}, [2]int32{4, 3}},
	} {
		if got := r.converge(t, c.module, c.args...); got != c.want {
			t.Errorf("%s %q took %v round trips, want %v", c.module, c.args, got, c.want)
		}
	}
	r.trips.Store(0)
	r.run(t, "stat", "path", r.path("a"))
	r.run(t, "slurp", "src", r.path("a"))
	r.run(t, "find", "paths", r.path("tree"), "recurse", true)
	if got := r.trips.Load(); got != 3 {
		t.Errorf("stat, slurp and find took %d round trips", got)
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

func TestTreesOfLargeAndBinaryFiles(t *testing.T) {
	r := newRig(t)
	var every []byte
	for i := range 256 {
		every = append(every, byte(i))
	}
	contents := map[string]string{"large": strings.Repeat(string(every), 5000), "empty": ""}
	// Together these are more than one batch holds.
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
	home    string
	listing *strings.Replacer
}

func (h lyingHost) Expand(_ context.Context, text string) (string, error) {
	return strings.Replace(text, "~", h.home, 1), nil
}

func (h lyingHost) Run(ctx context.Context, command modules.Command) (modules.Output, error) {
	out, err := h.Host.Run(ctx, command)
	out.Stdout = []byte(h.listing.Replace(string(out.Stdout)))
	return out, err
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
		_, err := r.tryOn(lyingHost{Host: r, home: home}, "fetch", "src", "~/file", "dest", "dest")
		if err == nil || strings.Contains(err.Error(), "does not exist") {
			t.Errorf("fetch with the home %s: %v", home, err)
		}
	}
	for _, name := range []string{".//../outside/new", ".//link/new", "/new"} {
		host := lyingHost{Host: r, listing: strings.NewReplacer(".//file", name)}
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

func TestAbsentKeepsWhatALinkLeadsTo(t *testing.T) {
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
