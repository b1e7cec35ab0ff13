package external

import (
	"fmt"
	"path/filepath"

	"gplay/modules"
)

// Borrowed returns the modules of ansible.builtin that gplay has not written,
// and runs from the controller's ansible-core if there is one.
func Borrowed() []*modules.Module {
	return []*modules.Module{
		borrow("expect", "Runs a command and answers its prompts. The host also needs Python's pexpect."),
		borrow("mount_facts", "Gathers details of mounts. The fact `ansible_mounts` of `setup` needs no Python."),
		borrow("subversion", "Checks out a Subversion repository."),
		borrow("sysvinit", "Manages a SysV init script. `service` does too, and needs no Python."),
	}
}

func borrow(name, summary string) *modules.Module {
	info := modules.Info{Name: name, Summary: summary, CheckMode: true, Notes: []string{
		"This is Ansible's own module, which `ansible-doc " + name + "` describes. It needs ansible-core on the controller, and Python on the host.",
	}}
	info.Traits.Needs = func() (modules.Needs, error) { return modules.Needs{AnsibleCore: true, HostPython: true}, nil }
	return define(info, name, func() (*program, error) {
		packages, err := FindAnsibleCore()
		if err != nil {
			return nil, fmt.Errorf("gplay runs Ansible's own, and %w", err)
		}
		return readProgram(filepath.Join(packages, "ansible", "modules", name+".py"), Options{})
	})
}
