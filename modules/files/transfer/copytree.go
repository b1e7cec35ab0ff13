package transfer

import (
	"context"
	"fmt"
	"path"

	"gplay/internal/value"
	"gplay/modules"
	"gplay/modules/files/internal/source"
	"gplay/modules/files/internal/tree"
	"gplay/modules/internal/kit"
	"gplay/modules/internal/kit/fileops"
)

// treeCopy is one copy of a folder.
type treeCopy struct {
	*copyArgs
	t          *modules.Task
	plan       *tree.Plan
	from, dest *tree.Listing
	root       string
	// remoteRoot is the source folder if it is on the host.
	remoteRoot string
	// load returns the content of a file of the source.
	load func(*modules.Entry) (source.Content, error)
	// managed holds the paths that the options apply to.
	managed []string
}

// treeRoot returns what the source folder, which src is the path of, becomes.
func (a *copyArgs) treeRoot(src string) string {
	if source.Name(a.Src) == "" {
		return string(a.Dest)
	}
	return tree.Join(string(a.Dest), path.Base(src))
}

func copyLocalTree(ctx context.Context, t *modules.Task, a *copyArgs, dir string) (*copyResult, error) {
	from, err := tree.Walk(ctx, t.Controller.Host(), modules.Walk{Root: dir, Dereference: kit.ValueOr(a.LocalFollow, true), Targets: true})
	if err != nil {
		return nil, err
	}
	result := &copyResult{Dest: tree.Join(string(a.Dest), ""), Src: dir}
	root := a.treeRoot(dir)
	if len(from.Entries) == 1 {
		return result, nil
	}
	if only := from.Entries[1]; len(from.Entries) == 2 && only.IsRegular() {
		a.Dest = modules.Path(tree.Join(root, ""))
		return copyLocalFile(ctx, t, a, source.OnDisk(tree.Join(dir, only.Path)), only.File)
	}
	c := &treeCopy{copyArgs: a, t: t, from: from, root: root, load: func(e *modules.Entry) (source.Content, error) {
		return source.Load(t, source.OnDisk(tree.Join(dir, e.Path)), a.Decrypt)
	}}
	if err := c.run(ctx); err != nil {
		return nil, err
	}
	result.Result = c.plan.Result()
	return result, nil
}

func copyRemoteTree(ctx context.Context, t *modules.Task, a *copyArgs, src string, dir modules.File) (*copyResult, error) {
	from, err := tree.Walk(ctx, t.Host, modules.Walk{Root: src, Dereference: kit.ValueOr(a.LocalFollow, false), Targets: true})
	if err != nil {
		return nil, err
	}
	a.Mode = a.Mode.Preserving(dir.Perm)
	c := &treeCopy{copyArgs: a, t: t, from: from, root: a.treeRoot(src), remoteRoot: src, load: func(e *modules.Entry) (source.Content, error) {
		return source.OnHost(tree.Join(src, e.Path), e.Size, source.Sums{SHA1: e.Checksum}), nil
	}}
	if err := c.run(ctx); err != nil {
		return nil, err
	}
	result := &copyResult{Result: c.plan.Result(), Dest: string(a.Dest), Src: src, NoSums: value.MapOf("checksum", nil, "md5sum", nil)}
	if c.dest.At(".").Exists {
		_, name := path.Split(src)
		result.Dest = tree.Join(result.Dest, name)
	}
	after, err := kit.Look(ctx, t.Host, modules.Query{Path: result.Dest})
	result.Info = fileops.Describe(after)
	return result, err
}

func (c *treeCopy) run(ctx context.Context) (err error) {
	if err := c.look(ctx); err != nil {
		return err
	}
	c.plan = tree.NewPlan(c.t, c.dest)
	if !c.dest.At(".").Exists && c.root != string(c.Dest) {
		if _, err := tree.MakeDirs(ctx, c.t, string(c.Dest), c.dirOptions()); err != nil {
			return err
		}
	}
	holdsFiles := map[string]bool{".": true}
	for _, e := range c.from.Entries {
		for dir := path.Dir(e.Path); e.IsRegular() && !holdsFiles[dir]; dir = path.Dir(dir) {
			holdsFiles[dir] = true
		}
	}
	for _, e := range c.from.Entries {
		switch to, old := tree.Join(c.root, e.Path), c.dest.At(e.Path); {
		case e.IsDir():
			err = c.copyDir(e, to, old, holdsFiles[e.Path])
		case e.IsLink():
			err = c.copyLink(e, to, old)
		case e.IsRegular():
			err = c.copyFile(ctx, e, to, old.File)
		default:
			err = fmt.Errorf("the source's %s is a special file, which cannot be copied", e.Path)
		}
		if err != nil {
			return err
		}
	}
	return c.plan.ApplyAndLabel(ctx, c.Options, c.managed)
}

// look describes dest, with the sums of the files that may already be right.
func (c *treeCopy) look(ctx context.Context) (err error) {
	// A vault's size says nothing of what it holds, so sizes decide only on the host.
	c.dest, err = tree.Look(ctx, c.t.Host, c.root, c.from.Names(), kit.Pick(c.Force && c.remoteRoot == "", "sha1", ""))
	if err != nil || !c.Force || c.remoteRoot == "" {
		return err
	}
	var sums tree.Sums
	for _, e := range c.from.Entries {
		switch old := c.dest.At(e.Path); {
		case e.IsRegular() && old.IsRegular() && e.Size == old.Size:
			sums.Ask("sha1", tree.Join(c.root, e.Path), &old.Checksum)
			sums.Ask("sha1", tree.Join(c.remoteRoot, e.Path), &e.Checksum)
		case e.IsRegular() && old.IsLink() && c.Follow:
			// copyFile compares it with what the link leads to.
			sums.Ask("sha1", tree.Join(c.remoteRoot, e.Path), &e.Checksum)
		}
	}
	return sums.Take(ctx, c.t.Host)
}

func (c *treeCopy) copyDir(e *modules.Entry, to string, old *modules.Entry, holdsFiles bool) error {
	options, enforced := c.dirOptions(), !holdsFiles
	if c.remoteRoot != "" {
		options.Mode, enforced = fileops.Mode{}, true
		if e.Path == "." {
			options.Mode = c.Mode
		}
		if !old.Exists {
			perm, err := options.Mode.Resolve(e.Perm, true, c.dest.Umask)
			if err != nil {
				return err
			}
			options.Mode = fileops.Octal(perm)
		}
	}
	switch {
	case !old.Exists:
		return c.plan.MakeDir(to, options)
	case old.IsDir() && enforced:
		return c.plan.Fix(to, old.File, options)
	case !old.IsDir() && !old.LeadsToDir:
		return fmt.Errorf("%s already exists as a %s", to, fileops.State(old.File))
	}
	return nil
}

func (c *treeCopy) copyLink(e *modules.Entry, to string, old *modules.Entry) error {
	owners := fileops.Options{Owner: c.Owner, Group: c.Group}
	switch {
	case old.Exists && !c.Force:
	case old.IsDir():
		return fmt.Errorf("%s is a directory, which a link cannot replace", to)
	case old.LinkTarget != e.LinkTarget:
		c.plan.Link(to, e.LinkTarget, old.File, owners)
	default:
		return c.plan.Fix(to, old.File, owners)
	}
	return nil
}

func (c *treeCopy) copyFile(ctx context.Context, e *modules.Entry, to string, old modules.File) error {
	if old.Exists && !c.Force {
		return nil
	}
	from, err := c.load(e)
	if err != nil {
		return err
	}
	target := c.target(to)
	target.Mode = c.Mode.Preserving(e.Perm)
	if old.IsLink() && c.Follow {
		if old, err = kit.Look(ctx, c.t.Host, target.Query()); err != nil {
			return err
		}
		if old.Exists {
			target.Path = old.RealPath
		}
	}
	c.managed = append(c.managed, target.Path)
	content, err := from.Against(old)
	if err != nil {
		return err
	}
	same := content.SHA1 != "" && content.SHA1 == old.Checksum
	if c.remoteRoot != "" {
		// On the host, a file that is written takes its source's mode.
		target.Mode = fileops.Mode{}
		if !same {
			target.Mode = fileops.Octal(e.Perm)
		}
	}
	if same {
		return c.plan.Fix(target.Path, old, target.Options)
	}
	return c.plan.Put(ctx, target, old, content)
}
