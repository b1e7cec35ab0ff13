package install

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"gplay/internal/cli/install/galaxy"
	"gplay/internal/localfs/userpath"
)

const gitTimeLimit = 10 * time.Minute

type sourceKind int

const (
	ownRole sourceKind = iota // a dependency that the playbook will find
	fromGalaxy
	fromGit
	fromArchive
	fromFolder
)

// source is where a role or a collection comes from.
type source struct {
	kind sourceKind
	src  string
	base string // the folder that a relative src starts from
}

var scpAddress = regexp.MustCompile(`^[\w.-]+@[\w.-]+:`)

// isLocal reports whether src is a path on this machine.
func (s source) isLocal() bool {
	return s.kind != fromGalaxy && (strings.HasPrefix(s.src, "file://") || !strings.Contains(s.src, "://") && !scpAddress.MatchString(s.src))
}

// path returns the absolute path of a local source, or "".
func (s source) path() string {
	if !s.isLocal() {
		return ""
	}
	path := userpath.Expand(strings.TrimPrefix(s.src, "file://"), os.LookupEnv)
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.base, path)
}

func (s source) location() string { return cmp.Or(s.path(), s.src) }

// shown is src without what may hold a token.
func (s source) shown() string { return galaxy.Shown(s.src) }

// unpackArchive unpacks an archive of this machine or of the web into a new folder.
func (in *installer) unpackArchive(ctx context.Context, s *shelf, from source) (dir string, err error) {
	if from.isLocal() {
		return s.newTree(func(t *tree) error { return t.addArchiveFile(from.path()) })
	}
	return download(ctx, s, in.web, from.src, "")
}

// download unpacks an archive into a new folder. It must have that checksum, if one is given.
func download(ctx context.Context, s *shelf, client *galaxy.Client, address, checksum string) (dir string, err error) {
	scratch, err := s.newScratch()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	archive := filepath.Join(scratch, "archive")
	if err := client.Download(ctx, address, archive, maxTreeSize); err != nil {
		return "", err
	}
	sum, err := fileSum(os.DirFS(scratch), "archive")
	if err != nil {
		return "", err
	}
	if checksum != "" && !strings.EqualFold(sum, checksum) {
		return "", fmt.Errorf("the archive has the checksum %s, and the server says %s", sum, checksum)
	}
	return s.newTree(func(t *tree) error { return t.addArchiveFile(archive) })
}

// checkOut unpacks a branch, tag or commit of a repository, or its HEAD, into a new folder.
func checkOut(ctx context.Context, s *shelf, repository, version string) (dir, commit string, err error) {
	ctx, cancel := context.WithTimeout(ctx, gitTimeLimit)
	defer cancel()
	gitDir, err := s.newScratch()
	if err != nil {
		return "", "", err
	}
	defer os.RemoveAll(gitDir)
	git := func(args ...string) (string, error) { return runGit(ctx, repository, gitDir, args) }
	wanted := []string{"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"}
	if version == "" || version == "HEAD" {
		version, wanted = "refs/wanted", []string{"+HEAD:refs/wanted"}
	}
	if _, err := git("init", "--quiet", "--bare"); err != nil {
		return "", "", err
	}
	if _, err := git(append([]string{"fetch", "--quiet", "origin"}, wanted...)...); err != nil {
		return "", "", err
	}
	if commit, err = git("rev-parse", "--verify", "--end-of-options", version+"^{commit}"); err != nil {
		return "", "", fmt.Errorf("the repository has no branch, tag or commit %q", version)
	}
	if s.kind == Collections {
		// ansible-galaxy takes a role from an export, but a collection from a working tree.
		if err := writeFile(filepath.Join(gitDir, "info", "attributes"), "* -export-ignore -export-subst\n"); err != nil {
			return "", "", err
		}
	}
	archive := filepath.Join(gitDir, "files.tar")
	if _, err := git("archive", "--output", archive, commit); err != nil {
		return "", "", err
	}
	dir, err = s.newTree(func(t *tree) error { return t.addArchiveFile(archive) })
	return dir, commit, err
}

func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o644)
}

func runGit(ctx context.Context, repository, gitDir string, args []string) (string, error) {
	// The URL goes through the environment, since it may hold a token. Line ends
	// are fixed so that a checksum is the same for every user.
	options := []string{"--git-dir", gitDir, "--config-env", "remote.origin.url=GPLAY_GIT_URL", "-c", "protocol.ext.allow=never", "-c", "core.autocrlf=false"}
	command := exec.CommandContext(ctx, "git", append(options, args...)...)
	command.Env = append(os.Environ(), "GPLAY_GIT_URL="+repository)
	var stderr bytes.Buffer
	command.Stderr, command.WaitDelay = &stderr, time.Second
	output, err := command.Output()
	if err != nil {
		// git quotes the URL in more than one form.
		message := webAddress.ReplaceAllStringFunc(strings.TrimSpace(stderr.String()), galaxy.Shown)
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(message, err.Error()))
	}
	return strings.TrimSpace(string(output)), nil
}

var webAddress = regexp.MustCompile(`https?://[^\s']+`)
