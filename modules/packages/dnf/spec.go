package dnf

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"gplay/modules/internal/kit"
	"gplay/modules/internal/kit/steps"
	"gplay/modules/packages/internal/manager"
)

// dnfSpec is one item of dnf's option name.
type dnfSpec struct {
	// text is what dnf is told. For a URL, it becomes the downloaded file.
	text string
	// name, operator and version are the parts of "NAME >= VERSION".
	name, operator, version string
	// file is the package in an .rpm file.
	file rpmPackage
	// installed are the host's packages that answer to the spec.
	installed []rpmPackage
}

var dnfComparison = regexp.MustCompile(`^([^\s<>=]+) *([<>]=?|=) *([^\s<>=]+)$`)

func parseDnfSpecs(names []string) ([]*dnfSpec, error) {
	var specs []*dnfSpec
	for _, text := range names {
		spec := &dnfSpec{text: text}
		m := dnfComparison.FindStringSubmatch(text)
		switch {
		case spec.isGroup() || spec.isFile() || strings.ContainsAny(text[:1], "/("):
		case m != nil && strings.Count(m[1], "(") == strings.Count(m[1], ")"):
			spec = &dnfSpec{text: strings.Join(m[1:], " "), name: m[1], operator: m[2], version: m[3]}
		case strings.Contains(text, " "):
			return nil, manager.Refusal("It appears that a space separated string of packages was passed in as an argument: %s. Pass a list, or separate them with commas.", text)
		}
		specs = append(specs, spec)
	}
	return specs, nil
}

func (s *dnfSpec) isGroup() bool { return s.text[0] == '@' }

func (s *dnfSpec) isFile() bool { return strings.HasSuffix(s.text, ".rpm") || manager.IsURL(s.text) }

// names reports whether the spec stands for p by its name, and not by what it provides.
func (s *dnfSpec) names(p rpmPackage) bool {
	switch {
	case s.isFile():
		return p.String() == s.file.String()
	case s.operator == "":
		return p.isCalled(s.text)
	case p.name != s.name:
		return false
	}
	return strings.Contains(s.operator, [...]string{"<", "=", ">"}[compareRPMs(p, s.bound(p))+1])
}

// bound is the version that p is compared with. Without an epoch, it has p's.
func (s *dnfSpec) bound(p rpmPackage) rpmPackage {
	bound := p.withEVR(s.version)
	bound.epoch = cmp.Or(bound.epoch, p.epoch)
	return bound
}

// askRPM adds a query of the installed packages.
func (r *dnfRun) askRPM(script *steps.Script, words ...string) *steps.Step {
	return script.Exec(append([]string{"rpm_query", "--root", r.InstallRoot}, words...)...)
}

// look learns, in one trip, all that a task with nothing to do needs.
func (r *dnfRun) look(ctx context.Context, programs []string, specs []*dnfSpec) error {
	look := manager.NewScript(functions)
	found, installed := look.Exec(append([]string{"find_dnf", r.InstallRoot}, programs...)...).Must(""), r.askRPM(&look, "--all").Must("")
	answers := make([]*steps.Step, len(specs))
	for i, spec := range specs {
		switch {
		case spec.isFile():
			answers[i] = look.Exec("rpm_query", "--package", "--", spec.text).Must("cannot read the package")
		case spec.operator == "" && !spec.isGroup():
			answers[i] = r.askRPM(&look, "--whatprovides", "--", spec.text)
		default:
			answers[i] = &steps.Step{}
		}
	}
	if err := look.Query(ctx, r.task); err != nil {
		return err
	}
	program, file, _ := strings.Cut(found.Text(), "\n")
	r.program, r.isDnf5, r.installed = program, program == "dnf5" || path.Base(file) == "dnf5", withoutKeys(parseRPMs(installed.Stdout))
	for i, spec := range specs {
		answer := parseRPMs(answers[i].Stdout)
		if spec.isFile() {
			if len(answer) != 1 {
				return manager.Refusal("%s is not one package", spec.text)
			}
			spec.file, answer = answer[0], nil
		}
		if spec.installed = kit.Filter(r.installed, spec.names); spec.installed == nil {
			spec.installed = withoutKeys(answer)
		}
	}
	return nil
}

// withoutKeys drops the keys that rpm lists as packages, and dnf does not.
func withoutKeys(packages []rpmPackage) []rpmPackage {
	return slices.DeleteFunc(packages, func(p rpmPackage) bool { return p.name == "gpg-pubkey" })
}

// versionsOf returns the installed builds that p would replace.
func (r *dnfRun) versionsOf(p rpmPackage) []rpmPackage {
	return kit.Filter(r.installed, func(q rpmPackage) bool {
		return q.name == p.name && (q.arch == p.arch || q.arch == "noarch" || p.arch == "noarch")
	})
}
