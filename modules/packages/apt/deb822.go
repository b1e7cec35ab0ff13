package apt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gplay/modules"
	"gplay/modules/internal/kit"
	"gplay/modules/internal/kit/fileops"
	"gplay/modules/internal/urlauth"
	"gplay/modules/packages/internal/manager"
	"gplay/modules/packages/internal/pgp"
)

// Deb822Repository is the module deb822_repository.
var Deb822Repository = modules.Define(modules.Info{
	Name: "deb822_repository", ReadAhead: true, CheckMode: true,
	Summary: "Writes or removes an apt source in /etc/apt/sources.list.d/NAME.sources.",
	Notes: []string{
		"The package lists are not fetched: follow a change with apt's `update_cache`.",
		"A key from a URL is kept as /etc/apt/keyrings/NAME.asc, or NAME.gpg if it is binary, and `absent` removes it. A download that is not a key is refused. " + manager.DownloadNote,
		"`present` needs `uris` and `suites`. Ansible writes a file without them, which stops apt.",
	},
}, runDeb822)

type deb822Args struct {
	Name                string       `arg:"name,required" doc:"The source's name. In lower case, with dashes for spaces and underscores, it names the files."`
	State               string       `arg:"state" default:"present" choices:"absent,present" doc:"Whether the file exists."`
	Types               []string     `arg:"types" default:"deb" choices:"deb,deb-src" doc:"Binary packages, sources, or both."`
	URIs                []string     `arg:"uris" doc:"The archive's addresses."`
	Suites              []string     `arg:"suites" doc:"Releases, or exact paths that end in a slash."`
	Components          []string     `arg:"components" doc:"Sections of a release, such as main."`
	SignedBy            string       `arg:"signed_by" doc:"The key: a URL, a path on the host, fingerprints, or an armored block."`
	Enabled             *bool        `arg:"enabled" doc:"Whether apt uses the source."`
	Architectures       []string     `arg:"architectures" doc:"The architectures to fetch lists for."`
	Languages           []string     `arg:"languages" doc:"The translations to fetch."`
	Targets             []string     `arg:"targets" doc:"The kinds of index to fetch."`
	Trusted             *bool        `arg:"trusted" doc:"Trust the source whatever its signature, or never."`
	AllowInsecure       *bool        `arg:"allow_insecure" doc:"Accept a source without a signature."`
	AllowWeak           *bool        `arg:"allow_weak" doc:"Accept weak digests."`
	AllowDowngrade      *bool        `arg:"allow_downgrade_to_insecure" doc:"Accept a source that has lost its signature."`
	ByHash              *bool        `arg:"by_hash" doc:"Fetch indexes by their checksum."`
	PDiffs              *bool        `arg:"pdiffs" doc:"Fetch only the changes to indexes."`
	CheckDate           *bool        `arg:"check_date" doc:"Compare the release's date with the clock."`
	CheckValidUntil     *bool        `arg:"check_valid_until" doc:"Refuse a release that has expired."`
	DateMaxFuture       *int         `arg:"date_max_future" doc:"How many seconds ahead the release's date may be."`
	InReleasePath       string       `arg:"inrelease_path" doc:"Where the InRelease file is, from its usual place."`
	Mode                fileops.Mode `arg:"mode" default:"0644" doc:"The file's permissions."`
	InstallPythonDebian bool         `arg:"install_python_debian" doc:"Install what the module needs, which is nothing."`
}

type deb822Result struct {
	modules.Result
	Repo    *string `result:"repo" doc:"The file's content."`
	Dest    string  `result:"dest" doc:"The file."`
	KeyFile *string `result:"key_filename" doc:"The key's file, if it has one."`
	*fileops.Info
}

var (
	slugSeparators = regexp.MustCompile(`[\s_]+`)
	notSlugLetter  = regexp.MustCompile(`[^a-z0-9-]+`)
)

func runDeb822(ctx context.Context, t *modules.Task, a *deb822Args) (*deb822Result, error) {
	slug := notSlugLetter.ReplaceAllString(slugSeparators.ReplaceAllString(strings.ToLower(a.Name), "-"), "")
	if slug == "" {
		return nil, fmt.Errorf("the name %q has no letter or digit to name a file by", a.Name)
	}
	result, keyStem := &deb822Result{Dest: "/etc/apt/sources.list.d/" + slug + ".sources"}, "/etc/apt/keyrings/"+slug
	if a.State == "absent" {
		for _, path := range []string{result.Dest, keyStem + ".asc", keyStem + ".gpg"} {
			outcome, err := fileops.Remove(ctx, t, path)
			manager.AddOutcome(&result.Result, outcome)
			if err != nil {
				return result, err
			}
			if outcome.Changed() && path != result.Dest {
				result.KeyFile = &path
			}
		}
		return result, nil
	}
	if _, err := a.render(); err != nil {
		return nil, err
	}
	if manager.IsURL(a.SignedBy) && !a.hasInlineKey() {
		if err := a.saveKey(ctx, t, keyStem, &result.Result); err != nil {
			return nil, err
		}
	}
	if strings.HasPrefix(a.SignedBy, "/") {
		result.KeyFile = &a.SignedBy
	}
	text, err := a.render()
	if err != nil {
		return nil, err
	}
	outcome, err := fileops.Put(ctx, t, fileops.Target{Path: result.Dest, Options: fileops.Options{Mode: a.Mode}, MakeParents: true}, fileops.Text(text))
	manager.AddOutcome(&result.Result, outcome)
	result.Repo, result.Info = new(urlauth.Hide(text)), fileops.Describe(outcome.File)
	return result, err
}

func (a *deb822Args) hasInlineKey() bool { return strings.Contains(a.SignedBy, pgp.ArmorStart) }

// saveKey downloads the key, and points SignedBy at its file.
func (a *deb822Args) saveKey(ctx context.Context, t *modules.Task, stem string, result *modules.Result) error {
	key, err := manager.ReadSource(ctx, t, a.SignedBy, true)
	if err == nil {
		_, err = pgp.Parse(key)
	}
	if err != nil {
		return manager.Refusal("Could not fetch signed_by key: %w", err)
	}
	if !t.Check {
		// apt reads keys as a user of its own, whatever the task's umask.
		if err := t.Host.Do(ctx, &modules.MakeDir{Path: path.Dir(stem), Perm: new(uint32(0o755))}); err != nil {
			return err
		}
	}
	a.SignedBy = stem + kit.Pick(pgp.IsArmored(key), ".asc", ".gpg")
	outcome, err := fileops.Put(ctx, t, fileops.Target{Path: a.SignedBy, Options: fileops.Options{Mode: fileops.Octal(0o644)}}, fileops.Text(string(key)))
	manager.AddOutcome(result, outcome)
	return err
}

// render returns the file, with the fields in Ansible's order and spelling, so that either finds the other's unchanged.
func (a *deb822Args) render() (string, error) {
	if len(manager.Trimmed(a.URIs)) == 0 || len(manager.Trimmed(a.Suites)) == 0 {
		return "", errors.New("state is present, so uris and suites are required")
	}
	yesNo, list := func(b *bool) string { return manager.SpellBool(b, "yes", "no") }, func(items []string) string { return strings.Join(items, " ") }
	var future string
	if a.DateMaxFuture != nil {
		future = strconv.Itoa(*a.DateMaxFuture)
	}
	var lines []string
	for field := range slices.Chunk([]string{
		"Allow-Downgrade-To-Insecure", yesNo(a.AllowDowngrade), "Allow-Insecure", yesNo(a.AllowInsecure), "Allow-Weak", yesNo(a.AllowWeak),
		"Architectures", list(a.Architectures), "By-Hash", yesNo(a.ByHash), "Check-Date", yesNo(a.CheckDate), "Check-Valid-Until", yesNo(a.CheckValidUntil),
		"Components", list(a.Components), "Date-Max-Future", future, "Enabled", yesNo(a.Enabled), "Inrelease-Path", a.InReleasePath,
		"Languages", list(a.Languages), "X-Repolib-Name", a.Name, "Pdiffs", yesNo(a.PDiffs), "Signed-By", a.SignedBy, "Suites", list(a.Suites),
		"Targets", list(a.Targets), "Trusted", yesNo(a.Trusted), "Types", list(a.Types), "URIs", list(a.URIs),
	}, 2) {
		switch name, text := field[0], strings.TrimSpace(field[1]); {
		case name == "Signed-By" && a.hasInlineKey():
			lines = append(lines, name+":")
			for _, line := range fileops.SplitLines(text) {
				lines = append(lines, "    "+cmp.Or(strings.TrimSpace(line), "."))
			}
		case strings.ContainsAny(text, "\r\n"):
			return "", fmt.Errorf("the field %s must not hold a line break", name)
		case text != "":
			lines = append(lines, name+": "+text)
		}
	}
	return fileops.JoinLines(lines), nil
}
