package finding

// A Verdict judges what the caller passed in.
type Verdict string

// The verdicts. The zero value means that none was reached.
const (
	Holds     Verdict = "holds"
	Flawed    Verdict = "flawed"
	Uncertain Verdict = "uncertain"
)
