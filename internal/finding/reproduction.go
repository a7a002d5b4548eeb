package finding

// What a run of a script came to.
const (
	// Fails is exit status 42: the script saw the fault.
	Fails = "fails"
	// Passes is exit status 0: the behaviour is right.
	Passes = "passes"
	// Broken is any other end: the script could not tell.
	Broken = "broken"
)

// A Reproduction is a script that tries to show a finding, and how it ran. Its JSON is public.
type Reproduction struct {
	Script string `json:"script"`
	// Output is the end of the run on the work.
	Output string `json:"output"`
	// After is the run on the work. Before is the run on the base, if there was one.
	After  string `json:"after"`
	Before string `json:"before,omitempty"`
	// Folder is where the script starts, such as "api/", unless that is the top of the repository.
	Folder string `json:"folder,omitempty"`
}

// Shown reports whether a script has seen the fault happen.
func (f Finding) Shown() bool { return f.Reproduction != nil && f.Reproduction.After == Fails }

// Proved reports whether a script has seen the fault after the change, and not before it.
func (f Finding) Proved() bool { return f.Shown() && f.Reproduction.Before == Passes }
