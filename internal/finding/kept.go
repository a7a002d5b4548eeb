package finding

// A Kept finding is one from the history, with its file and line as they are in the work now.
// Its state is [Open] or [Dismissed].
type Kept struct {
	Finding
	// Due is set if an open one is to be checked again, should no reviewer raise it.
	Due bool
	// Edited is set if its file has changed since it last stood up to a check. Only then can it be [Fixed].
	Edited bool
}

// A Closed finding is one that a review closed, or held back as dismissed. Its JSON is public.
type Closed struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	File   string `json:"file"`
	State  string `json:"state"`
	Reason string `json:"reason"`
}
