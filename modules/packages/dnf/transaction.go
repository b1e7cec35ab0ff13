package dnf

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"gplay/modules"
	"gplay/modules/internal/kit"
	"gplay/modules/internal/kit/fileops"
	"gplay/modules/internal/kit/steps"
	"gplay/modules/packages/internal/manager"
)

// dnfChanges is what a transaction does.
type dnfChanges struct {
	added, removed []rpmPackage
	// modules are the headings and rows about module streams and profiles.
	modules []string
}

var (
	dnfDeclined = regexp.MustCompile(`(?m)^Operation aborted( by the user)?\.$`)
	dnfIdle     = regexp.MustCompile(`(?m)^Error: No packages marked for (upgrade|removal)\.$`)
	dnfNoMatch  = regexp.MustCompile(`(?m)^(?:No match for argument|All matches were filtered out by .* for argument): (.+)$`)
)

// transact runs a command that changes packages, or in check mode declines its plan, and notes the changes.
func (r *dnfRun) transact(ctx context.Context, verb string, flags, operands []string) error {
	downloads := slices.Contains(flags, "--downloadonly")
	predicted := r.task.Check || downloads
	s, after, err := r.try(ctx, slices.Concat([]string{verb}, flags, operands), !predicted)
	if err != nil {
		return err
	}
	declined := r.task.Check && dnfDeclined.MatchString(s.Stderr)
	failed := s.Code != 0 && !declined && !dnfIdle.MatchString(s.Stderr)
	var changes dnfChanges
	if !failed {
		var understood bool
		if changes, understood = r.parsePlan(s.Stdout); declined && !understood {
			r.result.Changed = true
			r.result.Warnings = append(r.result.Warnings, "dnf printed no plan, so a change is assumed")
		}
	}
	if !predicted {
		// What rpm has now is the truth, also after a failure.
		now := withoutKeys(parseRPMs(after.Stdout))
		changes.added, changes.removed, r.installed = lacking(now, r.installed), lacking(r.installed, now), now
	}
	r.report(changes, downloads)
	if failed {
		return r.explain(s)
	}
	return nil
}

// lacking returns those of packages that others lacks.
func lacking(packages, others []rpmPackage) []rpmPackage {
	known := map[rpmPackage]bool{}
	for _, p := range others {
		known[p] = true
	}
	return kit.Filter(packages, func(p rpmPackage) bool { return !known[p] })
}

func (r *dnfRun) report(changes dnfChanges, downloads bool) {
	lines := changes.modules
	for _, p := range changes.added {
		lines = append(lines, kit.Pick(downloads, "Downloaded: ", "Installed: ")+p.String())
	}
	for _, p := range changes.removed {
		lines = append(lines, kit.FlagIf(!downloads, "Removed: "+p.String())...)
	}
	for _, line := range lines {
		r.result.Changed = true
		r.result.Results.Append(line)
	}
	if r.task.Diff && lines != nil {
		r.result.Diff = append(r.result.Diff, modules.Diff{Prepared: fileops.JoinLines(lines)})
	}
}

// explain words a failure as playbooks expect it.
func (r *dnfRun) explain(s *steps.Step) error {
	r.result.Failures = []string{}
	for _, m := range dnfNoMatch.FindAllStringSubmatch(s.Stdout+"\n"+s.Stderr, -1) {
		r.result.Failures = append(r.result.Failures, "No package "+m[1]+" available.")
	}
	said := s.Stderr + s.Stdout
	switch {
	case len(r.result.Failures) > 0 && !r.SkipBroken:
		return manager.Refusal("Failed to install some of the specified packages")
	case strings.Contains(said, "Problem"):
		s.Failure = "Depsolve Error occurred"
	case strings.Contains(said, "GPG check FAILED") || strings.Contains(said, "Signature verification failed"):
		s.Failure = "Failed to validate GPG signature"
	default:
		s.Failure = "dnf failed"
	}
	return s.Err()
}

var dnfHeading = regexp.MustCompile(`^(Installing|Upgrading|Downgrading|Reinstalling|Removing|Enabling|Disabling|Switching|Resetting|Skipping)\b.*:$`)

// parsePlan reads the table that dnf shows before a transaction. understood says that it has one.
func (r *dnfRun) parsePlan(output string) (changes dnfChanges, understood bool) {
	table, _, _ := strings.Cut(output, "\nTransaction Summary")
	var heading string
	var row []string
	for _, line := range fileops.SplitLines(table) {
		words := strings.Fields(line)
		switch {
		case !strings.HasPrefix(line, " "):
			heading, row = strings.ToLower(dnfHeading.FindString(strings.TrimSpace(line))), nil
			understood = understood || heading != ""
		case len(words) == 0 || heading == "" || strings.HasPrefix(heading, "skipping") || strings.HasSuffix(heading, "groups:"):
		case strings.HasSuffix(heading, " module streams:") || strings.HasSuffix(heading, " module profiles:"):
			changes.modules = append(changes.modules, "Module "+strings.Join(words, ":")+": "+strings.TrimSuffix(heading, ":"))
		case words[0] == "replacing":
		default:
			// A long name or version pushes the rest of its row to the next line.
			if row = append(row, words...); len(row) >= 5 {
				r.addRow(&changes, heading, rpmPackage{name: row[0], arch: row[1]}.withEVR(row[2]))
				row = nil
			}
		}
	}
	return changes, understood
}

func (r *dnfRun) addRow(changes *dnfChanges, heading string, p rpmPackage) {
	if strings.HasPrefix(heading, "removing") {
		changes.removed = append(changes.removed, p)
		return
	}
	changes.added = append(changes.added, p)
	if heading == "upgrading:" || heading == "downgrading:" {
		changes.removed = append(changes.removed, r.versionsOf(p)...)
	}
}
