package apt

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"pault.ag/go/debian/version"

	"gplay/modules/internal/urlauth"
	"gplay/modules/packages/internal/manager"
)

// aptSpec is one item of apt's option name, such as libc6:i386>=2.36.
type aptSpec struct {
	// name may hold wildcards and an architecture.
	name              string
	operator, version string
}

// A name cannot start as apt's options, search patterns and file names do.
var aptSpecForm = regexp.MustCompile(`^([\w*?\[][\w.+:*?!\[\]-]*)(?:(>?=)([\w.+:~*?!\[\]-]+))?$`)

func parseAptSpecs(names []string) ([]aptSpec, error) {
	specs := make([]aptSpec, len(names))
	for i, name := range names {
		m := aptSpecForm.FindStringSubmatch(name)
		if m == nil {
			return nil, fmt.Errorf("invalid package spec: %s: it must be NAME, NAME=VERSION or NAME>=VERSION", urlauth.Hide(name))
		}
		specs[i] = aptSpec{m[1], m[2], m[3]}
	}
	return specs, nil
}

func (s aptSpec) String() string { return s.name + s.operator + s.version }

func (s aptSpec) accepts(version string) bool {
	switch s.operator {
	case "=":
		return manager.MatchGlob(s.version, version)
	case ">=":
		return compareDebVersions(version, s.version) >= 0
	}
	return true
}

func withoutArch(name string) string {
	bare, _, _ := strings.Cut(name, ":")
	return bare
}

// compareDebVersions orders two versions, also malformed ones, as dpkg does.
func compareDebVersions(a, b string) int {
	parse := func(text string) version.Version {
		epoch, upstream, revision := manager.SplitVersion(text)
		number, _ := strconv.ParseUint(epoch, 10, 0) // Without one, it is 0.
		return version.Version{Epoch: uint(number), Version: upstream, Revision: revision}
	}
	return version.Compare(parse(a), parse(b))
}
