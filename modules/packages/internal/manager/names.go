package manager

import (
	"fmt"
	"path"
	"strings"

	"github.com/kballard/go-shellquote"

	"gplay/internal/value/convert"
	"gplay/modules/internal/kit"
)

// Refusal is an error in the words that playbooks look for in msg.
func Refusal(format string, words ...any) error { return fmt.Errorf(format, words...) }

// SpellBool returns an option as a file or a program takes it, or "" if it is not given.
func SpellBool(given *bool, yes, no string) string {
	if given == nil {
		return ""
	}
	return kit.Pick(*given, yes, no)
}

// Trimmed drops the space around each name, and the names that are empty.
func Trimmed(names []string) []string {
	return kit.Filter(kit.Map(names, strings.TrimSpace), func(name string) bool { return name != "" })
}

// Words is an option that holds part of a command line, quoted as for a shell.
type Words []string

// DecodeArg splits the option.
func (w *Words) DecodeArg(v any) (err error) {
	*w, err = shellquote.Split(convert.String(v))
	return err
}

// SplitVersion returns the epoch, the upstream version and the revision.
func SplitVersion(version string) (epoch, upstream, revision string) {
	epoch, rest, found := strings.Cut(version, ":")
	if !found {
		epoch, rest = "", version
	}
	if i := strings.LastIndex(rest, "-"); i >= 0 {
		return epoch, rest[:i], rest[i+1:]
	}
	return epoch, rest, ""
}

// IsGlob reports whether text has wildcards.
func IsGlob(text string) bool { return GlobPrefix(text) != text }

// GlobPrefix returns what stands before the first wildcard.
func GlobPrefix(pattern string) string { return pattern[:strings.IndexAny(pattern+"*", "*?[")] }

// MatchGlob reports whether text matches a shell pattern.
func MatchGlob(pattern, text string) bool {
	matched, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), text) // a malformed pattern matches nothing
	return matched
}
