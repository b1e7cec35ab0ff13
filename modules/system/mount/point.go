package mount

import (
	"cmp"
	"context"
	_ "embed" // for the script
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"gplay/internal/fault"
	"gplay/modules"
	"gplay/modules/internal/kit"
	"gplay/modules/internal/kit/fileops"
	"gplay/modules/internal/kit/steps"
	"gplay/modules/system/internal/conf"
)

// mountPoint is a task's work on one mount point.
type mountPoint struct {
	*mountArgs
	task    *modules.Task
	entry   fstabEntry
	result  *mountResult
	changes kit.Changes

	table      []string // fstab as it was
	point      modules.File
	device     string // what the source leads to, if it names a device
	liveSource string
	mounted    bool
	sameSource bool
}

func runMount(ctx context.Context, t *modules.Task, a *mountArgs) (*mountResult, error) {
	m := &mountPoint{mountArgs: a, task: t}
	if err := m.describe(); err != nil {
		return nil, err
	}
	if err := m.change(ctx); err != nil {
		if a.HideOpts && a.Options != "" && strings.Contains(err.Error(), a.Options) {
			err = errors.New(strings.ReplaceAll(err.Error(), a.Options, "********"))
		}
		return nil, err
	}
	m.changes.Report(t, &m.result.Result)
	if a.HideOpts {
		m.result.Options, m.result.Diff = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER", nil
	}
	return m.result, nil
}

// describe makes the entry and the result from the options.
func (m *mountPoint) describe() error {
	needsSource := m.State == "mounted" || m.State == "present" || m.State == "ephemeral"
	if needsSource && (m.Source == "" || m.FSType == "") {
		return errors.New("src and fstype must not be empty")
	}
	e := fstabEntry{string(m.Source), string(m.Path), m.FSType, cmp.Or(m.Options, "defaults"), cmp.Or(m.Dump, "0"), cmp.Or(m.Pass, "0")}
	notAtBoot := !m.Boot && !e.hasOption("noauto") && m.State != "ephemeral"
	if notAtBoot {
		e.options += ",noauto"
	}
	m.entry = e
	m.result = &mountResult{
		Name: e.path, Source: e.source, FSType: e.fstype, Options: e.options, Dump: e.dump, Pass: e.pass,
		Boot: kit.Pick(notAtBoot, "no", "yes"), Fstab: m.Fstab,
	}
	return kit.PlainNames("mount point", "", e.path)
}

// look finds out what is mounted, and what fstab says.
func (m *mountPoint) look(ctx context.Context) error {
	table, err := conf.Read(ctx, m.task, m.Fstab)
	if err != nil {
		return err
	}
	files, err := m.task.Host.Look(ctx, modules.Query{Path: m.entry.path, Follow: true}, modules.Query{Path: kit.Pick(m.isBind(), m.entry.source, ""), Follow: true})
	if err != nil {
		return err
	}
	var look steps.Script
	mounts := look.Exec("cat", "/proc/mounts").Must("")
	realPath := look.Shell(`cd -P -- "$1" 2>/dev/null && pwd -P || readlink -f -- "$1"`, m.entry.path)
	device := look.Shell(`case $1 in UUID=*|LABEL=*|PARTUUID=*|PARTLABEL=*) findfs "$1" ;; /dev/*) readlink -f "$1" ;; esac`, m.entry.source)
	if err := look.Query(ctx, m.task); err != nil {
		return err
	}
	m.table, m.point, m.device = fileops.SplitLines(table[0]), files[0], device.Text()
	m.liveSource, m.mounted = mountedSource(mounts.Stdout, cmp.Or(strings.TrimSuffix(realPath.Stdout, "\n"), m.entry.path))
	m.sameSource = m.liveSource == m.entry.source || m.liveSource == m.device
	if m.isBind() {
		m.sameSource = files[1].Exists && files[1].Device == m.point.Device && files[1].Inode == m.point.Inode
	}
	return nil
}

func (m *mountPoint) isBind() bool { return m.entry.hasOption("bind", "rbind") }

func (m *mountPoint) change(ctx context.Context) error {
	switch m.State {
	case "present":
		return m.editTable(ctx, m.entry.addTo)
	case "absent_from_fstab":
		return m.editTable(ctx, m.entry.removeFrom)
	}
	if err := m.look(ctx); err != nil {
		return err
	}
	var b steps.Script
	switch m.State {
	case "absent":
		return m.remove(ctx)
	case "mounted":
		return m.mountFromTable(ctx)
	case "unmounted":
		m.unmount(&b)
	case "remounted":
		if secretOption.MatchString(m.Options) {
			return errors.New("a password in opts would stand on mount's command line: use state mounted or ephemeral")
		}
		m.remount(&b, m.Options)
	case "ephemeral":
		if m.mounted && !m.sameSource {
			return fmt.Errorf("%s is already mounted with a different source: unmount it first", m.entry.path)
		}
		if secretOption.MatchString(m.entry.options) {
			return m.mountFromPrivateTable(ctx)
		}
		options := kit.Pick(m.mounted, "remount,", "") + m.entry.options
		return m.mount(ctx, "-t", m.entry.fstype, "-o", options, "--", m.entry.source)
	}
	return b.Apply(ctx, m.task)
}

var secretOption = regexp.MustCompile(`(^|[,-])(pass(word|wd)?2?|secret)=`)

// mountFromPrivateTable keeps the options off the command line.
func (m *mountPoint) mountFromPrivateTable(ctx context.Context) (err error) {
	folder := &modules.Scratch{}
	if err := m.task.Host.Do(ctx, folder); err != nil {
		return err
	}
	defer func() {
		err = fault.Join(err, m.task.Host.Do(context.WithoutCancel(ctx), &modules.Remove{Path: folder.Path, Recursive: true}))
	}()
	table, text := folder.Path+"/fstab", m.entry.String()+"\n"
	if _, err := m.task.Host.Write(ctx, modules.Write{Path: table, Content: strings.NewReader(text), Size: int64(len(text))}); err != nil {
		return err
	}
	return m.mount(ctx, append(kit.FlagIf(m.mounted, "-o", "remount"), "-T", table)...)
}

func (m *mountPoint) editTable(ctx context.Context, edit func([]string) []string) error {
	target := fileops.Target{Path: m.Fstab, MakeParents: true, Safeguards: fileops.Safeguards{Backup: m.KeepFstab}}
	outcome, err := conf.Edit(ctx, m.task, target, edit)
	outcome.AddTo(&m.result.Result)
	m.result.BackupFile = outcome.BackupFile
	return err
}

func (m *mountPoint) remove(ctx context.Context) error {
	if !slices.ContainsFunc(m.table, m.entry.describes) {
		return nil
	}
	var unmount steps.Script
	m.unmount(&unmount)
	if err := unmount.Apply(ctx, m.task); err != nil {
		return err
	}
	if err := m.editTable(ctx, m.entry.removeFrom); err != nil {
		return err
	}
	if m.task.Check || !m.point.IsDir() || m.point.LinkTarget != "" || !path.IsAbs(m.entry.path) {
		return nil
	}
	return m.task.Host.Do(ctx, &modules.Remove{Path: m.entry.path})
}

func (m *mountPoint) mountFromTable(ctx context.Context) error {
	replaced, err := m.sourceReplaced(ctx)
	if err != nil {
		return err
	}
	if err := m.editTable(ctx, m.entry.addTo); err != nil {
		return err
	}
	var b steps.Script
	if replaced {
		m.unmount(&b)
	} else if m.mounted && m.result.Changed {
		m.remount(&b, "")
	}
	err = b.Apply(ctx, m.task)
	if err == nil && (replaced || !m.mounted) {
		err = m.mount(ctx, m.tableFlag()...)
	}
	if err != nil && m.result.Changed && !errors.Is(err, modules.ErrUnreachable) {
		// A line that cannot be mounted could stop the next boot.
		_, undoErr := conf.Edit(ctx, m.task, fileops.Target{Path: m.Fstab}, m.restoreLines)
		return fault.Join(err, undoErr)
	}
	return err
}

var networkShare = regexp.MustCompile(`^(//|[^/]+:/)`)

// sourceReplaced reports whether the task names another source than the one
// that is mounted. One source has many spellings, so a doubt counts as no.
func (m *mountPoint) sourceReplaced(ctx context.Context) (bool, error) {
	listed := slices.ContainsFunc(m.table, func(line string) bool {
		old, _ := parseFstabLine(line)
		return m.entry.describes(line) && old.source == m.entry.source
	})
	switch {
	case !m.mounted || m.sameSource:
		return false, nil
	case m.isBind():
		return true, nil
	case listed:
		return false, nil
	case networkShare.MatchString(m.entry.source):
		return path.Clean(m.entry.source) != path.Clean(m.liveSource), nil
	case m.entry.fstype == "btrfs": // any of its devices stands for all
		return false, nil
	}
	devices, err := m.task.Host.Look(ctx, modules.Query{Path: m.device, Follow: true}, modules.Query{Path: m.liveSource, Follow: true})
	if err != nil {
		return false, err
	}
	return devices[0].Type == fs.ModeDevice && devices[1].Type == fs.ModeDevice && devices[0].DeviceType != devices[1].DeviceType, nil
}

// restoreLines puts back the lines that fstab had for the mount point.
func (m *mountPoint) restoreLines(lines []string) []string {
	if i := slices.IndexFunc(m.table, m.entry.describes); i >= 0 {
		return conf.SetLine(lines, m.entry.describes, m.table[i])
	}
	return m.entry.removeFrom(lines)
}

func (m *mountPoint) tableFlag() []string {
	return kit.Pick(m.Fstab == "/etc/fstab", nil, []string{"-T", m.Fstab})
}

// mount makes the mount point if need be, and removes it again if mounting fails.
func (m *mountPoint) mount(ctx context.Context, words ...string) error {
	kit.Note(&m.changes, "state", kit.Pick(m.mounted, "mounted", "unmounted"), kit.Pick(m.mounted, "remounted", "mounted"))
	if m.task.Check {
		return nil
	}
	folder := &modules.MakeDir{Path: m.entry.path}
	if !m.point.Exists && !m.mounted {
		if err := m.task.Host.Do(ctx, folder); err != nil {
			return err
		}
	}
	var b steps.Script
	b.Exec(slices.Concat([]string{"mount"}, words, []string{m.entry.path})...).Must("Error mounting " + m.entry.path)
	err := b.Run(ctx, m.task)
	if steps.FailedStep(err) == nil {
		return err
	}
	for _, made := range slices.Backward(folder.Made) {
		err = fault.Join(err, m.task.Host.Do(ctx, &modules.Remove{Path: made}))
	}
	return err
}

func (m *mountPoint) unmount(b *steps.Script) {
	if m.mounted {
		kit.Note(&m.changes, "state", "mounted", "unmounted")
		b.Exec("umount", m.entry.path).Must("Error unmounting " + m.entry.path)
	}
}

//go:embed remount.sh
var remountScript string

func (m *mountPoint) remount(b *steps.Script, options string) {
	kit.Note(&m.changes, "state", "mounted", "remounted")
	b.Shell(remountScript, append([]string{m.entry.path, options}, m.tableFlag()...)...).Must("Error remounting " + m.entry.path)
}
