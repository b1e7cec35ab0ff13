package packages

import (
	"context"
	"strings"
)

// installFiles installs the package files of the option deb.
func (r *aptRun) installFiles(ctx context.Context) error {
	folder := scratch{task: r.task}
	defer folder.close(ctx)
	paths, err := r.debPaths(ctx, &folder)
	if err != nil {
		return err
	}
	read, look := newBatch(), newBatch()
	for _, path := range paths {
		read.Exec("dpkg-deb", "--field", path, "Package", "Version", "Architecture").Must("Unable to install package")
	}
	if err := read.Query(ctx, r.task); err != nil {
		return err
	}
	var names, versions, operands []string
	for _, s := range read.Steps {
		fields := controlFields(s.Stdout)
		names, versions = append(names, fields["Package"]+":"+fields["Architecture"]), append(versions, fields["Version"])
	}
	readDpkg := r.known.askDpkg(&look, names)
	if err := look.Query(ctx, r.task); err != nil {
		return err
	}
	readDpkg()
	for i, path := range paths {
		status := r.known.local[r.known.key(names[i])]
		order := compareDebVersions(versions[i], status.version)
		switch {
		case status.installed() && order == 0, r.OnlyUpgrade && !status.hasPrograms():
		case status.hasPrograms() && order < 0 && !r.AllowDowngrade && !r.Force:
			return refusal("A later version is already installed")
		default:
			operands = append(operands, path)
		}
	}
	if operands == nil {
		return nil
	}
	flags := append(r.installFlags(), flagIf(r.InstallRecommends == nil, "--no-install-recommends")...)
	return r.transact(ctx, "install", append(flags, flagIf(!r.Force, "--no-remove")...), operands...)
}

// debPaths returns the files under names that apt-get takes for files.
func (r *aptRun) debPaths(ctx context.Context, folder *scratch) ([]string, error) {
	if isURL(string(r.Deb)) {
		path, err := folder.download(ctx, string(r.Deb), ".deb", true)
		return []string{path}, err
	}
	paths := trimmed(strings.Split(string(r.Deb), ","))
	copies := newBatch()
	for i, path := range paths {
		paths[i] = pick(path[0] == '/', path, "./"+path)
		if !strings.HasSuffix(path, ".deb") {
			renamed, err := folder.newPath(ctx, ".deb")
			if err != nil {
				return nil, err
			}
			copies.Exec("cp", paths[i], renamed).Must("Unable to install package")
			paths[i] = renamed
		}
	}
	return paths, copies.Query(ctx, r.task)
}
