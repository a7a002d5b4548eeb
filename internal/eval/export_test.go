package eval

// Len returns how many replies the record holds.
func (r *Record) Len() int { return len(r.replies) }
