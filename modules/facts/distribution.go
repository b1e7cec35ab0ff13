package facts

import (
	"cmp"
	"regexp"
	"strings"
)

const (
	osReleaseFile = "/etc/os-release"
	redHatFile    = "/etc/redhat-release"
	unknown       = "NA"
)

type distribution struct {
	Name    string `result:"distribution"`
	Version string `result:"distribution_version"`
	Major   string `result:"distribution_major_version"`
	Minor   string `result:"distribution_minor_version,omitzero"`
	Release string `result:"distribution_release"`
	Family  string `result:"os_family"`
	File    string `result:"distribution_file_path,omitzero"`
	Variety string `result:"distribution_file_variety,omitzero"`
	Parsed  bool   `result:"distribution_file_parsed,omitzero"`
	Search  string `result:"distribution_file_search_string,omitzero"`
}

// knownDistributions is keyed by os-release's ID. An empty name stands for its
// NAME.
var knownDistributions = map[string]struct{ name, family, variety string }{
	"debian": {"Debian", "Debian", "Debian"}, "raspbian": {"Debian", "Debian", "Debian"},
	"ubuntu": {"Ubuntu", "Debian", "Debian"}, "linuxmint": {"Linux Mint", "Debian", "Debian"},
	"kali": {"Kali", "Debian", "Debian"}, "devuan": {"Devuan", "Debian", "Debian"},
	"parrot": {"Parrot", "Debian", "Debian"}, "pop": {"", "Debian", unknown},
	"rhel": {"RedHat", "RedHat", "RedHat"}, "centos": {"CentOS", "RedHat", "RedHat"},
	"rocky": {"Rocky", "RedHat", "RedHat"}, "almalinux": {"AlmaLinux", "RedHat", "RedHat"},
	"fedora": {"Fedora", "RedHat", "RedHat"}, "ol": {"OracleLinux", "RedHat", "OracleLinux"},
	"amzn": {"Amazon", "RedHat", "Amazon"}, "openEuler": {"", "RedHat", unknown}, "kylin": {"", "RedHat", unknown},
	"sles": {"SLES", "Suse", "SUSE"}, "sled": {"SLED", "Suse", "SUSE"}, "sles_sap": {"SLES_SAP", "Suse", "SUSE"},
	"opensuse-leap": {"", "Suse", "SUSE"}, "opensuse-tumbleweed": {"", "Suse", "SUSE"},
	"alpine": {"Alpine", "Alpine", "Alpine"}, "arch": {"Archlinux", "Archlinux", "Archlinux"},
	"flatcar": {"Flatcar", "Flatcar", "Flatcar"}, "gentoo": {"Gentoo", "Gentoo", unknown},
}

func distributionFacts(h *report, f *factSet) {
	var d distribution
	switch system := word(h.sections["uname"], 0); {
	case h.has("macos"):
		d = distribution{Name: "MacOSX", Family: "Darwin", Version: word(h.sections["macos"], 0), Release: word(h.sections["uname"], 2)}
	case system != "" && system != "Linux":
		release := word(h.sections["uname"], 2)
		version, _, _ := strings.Cut(release, "-")
		d = distribution{Name: system, Family: system, Version: version, Release: release}
	default:
		d = linuxDistribution(h)
	}
	d.Major, _, _ = strings.Cut(d.Version, ".")
	f.spread(d)
}

var (
	bracketedName = regexp.MustCompile(`\((\D[^)]*)\)`)
	dottedVersion = regexp.MustCompile(`\d+\.(\d+)`)
)

func linuxDistribution(h *report) distribution {
	file := osReleaseFile
	if h.files[file] == "" {
		file = "/usr/lib/os-release"
	}
	release := settings(h.files[file], "=")
	id := release["ID"]
	if _, isArch := h.files["/etc/arch-release"]; isArch {
		id = "arch"
	}
	known := knownDistributions[id]
	d := distribution{
		Name:    cmp.Or(known.name, release["NAME"], "OtherLinux"),
		Version: cmp.Or(release["VERSION_ID"], unknown),
		Release: codename(release),
	}
	d.Family = cmp.Or(known.family, familyLike(release["ID_LIKE"]), d.Name)
	if len(release) > 0 {
		d.File, d.Variety, d.Parsed = file, cmp.Or(known.variety, unknown), true
	}
	d.refine(h, id)
	return d
}

func codename(release map[string]string) string {
	if name, given := release["VERSION_CODENAME"]; given {
		return name
	}
	if match := bracketedName.FindStringSubmatch(release["VERSION"]); match != nil {
		return match[1]
	}
	return unknown
}

// familyLike finds the family of a derivative from its ID_LIKE.
func familyLike(ids string) string {
	for id := range strings.FieldsSeq(ids) {
		if strings.Contains(id, "suse") {
			return "Suse"
		}
		if family := knownDistributions[id].family; family != "" {
			return family
		}
	}
	return ""
}

// refine adds what a distribution keeps outside os-release, and its quirks.
func (d *distribution) refine(h *report, id string) {
	_, minor, _ := strings.Cut(d.Version, ".")
	if d.Variety == "RedHat" {
		d.File = redHatFile
	}
	switch id {
	case "debian", "raspbian":
		exact := h.file("/etc/debian_version")
		_, d.Minor, _ = strings.Cut(exact, ".")
		if id == "debian" && (d.Minor != "" || d.Version == unknown) {
			d.Version = cmp.Or(exact, unknown)
		}
	case "rhel":
		d.Search = "Red Hat"
	case "centos":
		text := h.files["/etc/centos-release"]
		d.Version = cmp.Or(dottedVersion.FindString(text), d.Version)
		if strings.Contains(text, "Stream") {
			d.Release, d.File, d.Variety = "Stream", "/etc/centos-release", "CentOS"
		}
	case "ol":
		d.File, d.Search = "/etc/oracle-release", "Oracle Linux"
	case "amzn":
		d.Minor = cmp.Or(minor, unknown)
	case "sles", "sled", "sles_sap":
		d.Release = cmp.Or(minor, "0")
	case "opensuse-leap", "opensuse-tumbleweed":
		d.Release = minor
	case "alpine":
		d.File, d.Version = "/etc/alpine-release", cmp.Or(h.file("/etc/alpine-release"), d.Version)
	case "arch":
		d.File, d.Parsed = "/etc/arch-release", false
	}
}

type lsbRelease struct {
	ID          string `result:"id,omitzero"`
	Description string `result:"description,omitzero"`
	Release     string `result:"release,omitzero"`
	Codename    string `result:"codename,omitzero"`
	Major       string `result:"major_release,omitzero"`
}

func lsbFacts(h *report, f *factSet) {
	var lsb lsbRelease
	if s := settings(h.sections["lsb"], ":"); len(s) > 0 {
		lsb = lsbRelease{ID: s["Distributor ID"], Description: s["Description"], Release: s["Release"], Codename: s["Codename"]}
	} else if s := settings(h.files["/etc/lsb-release"], "="); len(s) > 0 {
		lsb = lsbRelease{ID: s["DISTRIB_ID"], Description: s["DISTRIB_DESCRIPTION"], Release: s["DISTRIB_RELEASE"], Codename: s["DISTRIB_CODENAME"]}
	} else if s := settings(h.files[osReleaseFile], "="); h.found["lsb_release"] && s["ID"] != "" {
		lsb = lsbRelease{
			ID: strings.ToUpper(s["ID"][:1]) + s["ID"][1:], Description: s["PRETTY_NAME"],
			Release: cmp.Or(s["VERSION_ID"], "n/a"), Codename: cmp.Or(s["VERSION_CODENAME"], "n/a"),
		}
	}
	lsb.Major, _, _ = strings.Cut(lsb.Release, ".")
	f.set("lsb", lsb)
}
