package net

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strings"
	"time"

	"gplay/modules"
	"gplay/modules/internal/fileops"
)

type getURLArgs struct {
	webOptions
	User     string       `arg:"url_username" aliases:"username" doc:"The user for Basic or Digest authentication."`
	Dest     modules.Path `arg:"dest,required" doc:"The file to write, or the folder to put it in under the name that the server gives."`
	Checksum string       `arg:"checksum" doc:"ALGORITHM:SUM, or ALGORITHM:URL of a list of sums. A download that differs fails, and a dest that matches is not downloaded again."`
	Force    bool         `arg:"force" doc:"Download even if the server has nothing newer than dest."`
	Backup   bool         `arg:"backup" doc:"Keep the old file under a dated name."`
	Timeout  int          `arg:"timeout" default:"10" doc:"The seconds for which the server may be silent."`
	TmpDest  modules.Path `arg:"tmp_dest" doc:"The folder that holds the download until it is whole. It is $TMPDIR or /var/tmp otherwise."`
	fileops.Options
}

type getURLResult struct {
	modules.Result
	Dest    string `result:"dest" doc:"The file."`
	URL     string `result:"url" doc:"The address that was asked."`
	Elapsed int    `result:"elapsed" doc:"The seconds that it took."`
	*downloadStatus
	*downloadSums
	Src        string `result:"src,omitzero" doc:"Where the download was kept meanwhile."`
	MD5        string `result:"md5sum,omitzero" doc:"The file's MD5 sum."`
	Response   string `result:"response,omitzero" doc:"What the server said, if it refused."`
	BackupFile string `result:"backup_file,omitzero" doc:"The copy of the old file."`
	*fileops.Info
}

type downloadStatus struct {
	Status *int `result:"status_code" doc:"The HTTP status."`
}

type downloadSums struct {
	Source *string `result:"checksum_src" doc:"The download's SHA-1 sum."`
	Old    *string `result:"checksum_dest" doc:"The SHA-1 sum that dest had before."`
}

var getURLModule = modules.Define(modules.Info{
	Name:      "get_url",
	Summary:   "Downloads a file on the host, over HTTP, HTTPS or FTP.",
	CheckMode: true,
	Notes: append([]string{
		"`dest` is replaced atomically, once the download is whole and its checksum is right. The algorithms are md5, sha1, sha224, sha256, sha384 and sha512, each through the host's program of that name, such as `sha256sum`.",
		"As in Ansible, a `dest` that the server calls up to date (304) keeps its owner and mode. gplay warns if they are not the ones asked for.",
	}, webNotes...),
}, runGetURL)

// download is one run of get_url.
type download struct {
	*getURLArgs
	task           *modules.Task
	request        *request
	algorithm, sum string
	result         *getURLResult
}

func runGetURL(ctx context.Context, t *modules.Task, a *getURLArgs) (*getURLResult, error) {
	r, err := newRequest(a.webOptions, a.User, a.Timeout)
	if err = errors.Join(err, a.Check()); err != nil {
		return nil, err
	}
	d := &download{getURLArgs: a, task: t, request: r, result: &getURLResult{Dest: string(a.Dest), URL: r.URL}}
	if err := d.readChecksum(ctx); err != nil {
		return d.result, err
	}
	dest, err := fileops.Look(ctx, t.Host, modules.Query{Path: d.result.Dest, Follow: true, Checksum: d.algorithm})
	if err != nil {
		return d.result, err
	}
	if d.sum != "" && dest.Checksum == d.sum && !a.Force {
		return d.result, d.keepMatching(ctx, dest)
	}
	r.askIfNewer(dest, a.Force || d.sum != "" && dest.Checksum != "")
	start := time.Now()
	err = d.fetch(ctx, dest)
	d.result.Elapsed = int(time.Since(start).Seconds())
	return d.result, err
}

var sumLengths = map[string]int{"md5": 32, "sha1": 40, "sha224": 56, "sha256": 64, "sha384": 96, "sha512": 128}
var hexadecimal, separators = regexp.MustCompile(`^[0-9a-f]+$`), regexp.MustCompile(`\W`)

func (d *download) readChecksum(ctx context.Context) (err error) {
	if d.Checksum == "" {
		return nil
	}
	algorithm, sum, ok := strings.Cut(d.Checksum, ":")
	if d.algorithm = strings.ToLower(algorithm); !ok {
		return errors.New("the checksum has to be in the format <algorithm>:<checksum>")
	}
	if sumLengths[d.algorithm] == 0 {
		return fmt.Errorf("the checksum's algorithm %q is not one of md5, sha1, sha224, sha256, sha384 and sha512", algorithm)
	}
	if strings.Contains(sum, "://") {
		if sum, err = d.fetchChecksum(ctx, sum); err != nil {
			return err
		}
	}
	if d.sum = strings.ToLower(separators.ReplaceAllString(sum, "")); !hexadecimal.MatchString(d.sum) {
		return errors.New("the checksum's format is invalid")
	}
	return nil
}

func (d *download) fetchChecksum(ctx context.Context, address string) (string, error) {
	options := d.webOptions
	options.URL = strings.TrimSpace(address)
	r, err := newRequest(options, d.User, d.Timeout)
	if err != nil {
		return "", err
	}
	r.read = true
	answer, err := read(ctx, d.task.Host, r)
	if err != nil {
		return "", err
	}
	name := path.Base(d.request.parsedURL().Path)
	if sum := findChecksum(answer, name); sum != "" {
		return sum, nil
	}
	return "", fmt.Errorf("unable to find a checksum for file '%s' in '%s'", name, r.URL)
}

// read returns the body of a request that must succeed.
func read(ctx context.Context, host modules.Host, r *request) (string, error) {
	s := &session{host: host}
	defer s.close(ctx)
	answer, err := s.fetch(ctx, *r)
	if err != nil {
		return "", err
	}
	if !answer.succeeded() {
		return "", fmt.Errorf("cannot fetch %s: %s", r.URL, answer.message())
	}
	return answer.body, nil
}

var (
	gnuSumLine = regexp.MustCompile(`^(\w+)\s+\*?(?:\./)?(.+)$`)
	bsdSumLine = regexp.MustCompile(`^[\w-]+ ?\((?:\./)?(.+)\) ?= (\w+)$`)
)

// findChecksum reads a lone sum, or a list in GNU's or BSD's form.
func findChecksum(list, name string) string {
	list = strings.TrimPrefix(list, "\ufeff")
	if words := strings.Fields(list); len(words) == 1 {
		return words[0]
	}
	for line := range strings.Lines(list) {
		line = strings.TrimSpace(line)
		if match := bsdSumLine.FindStringSubmatch(line); match != nil && match[1] == name {
			return match[2]
		}
		if match := gnuSumLine.FindStringSubmatch(line); match != nil && match[2] == name {
			return match[1]
		}
	}
	return ""
}

// keepMatching sets the attributes of a file that has the right content.
func (d *download) keepMatching(ctx context.Context, dest modules.File) error {
	outcome, err := fileops.Apply(ctx, d.task, cmp.Or(dest.RealPath, d.result.Dest), dest, d.Options)
	d.result.Changed, d.result.Msg = outcome.Changed(), "file already exists"
	d.result.downloadSums, d.result.Info = &downloadSums{}, fileops.Describe(outcome.File)
	if d.result.Changed {
		d.result.Msg += " but file attributes changed"
	}
	return err
}

func (d *download) fetch(ctx context.Context, dest modules.File) error {
	s := &session{host: d.task.Host, keep: keepFile, place: string(d.TmpDest), algorithm: d.algorithm}
	defer s.close(ctx)
	if d.task.Check {
		d.request.method, s.keep = http.MethodHead, keepNothing
	}
	answer, err := s.fetch(ctx, *d.request)
	if err != nil {
		return err
	}
	d.result.Msg, d.result.downloadStatus = answer.message(), &downloadStatus{Status: orNone(answer.status)}
	switch answer.status {
	case noStatus:
		return errors.New(answer.message())
	case http.StatusNotModified:
		return d.keepFresh(ctx, dest)
	case http.StatusOK, 0:
		if dest.Type.IsDir() {
			d.result.Dest = path.Join(d.result.Dest, answer.fileName())
		}
		return d.install(ctx, answer)
	}
	d.result.Response = answer.message()
	return errors.New("Request failed") //nolint:staticcheck // Playbooks match Ansible's words.
}

func (d *download) keepFresh(ctx context.Context, dest modules.File) error {
	d.result.Info = fileops.Describe(dest)
	fix, err := d.Fix(dest, fileops.Umask(ctx, d.task.Host))
	if fix.Needed() {
		d.result.Warnings = []string{d.result.Dest + " is up to date, so its owner and mode were not set: give a checksum, or force"}
	}
	return err
}

func (d *download) install(ctx context.Context, answer *response) error {
	old, err := fileops.Look(ctx, d.task.Host, modules.Query{Path: d.result.Dest, Follow: true, Checksum: "sha1"})
	if err != nil {
		return err
	}
	d.result.downloadSums = &downloadSums{Source: orNone(answer.sha1), Old: orNone(old.Checksum)}
	if d.task.Check {
		d.result.Changed, d.result.Info = true, fileops.Describe(old)
		return nil
	}
	if d.result.Src = answer.file; answer.sum != d.sum {
		return fmt.Errorf("The checksum for %s did not match %s; it was %s", d.request.URL, d.sum, answer.sum) //nolint:staticcheck // Playbooks match Ansible's words.
	}
	target := fileops.Target{Path: d.result.Dest, Options: d.Options, Safeguards: fileops.Safeguards{Backup: d.Backup}, Follow: old.Checksum == answer.sha1}
	outcome, err := save(ctx, d.task, answer, target)
	d.result.Changed, d.result.BackupFile = outcome.Changed(), outcome.BackupFile
	d.result.MD5, d.result.Info = answer.md5, fileops.Describe(outcome.File)
	return err
}

// orNone makes a zero value null in a result.
func orNone[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}
