package external

import (
	"bytes"
	"os"

	"gplay/modules"
)

// needsOf reads what the module at path needs of the controller and the host.
func needsOf(path string) (modules.Needs, error) {
	content, err := os.ReadFile(path)
	if helperImport.Match(content) {
		return modules.Needs{AnsibleCore: true, HostPython: true}, err
	}
	line, _, _ := bytes.Cut(bytes.TrimPrefix(content, []byte("\ufeff")), []byte("\n"))
	return modules.Needs{HostPython: bytes.HasPrefix(line, []byte("#!")) && bytes.Contains(line, []byte("python"))}, err
}
