package external

import (
	"debug/buildinfo"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
)

const installationVariable = "GPLAY_ANSIBLE_PATH"

// FindCollections returns the folders that hold the ansible_collections which
// came with the controller's Ansible, if it has any.
func FindCollections() []string {
	packages, err := FindAnsibleCore()
	if err != nil || !isFolder(filepath.Join(packages, collectionsPackage)) {
		return nil
	}
	return []string{packages}
}

// FindAnsibleCore returns the site-packages folder of the controller's ansible-core.
func FindAnsibleCore() (string, error) {
	if given := os.Getenv(installationVariable); given != "" {
		if found := packagesNear(given); len(found) > 0 {
			return found[0], nil
		}
		return "", errors.New(installationVariable + " is " + given + ", where there is no ansible-core")
	}
	if program := realPlaybookCommand(); program != "" {
		if found := packagesNear(program); len(found) == 1 {
			return found[0], nil
		}
		if packages := askAnsible(filepath.Join(filepath.Dir(program), "ansible")); packages != "" {
			return packages, nil
		}
	}
	return "", errors.New("ansible-core is not installed on this machine: put its ansible-playbook on PATH, or set " +
		installationVariable + " to its prefix or its site-packages folder")
}

// realPlaybookCommand returns the first ansible-playbook on PATH that is not gplay under that name.
func realPlaybookCommand() string {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if program, err := exec.LookPath(filepath.Join(dir, "ansible-playbook")); err == nil && !IsGplay(program) {
			return program
		}
	}
	return ""
}

// IsGplay reports whether program is any build of gplay, or a link to one.
func IsGplay(program string) bool {
	info, err := buildinfo.ReadFile(program)
	return err == nil && info.Main.Path == "gplay"
}

// FindPython returns the controller's Python that has ansible-core, and the
// site-packages folder that holds that.
func FindPython() (program, packages string, err error) {
	if packages, err = FindAnsibleCore(); err != nil {
		return "", "", err
	}
	// The folder is PREFIX/lib/python3.N/site-packages, but a user's own prefix has no Python.
	name := filepath.Base(filepath.Dir(packages))
	for _, candidate := range []string{filepath.Join(packages, "../../../bin", name), name, "python3"} {
		if program, err = exec.LookPath(candidate); err == nil {
			break
		}
	}
	return program, packages, err
}

// packagesNear takes a program of an installation, its prefix or its
// site-packages folder.
func packagesNear(path string) []string {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil
	}
	if isFile(path) {
		path = filepath.Dir(filepath.Dir(path))
	}
	candidates, _ := filepath.Glob(filepath.Join(path, "lib*", "python3*", "*-packages"))
	var found []string
	for _, folder := range append(candidates, path) {
		folder, err := filepath.EvalSymlinks(folder)
		if err == nil && isFile(filepath.Join(folder, "ansible", "module_utils", "basic.py")) && !slices.Contains(found, folder) {
			found = append(found, folder)
		}
	}
	return found
}

var moduleLocation = regexp.MustCompile(`python module location = (/.+)`)

// askingVariable keeps gplay from asking again, if a wrapper leads back to it.
const askingVariable = "GPLAY_ASKING_ANSIBLE"

// askAnsible is the slow way, for a program that is only a wrapper.
func askAnsible(program string) string {
	if os.Getenv(askingVariable) != "" {
		return ""
	}
	command := exec.Command(program, "--version")
	command.Env = append(os.Environ(), askingVariable+"=1")
	output, _ := command.Output() // A failure prints no location.
	if match := moduleLocation.FindSubmatch(output); match != nil {
		return filepath.Dir(string(match[1]))
	}
	return ""
}
