package modules

// Traits is what the engine must know of a module beyond its options. Most
// modules have none. The engine never goes by a module's name, which a
// collection may use for something else.
type Traits struct {
	// NeedsNoHost marks a module that only evaluates variables or steers the
	// run. Its Task has no Host.
	NeedsNoHost bool
	// NeedsOwnHost asks for Task.Own when the task is delegated.
	NeedsOwnHost bool
	// GathersFacts lets the task's environment use facts that are not known yet.
	GathersFacts bool
	// InstallsPackages lets check mode say that a later failure may be for want of one.
	InstallsPackages bool
	// ReadsSecrets marks a module that only loads secrets. A resumed run runs it
	// again, since only that has them masked.
	ReadsSecrets bool
	// PollsJobs marks the module that asks after async jobs.
	PollsJobs bool
	// SetsVariables means that the options' names are variables, and may be templates.
	SetsVariables bool
	// ChangesInventory means that it adds hosts or groups.
	ChangesInventory bool
	// Unevaluated names an option that the module gets as it was written, and
	// Conditions such an option that holds conditions.
	Unevaluated, Conditions string
	// HandsOverTo is the full name of a module whose work this one does on some
	// hosts, and whose module_defaults then apply. See Task.HandOver.
	HandsOverTo string
	// Source says which file the module reads on the controller.
	Source *Source
	// Needs is set for a module that is not written in Go.
	Needs func() (Needs, error)
}

// Needs lets "gplay check" say what a module needs beyond gplay.
type Needs struct {
	// AnsibleCore is needed on the controller, and HostPython where the task runs.
	AnsibleCore, HostPython bool
}

// Source lets "gplay check" find the file that a task reads on the controller.
type Source struct {
	// Options may each name the file. It is looked for in Folder, as by Controller.Find.
	Options []string
	Folder  string
	// UnlessTrue and UnlessFalse each name an option that may mean that no file is read.
	UnlessTrue, UnlessFalse string
	Content                 SourceContent
}

// SourceContent says what a Source holds.
type SourceContent int

// The kinds of content.
const (
	// Bytes are copied as they are.
	Bytes SourceContent = iota
	// Program is named by the first word of a command line.
	Program
	// Template is rendered.
	Template
	// Variables are loaded.
	Variables
)
