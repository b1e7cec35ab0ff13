package tree

import (
	"regexp"
	"strconv"
)

var escapeSequence = regexp.MustCompile(`\\(?:[\\abfnrtv'"]|x[[:xdigit:]]{2}|[0-7]{3})`)

// Unescape reads backslash escapes, and keeps those that it does not know.
func Unescape(escaped string) string {
	return escapeSequence.ReplaceAllStringFunc(escaped, func(escape string) string {
		if text, err := strconv.Unquote(`"` + escape + `"`); err == nil {
			return text
		}
		return escape[1:]
	})
}
