package model

import (
	"errors"
	"fmt"
)

var (
	// ErrUnavailable means that the host offers no model: try the next source.
	ErrUnavailable = errors.New("unavailable")
	// ErrDeclined means that the user said no: ask nothing more, of anyone.
	ErrDeclined = errors.New("declined")
	// ErrSilent means that the host gave no answer in time. The user may not
	// have seen the request, so its text must not go to another model.
	ErrSilent = errors.New("silent")
	// ErrPending means that the reply can only come in a later round trip.
	ErrPending = errors.New("pending")
)

// A Failure says what happened and what to do about it.
type Failure struct {
	// What is in our own words, with no users' text and no secret, so it may be logged.
	What string `json:"error"`
	// Details gives the fix, and may quote the caller or a source.
	Details string `json:"details"`
	// Kind is one of this package's errors, or nil.
	Kind error `json:"-"`
}

// Fail returns a [*Failure] whose details are formatted as by [fmt.Sprintf].
func Fail(what, details string, args ...any) *Failure {
	return &Failure{What: what, Details: fmt.Sprintf(details, args...)}
}

// Because sets the failure's kind and returns it.
func (f *Failure) Because(kind error) *Failure {
	f.Kind = kind
	return f
}

func (f *Failure) Error() string { return f.What + "; " + f.Details }

func (f *Failure) Unwrap() error { return f.Kind }

// AsFailure returns the failure in err's chain, or else one that quotes err.
func AsFailure(err error) *Failure {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f
	}
	return Fail("the reflection failed", "%v", err)
}
