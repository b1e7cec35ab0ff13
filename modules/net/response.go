package net

import (
	"cmp"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
)

// noStatus is the status of a request that got no whole answer.
const noStatus = -1

// response is a server's answer, or why there is none.
type response struct {
	url string
	// status is 0 for a scheme that has none.
	status     int
	reason     string
	header     http.Header
	cookies    []*http.Cookie
	redirected bool
	body       string
	// file is the body on the host, if it was kept, and these are its sums.
	file, sha1, md5, sum string
}

// readResponse reads the headers that a client saved. wget mixes them, indented,
// with its complaints.
func readResponse(r *request, program string, exitCode int, head, complaints string) *response {
	answer := &response{url: r.URL, header: http.Header{}}
	for line := range strings.Lines(head) {
		text := strings.TrimSpace(line)
		name, rest, isHeader := strings.Cut(text, ":")
		switch {
		case program != "curl" && !strings.HasPrefix(line, "  "):
			complaints += line
		case strings.HasPrefix(text, "HTTP/"):
			if answer.status/100 == 3 && !answer.followedBy(r) {
				return answer
			}
			words := append(strings.SplitN(text, " ", 3), "", "")
			answer.status, _ = strconv.Atoi(words[1])
			answer.reason, answer.header = words[2], http.Header{}
		case isHeader && (answer.status != 0 || program == "file"):
			answer.header.Add(name, strings.TrimSpace(rest))
		}
	}
	const wgetRefused, wgetServerError = 6, 8
	toldByStatus := answer.status >= http.StatusMultipleChoices && (program == "busybox" && strings.Contains(complaints, "server returned error") ||
		program == "wget" && slices.Contains([]int{wgetRefused, wgetServerError}, exitCode))
	unchecked := r.ValidateCerts && strings.Contains(complaints, "certificate validation not implemented")
	if exitCode != 0 && !toldByStatus || unchecked || answer.status == 0 && r.isHTTP() {
		return &response{url: answer.url, status: noStatus, reason: strings.Join(strings.Fields(complaints), " "), header: http.Header{}}
	}
	return answer
}

// followedBy notes a redirect that BusyBox's wget followed by itself, if the
// request allows it.
func (a *response) followedBy(r *request) bool {
	if !r.follows(a) {
		return false
	}
	a.url, a.redirected = a.location(), true
	return true
}

// location returns the Location header as a whole address.
func (a *response) location() string {
	text := a.header.Get("Location")
	if base, err := url.Parse(a.url); err == nil && text != "" {
		if whole, err := base.Parse(text); err == nil {
			return whole.String()
		}
	}
	return text
}

func (a *response) succeeded() bool { return a.status == 0 || a.status/100 == 2 }

func (a *response) message() string {
	switch {
	case a.status == noStatus:
		return "Request failed: " + a.reason
	case a.succeeded():
		return fmt.Sprintf("OK (%s bytes)", cmp.Or(a.header.Get("Content-Length"), "unknown"))
	}
	return fmt.Sprintf("HTTP Error %d: %s", a.status, a.reason)
}

// fileName returns the name for a download into a folder. Whatever the server
// says, it stays inside that folder.
func (a *response) fileName() string {
	_, parameters, _ := mime.ParseMediaType(a.header.Get("Content-Disposition"))
	address, _ := url.Parse(a.url)
	candidates := []string{parameters["filename"]}
	if address != nil {
		candidates = append(candidates, address.EscapedPath())
	}
	for _, candidate := range candidates {
		if _, name := path.Split(candidate); name != "" && name != "." && name != ".." {
			return name
		}
	}
	return "index.html"
}
