// Package kit is the small set of components that every page is made of. A prop named Label, Title,
// Hint or Message is a message id; one named Text or Value is shown as it is.
package kit

import (
	"context"
	"net/url"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/locales"
)

// Viewer is whom a page is drawn for, and what went wrong with the form that they sent.
type Viewer struct {
	actor.Actor
	Language locales.Language
	Location *time.Location
	Now      time.Time
	URL      *url.URL
	// Source is where the script fetches this page again. It is not URL when the page answers a form.
	Source string
	Sent   url.Values // the form, when this page answers one
	// DrewSecret is set by a component that draws something to copy. A form's result is then shown only once.
	DrewSecret *bool
	Faults     []*fault.Error
	// Managed reports whether a configuration file names the thing with an id. It reads the database when first called.
	Managed func(uuid.UUID) bool
}

// Args fill a message's placeholders.
type Args = locales.Args

type viewerKey struct{}

// For returns the context in which components draw for v.
func For(ctx context.Context, v Viewer) context.Context {
	return context.WithValue(ctx, viewerKey{}, v)
}

// View is the viewer of the page being drawn.
func View(ctx context.Context) Viewer { return ctx.Value(viewerKey{}).(Viewer) }

// T words a message in the viewer's language.
func T(ctx context.Context, id string, args ...Args) string { return View(ctx).Language.T(id, args...) }

// DateTime is t in the viewer's zone.
func DateTime(ctx context.Context, t time.Time) string {
	return View(ctx).Language.DateTime(t.In(View(ctx).Location))
}

// FaultAt is what is wrong with a field, or "".
func FaultAt(ctx context.Context, field string) string {
	for _, f := range View(ctx).Faults {
		if f.Field == field {
			return f.In(View(ctx).Language)
		}
	}
	return ""
}

// SentOr is a field of the form that this page answers, even if it was cleared, or else the value to start with.
func SentOr(ctx context.Context, field, first string) string {
	if sent := View(ctx).Sent; sent.Has(field) {
		return sent.Get(field)
	}
	return first
}

// WithQuery is the page's own address with one parameter changed, or dropped when value is "".
func WithQuery(ctx context.Context, name, value string) string {
	query := View(ctx).URL.Query()
	query.Del(name)
	if value != "" {
		query.Set(name, value)
	}
	return (&url.URL{Path: View(ctx).URL.Path, RawQuery: query.Encode()}).String()
}
