// Package fault holds the errors that are meant for people. A fault has a kind and a message id,
// and each surface words it in its own way: a page, a problem document, a Kubernetes Status.
package fault

import (
	"errors"
	"net/http"
	"time"

	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/locales"
)

// Kind sorts faults. Its value is the HTTP status that stands for it.
type Kind int

// The kinds of fault.
const (
	Unauthenticated Kind = http.StatusUnauthorized
	Forbidden       Kind = http.StatusForbidden
	NotFound        Kind = http.StatusNotFound
	WrongMethod     Kind = http.StatusMethodNotAllowed
	Conflict        Kind = http.StatusConflict
	Gone            Kind = http.StatusGone
	TooLarge        Kind = http.StatusRequestEntityTooLarge
	Invalid         Kind = http.StatusUnprocessableEntity
	Throttled       Kind = http.StatusTooManyRequests
	Internal        Kind = http.StatusInternalServerError
	Upstream        Kind = http.StatusBadGateway
	Unavailable     Kind = http.StatusServiceUnavailable
)

// Args fill a message's placeholders. They must hold no secret.
type Args = locales.Args

// Error is one thing that went wrong. Join several with errors.Join to report each field of a form.
type Error struct {
	Kind       Kind
	Message    string // an id in package locales
	Args       Args
	Field      string // the input at fault, as the API names it
	RetryAfter time.Duration
}

// Faults that every subject shares.
var (
	ErrNotFound  = New(NotFound, "fault.not_found")
	ErrSignedOut = New(Unauthenticated, "fault.signed_out")
	// ErrReauthenticate refuses a sensitive act until the person has proved again who they are.
	ErrReauthenticate = New(Unauthenticated, "fault.reauthenticate")
)

// New makes a fault, with at most one Args.
func New(kind Kind, message string, args ...Args) *Error {
	e := &Error{Kind: kind, Message: message}
	if len(args) > 0 {
		e.Args = args[0]
	}
	return e
}

// Field makes the fault of an invalid input.
func Field(field, message string, args ...Args) *Error {
	return New(Invalid, message, args...).On(field)
}

// On returns a copy that points at field.
func (e *Error) On(field string) *Error {
	at := *e
	at.Field = field
	return &at
}

// Is lets errors.Is recognise one of the shared faults after On has pointed it at a field.
func (e *Error) Is(target error) bool {
	shared, ok := target.(*Error)
	return ok && shared.Field == "" && e.Kind == shared.Kind && e.Message == shared.Message
}

// In words the fault.
func (e *Error) In(language locales.Language) string { return language.T(e.Message, e.Args) }

func (e *Error) Error() string {
	if e.Field != "" {
		return e.Field + ": " + e.In(locales.English)
	}
	return e.In(locales.English)
}

// Missing turns a query's "no rows" into ErrNotFound and leaves other errors alone.
func Missing(err error) error {
	if postgres.IsMissing(err) {
		return ErrNotFound
	}
	return err
}

// Duplicate turns a violated unique index into a Conflict about the field and leaves other errors alone.
func Duplicate(err error, field, value string) error {
	if postgres.IsDuplicate(err) {
		return New(Conflict, "fault.duplicate", Args{Value: value}).On(field)
	}
	return err
}

// Is reports whether err reads as a fault of that kind.
func Is(err error, kind Kind) bool { return err != nil && All(err)[0].Kind == kind }

// All lists what to tell the caller about a non-nil err: at least one fault. An error that is no
// fault becomes a general one, so its text never reaches them.
func All(err error) []*Error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var faults []*Error
		for _, part := range joined.Unwrap() {
			if _, known := errors.AsType[*Error](part); known {
				faults = append(faults, All(part)...)
			}
		}
		if len(faults) > 0 {
			return faults
		}
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return []*Error{known}
	}
	switch {
	case postgres.IsUnstorableText(err):
		return []*Error{New(Invalid, "fault.unstorable_text")}
	case postgres.IsUnavailable(err):
		return []*Error{{Kind: Unavailable, Message: "fault.database", RetryAfter: 5 * time.Second}}
	default:
		return []*Error{New(Internal, "fault.internal")}
	}
}
