package dnf

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gplay/internal/value"
	"gplay/modules"
	"gplay/modules/internal/kit"
	"gplay/modules/internal/kit/fileops"
	"gplay/modules/packages/internal/manager"
)

// rpmPackage is one build of a package. epoch and arch are empty if it has none.
type rpmPackage struct{ name, epoch, version, release, arch string }

// Lister lists the installed packages for package_facts.
var Lister = manager.Lister{Program: "rpm", Script: functions + "rpm_query --all", Parse: rpmFacts}

func rpmFacts(output string) []*modules.Map {
	return kit.Map(parseRPMs(output), func(p rpmPackage) *modules.Map {
		return value.MapOf("name", p.name, "version", p.version, "release", p.release, "epoch", cmp.Or(p.epoch, "None"), "arch", cmp.Or(p.arch, "None"))
	})
}

// parseRPMs reads the lines that rpm_query prints.
func parseRPMs(text string) []rpmPackage {
	var packages []rpmPackage
	for _, line := range fileops.SplitLines(strings.ReplaceAll(text, "|(none)", "|")) {
		if f := strings.Split(line, "|"); len(f) >= 5 {
			packages = append(packages, rpmPackage{f[0], f[1], f[2], f[3], f[4]})
		}
	}
	return packages
}

func (p rpmPackage) epochNumber() int {
	n, _ := strconv.Atoi(p.epoch)
	return n
}

// String is the package as dnf names it: NAME-[EPOCH:]VERSION-RELEASE.ARCH.
func (p rpmPackage) String() string {
	return p.name + "-" + kit.Pick(p.epochNumber() != 0, p.epoch+":", "") + p.version + "-" + p.release + kit.Pick(p.arch != "", "."+p.arch, "")
}

// isCalled reports whether a pattern is one of the package's spellings.
func (p rpmPackage) isCalled(pattern string) bool {
	// This spares most of a host's packages the rest.
	if literal := manager.GlobPrefix(pattern); !strings.Contains(pattern, ":") && !strings.HasPrefix(p.name, literal) && !strings.HasPrefix(literal, p.name) {
		return false
	}
	epoch := strconv.Itoa(p.epochNumber()) + ":"
	spellings := []string{p.name, p.name + "." + p.arch}
	for _, start := range []string{p.name + "-", p.name + "-" + epoch, epoch + p.name + "-"} {
		spellings = append(spellings, start+p.version, start+p.version+"-"+p.release, start+p.version+"-"+p.release+"."+p.arch)
	}
	return slices.ContainsFunc(spellings, func(spelling string) bool { return manager.MatchGlob(pattern, spelling) })
}

// withEVR returns p with the version [EPOCH:]VERSION[-RELEASE].
func (p rpmPackage) withEVR(text string) rpmPackage {
	p.epoch, p.version, p.release = manager.SplitVersion(text)
	return p
}

// compareRPMs orders two builds. A missing release equals any.
func compareRPMs(a, b rpmPackage) int {
	order := cmp.Or(cmp.Compare(a.epochNumber(), b.epochNumber()), compareRPMVersions(a.version, b.version))
	if order != 0 || a.release == "" || b.release == "" {
		return order
	}
	return compareRPMVersions(a.release, b.release)
}

var rpmSegment = regexp.MustCompile(`[0-9]+|[a-zA-Z]+|[~^]`)

// compareRPMVersions orders two versions as rpm-version(7) describes.
func compareRPMVersions(a, b string) int {
	x, y := append(rpmSegment.FindAllString(a, -1), ""), append(rpmSegment.FindAllString(b, -1), "")
	for i := range min(len(x), len(y)) {
		order := cmp.Compare(rpmSegmentRank(x[i]), rpmSegmentRank(y[i]))
		if order == 0 && rpmSegmentRank(x[i]) == numberRank {
			x[i], y[i] = strings.TrimLeft(x[i], "0"), strings.TrimLeft(y[i], "0")
			order = cmp.Compare(len(x[i]), len(y[i]))
		}
		if order = cmp.Or(order, cmp.Compare(x[i], y[i])); order != 0 {
			return order
		}
	}
	return 0
}

const (
	tildeRank = iota
	endRank
	caretRank
	letterRank
	numberRank
)

func rpmSegmentRank(segment string) int {
	switch segment {
	case "~":
		return tildeRank
	case "":
		return endRank
	case "^":
		return caretRank
	}
	return kit.Pick(segment[0] <= '9', numberRank, letterRank)
}
