// Package failure is the one kind of error that reaches a user: what happened, and what to do.
package failure

import (
	"errors"
	"fmt"
)

// A Kind of failure decides what is tried next. It survives JSON.
type Kind string

func (k Kind) Error() string { return string(k) }

const (
	// ErrUnavailable means that there is no such model here: try the next source.
	ErrUnavailable Kind = "unavailable"
	// ErrDeclined means that the user said no: ask nothing more, of anyone.
	ErrDeclined Kind = "declined"
	// ErrSilent means that the host gave no answer in time. The user may not
	// have seen the request, so its text must not go to another model.
	ErrSilent Kind = "silent"
	// ErrInvalid means that the request names something that is not there, or not allowed.
	ErrInvalid Kind = "invalid"
	// ErrNoModel means that no model is left to ask, and the caller gets a worksheet.
	ErrNoModel Kind = "no model"
)

// A Failure says what happened and what to do about it.
type Failure struct {
	// What is in our own words, with no users' text and no secret, so it may be logged.
	What string
	// Details gives the fix, and may quote the caller or a source.
	Details string
	Kind    Kind `json:",omitempty"`
}

// New returns a [*Failure] whose details are formatted as by [fmt.Sprintf].
func New(what, details string, args ...any) *Failure {
	return &Failure{What: what, Details: fmt.Sprintf(details, args...)}
}

// Because sets the failure's kind and returns it.
func (f *Failure) Because(kind Kind) *Failure {
	f.Kind = kind
	return f
}

func (f *Failure) Error() string { return f.What + "; " + f.Details }

// Is reports whether the failure is of the given [Kind].
func (f *Failure) Is(kind error) bool { return f != nil && kind == f.Kind }

// Of returns the failure in err's chain, or else one that quotes err.
func Of(err error) *Failure {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f
	}
	return New("the reflection failed", "%v", err)
}
