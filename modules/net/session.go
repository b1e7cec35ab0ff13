package net

import (
	"context"
	"crypto/rand"
	_ "embed" // for exchange.sh
	"fmt"
	"strconv"
	"strings"
	"time"

	"gplay/modules"
	"gplay/modules/internal/fileops"
)

//go:embed exchange.sh
var exchangeScript string

// keeping says whether a response's body stays on the host.
type keeping string

const (
	keepNothing keeping = ""
	// keepBoth also reads a body that is JSON.
	keepBoth keeping = "both"
	keepFile keeping = "file"
)

// session is one task's requests from a host. It must be closed.
type session struct {
	host modules.Host
	keep keeping
	// place is where private folders go, and algorithm one more sum to take of
	// a body that is kept.
	place, algorithm string
	client           client
	// leftovers names the private folders that may still exist.
	leftovers []string
}

const (
	cleanScript   = `place=$1; shift; for name; do for dir in "$place" "${TMPDIR-}" /var/tmp /tmp; do [ -z "$dir" ] || rm -rf -- "$dir/$name"; done; done`
	cleanPatience = 10 * time.Second
)

// close removes the session's files from the host, even after ctx has ended.
func (s *session) close(ctx context.Context) {
	if len(s.leftovers) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanPatience)
	defer cancel()
	// The task's outcome is known by now, and says more than this could.
	_, _ = s.host.Run(ctx, modules.Command{Script: cleanScript, Plain: true, Args: append([]string{s.place}, s.leftovers...)})
}

func flag(on bool) string {
	if on {
		return "yes"
	}
	return ""
}

// exchange sends one request. It tries curl, and learns from the host what to
// use if there is none.
func (s *session) exchange(ctx context.Context, r *request, headers []string) (*response, error) {
	call, err := s.client.prepare(r, headers)
	if err != nil {
		return nil, err
	}
	name := ".gplay-http-" + rand.Text()
	out, err := s.host.Run(ctx, modules.Command{Script: exchangeScript, Plain: call.program != "busybox", Stdin: r.body, Args: append([]string{
		name, s.place, call.program, call.config, call.url, string(s.keep), flag(r.read), flag(r.Decompress), s.algorithm, flag(r.body != nil),
	}, call.options...)})
	if s.keep != keepNothing {
		s.leftovers = append(s.leftovers, name)
	}
	if err != nil {
		return nil, err
	}
	if other, found := strings.CutPrefix(string(out.Stdout), "use "); found {
		program, more, _ := strings.Cut(other, "\n")
		s.client = client{program: program, verifies: more != ""}
		return s.exchange(ctx, r, headers)
	}
	parts := strings.SplitN(string(out.Stdout), "\n"+name+"\n", 3)
	if out.Code != 0 || len(parts) != 3 {
		return nil, fmt.Errorf("cannot make the request: %s", strings.TrimSpace(string(out.Stderr)))
	}
	codeText, rest, _ := strings.Cut(parts[0], "\n")
	sums, dir, _ := strings.Cut(rest, "\n")
	code, _ := strconv.Atoi(codeText)
	answer := readResponse(r, call.program, code, parts[1], string(out.Stderr))
	answer.body, answer.file = parts[2], dir+"/body"
	if digests := strings.Split(sums, ","); len(digests) > 2 {
		answer.sha1, answer.md5, answer.sum = digests[0], digests[1], digests[2]
	}
	return answer, nil
}

// save makes the body that was kept the content of target.
func save(ctx context.Context, t *modules.Task, answer *response, target fileops.Target) (fileops.Outcome, error) {
	quiet := *t
	quiet.Diff = false // A download has no diff in Ansible, and may be huge.
	return fileops.Put(ctx, &quiet, target, fileops.Content{From: answer.file, SHA1: answer.sha1})
}
