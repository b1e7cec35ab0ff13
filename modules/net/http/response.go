package http

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"gplay/internal/python/pyurl"
	"gplay/modules/internal/urlauth"
)

// noStatus is the status of a request that got no whole answer.
const noStatus = -1

// response is a server's answer, or why there is none.
type response struct {
	url pyurl.URL
	// status is 0 for a scheme that has none.
	status     int
	reason     string
	header     http.Header
	cookies    []*http.Cookie
	redirected bool
	body       string
	// file is the body on the host, if it was kept.
	file string
}

// readResponse reads the headers that a client saved. wget mixes them, indented,
// with its complaints.
func readResponse(r *request, program string, exitCode int, head, complaints string) *response {
	answer := &response{url: r.address, header: http.Header{}}
	var last string
	for line := range strings.Lines(head) {
		text := strings.TrimSpace(line)
		name, rest, isHeader := strings.Cut(text, ":")
		switch {
		case program != "curl" && !strings.HasPrefix(line, "  "):
			complaints += line
		case program == "curl" && strings.ContainsAny(line[:1], " \t"):
			if values := answer.header.Values(last); values != nil {
				values[len(values)-1] += "\r\n" + strings.TrimRight(line, "\r\n")
			}
		case strings.HasPrefix(text, "HTTP/"):
			// BusyBox's wget follows a redirect by itself, which counts if the request allows it.
			if r.follows(answer) {
				answer.url, answer.redirected = answer.target(), true
			} else if answer.status/100 == 3 {
				return answer
			}
			words := append(strings.SplitN(text, " ", 3), "", "")
			answer.status, _ = strconv.Atoi(words[1])
			answer.reason, answer.header = words[2], http.Header{}
		case isHeader && (answer.status != 0 || program == "file"):
			answer.header.Add(name, strings.TrimSpace(rest))
			last = name
		}
	}
	const wgetRefused, wgetServerError = 6, 8
	toldByStatus := answer.status >= http.StatusMultipleChoices && (program == "busybox" && strings.Contains(complaints, "server returned error") ||
		program == "wget" && slices.Contains([]int{wgetRefused, wgetServerError}, exitCode))
	unchecked := r.ValidateCerts && strings.Contains(complaints, "certificate validation not implemented")
	if exitCode != 0 && !toldByStatus || unchecked || answer.status == 0 && r.isHTTP() {
		return &response{url: answer.url, status: noStatus, reason: urlauth.Hide(strings.Join(strings.Fields(complaints), " ")), header: http.Header{}}
	}
	return answer
}

// resolve returns the whole address of a link in the response.
func (a *response) resolve(link string) pyurl.URL {
	address, err := pyurl.Split(link)
	if err != nil {
		return pyurl.URL{Path: link}
	}
	return a.url.Join(address)
}

// location returns the Location header as results show it.
func (a *response) location() string {
	return urlauth.Hide(a.resolve(headerText(a.header.Get("Location"))).String())
}

// target is where a redirect leads. Servers leave spaces and other bytes unquoted.
func (a *response) target() pyurl.URL {
	const punctuation = "!\"#$%&'()*+,/:;<=>?@[\\]^`{|}"
	return a.resolve(pyurl.Quote(a.header.Get("Location"), punctuation))
}

// headerText reads a header's bytes as Latin-1, as Python does.
func headerText(raw string) string {
	text, _ := charmap.ISO8859_1.NewDecoder().String(raw) // Every byte has a meaning.
	return text
}

var headerParameter = regexp.MustCompile(`([\w*-]+)\s*=\s*(?:"((?:\\.|[^"])*)"|([^;]*))`)

// parameter returns the first parameter of that name in a header. Package mime
// would refuse the whole header for one repeated name or unquoted space.
func (a *response) parameter(header, name string) string {
	for _, m := range headerParameter.FindAllStringSubmatch(a.header.Get(header), -1) {
		if strings.EqualFold(m[1], name) {
			return strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(m[2]) + strings.TrimSpace(m[3])
		}
	}
	return ""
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
	// An encoded name has the form CHARSET'LANGUAGE'NAME.
	encoded := strings.SplitN(a.parameter("Content-Disposition", "filename*"), "'", 3)
	for _, candidate := range []string{a.parameter("Content-Disposition", "filename"), pyurl.Unquote(encoded[len(encoded)-1]), a.url.Path} {
		if _, name := path.Split(candidate); name != "" && name != "." && name != ".." {
			return name
		}
	}
	return "index.html"
}
