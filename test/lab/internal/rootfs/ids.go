//go:build linux

package rootfs

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// FirstID is the machine's id for the hosts' root. It lies above the ranges
// that useradd and systemd hand out.
const FirstID = 1_900_000_000

const idCount = 65536

// shiftOwners gives every file under root to the id that stands for its owner.
func shiftOwners(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		owner, ok := info.Sys().(*syscall.Stat_t)
		if !ok || owner.Uid >= FirstID { // a hard link that was met before
			return nil
		}
		if err := os.Lchown(path, FirstID+int(owner.Uid), FirstID+int(owner.Gid)); err != nil {
			return err
		}
		if info.Mode()&(fs.ModeSetuid|fs.ModeSetgid) != 0 {
			return os.Chmod(path, info.Mode()) // chown cleared them
		}
		return nil
	})
}

// AsHostRoot makes a process the root of a new user namespace that has the
// hosts' ids, with its own mounts, processes, network, name and IPC.
func AsHostRoot(chroot string) *syscall.SysProcAttr {
	ids := []syscall.SysProcIDMap{{ContainerID: 0, HostID: FirstID, Size: idCount}}
	return &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID |
			syscall.CLONE_NEWNET | syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC,
		UidMappings:                ids,
		GidMappings:                ids,
		GidMappingsEnableSetgroups: true,
		Credential:                 &syscall.Credential{},
		Chroot:                     chroot,
		Setsid:                     true,
	}
}
