// Package notice decides what each channel says about access that is about to end, or just has.
// Every function takes the grants of one account, direct and through groups, and the time.
package notice

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/kube/scope"
)

// WholeCluster is the scope of a grant on every namespace.
const WholeCluster = "*"

// Grant is what the rules need to know of a grant.
type Grant struct {
	ID                   uuid.UUID
	Cluster, Role, Scope string
	Start                time.Time
	Scheduled            bool      // it was made to start later. Any other grant gives access as soon as it is stored
	End                  time.Time // zero for a permanent grant
	RevokedAt            time.Time // zero unless revoked
	GivenBack            bool      // its holder revoked it
	Unmatched            bool      // at RevokedAt the cluster stopped matching its selector, and the grant itself went on
	// JoinsAt is set when the holder's membership begins after the grant does, which leaves the grant's length alone.
	JoinsAt  time.Time
	Selector string // empty for a grant that names its cluster
	// On one cluster: its protected namespaces, and those that a list reaches there.
	Protected, Reached []string
	// Deletes names what clean-up will delete when the grant ends.
	Deletes []string
}

// Timed makes a Grant of the times that the database holds, where nil means none.
func Timed(start time.Time, waitsUntil, end, revokedAt *time.Time) Grant {
	g := Grant{Start: start, Scheduled: waitsUntil != nil}
	if waitsUntil != nil && waitsUntil.After(start) {
		g.JoinsAt = *waitsUntil
	}
	if end != nil {
		g.End = *end
	}
	if revokedAt != nil {
		g.RevokedAt = *revokedAt
	}
	return g
}

// Begins is when a scheduled grant first gives its holder access.
func (g Grant) Begins() time.Time { return cmp.Or(g.JoinsAt, g.Start) }

// Permanent reports whether the grant has no end.
func (g Grant) Permanent() bool { return g.End.IsZero() }

// Live reports whether the grant gives access. It is the one place in Go that says so, as is_live is in SQL.
func (g Grant) Live(now time.Time) bool {
	return !g.Over(now) && (!g.Scheduled || !now.Before(g.Begins()))
}

// Over reports whether the grant has ended or was revoked. RevokedAt is not compared with now, because it comes from
// another replica's clock and takes effect once it is stored.
func (g Grant) Over(now time.Time) bool {
	return !g.RevokedAt.IsZero() || !g.Permanent() && !now.Before(g.End)
}

// takesOverBy reports whether the grant is not over and will have started at t.
func (g Grant) takesOverBy(t, now time.Time) bool {
	return !g.Over(now) && (!g.Scheduled || !g.Begins().After(t))
}

// LiveAt reports whether a grant that is not over now will give access at t.
func (g Grant) LiveAt(t, now time.Time) bool { return g.takesOverBy(t, now) && g.outlasts(t) }

// CarriesOn reports whether the grant gives access from the moment when another ends, so that there is no gap.
func (g Grant) CarriesOn(other Grant, now time.Time) bool {
	return !other.Permanent() && g.LiveAt(other.End, now)
}

// StoppedAt is when a grant that is over ended or was revoked, whichever came first.
func (g Grant) StoppedAt() time.Time {
	if g.Revoked() {
		return g.RevokedAt
	}
	return g.End
}

// Revoked reports whether the grant was taken away before its end.
func (g Grant) Revoked() bool {
	return !g.RevokedAt.IsZero() && (g.Permanent() || g.RevokedAt.Before(g.End))
}

// Cancelled reports whether the grant was revoked before it began, so that it never gave anything.
func (g Grant) Cancelled() bool { return g.Scheduled && g.Revoked() && g.RevokedAt.Before(g.Begins()) }

// Reaches reports whether a request in the namespace, empty for none, is in the grant's scope.
func (g Grant) Reaches(namespace string) bool { return scope.Reaches(g.Scope, namespace, g.Protected) }

func (g Grant) sameAccess(other Grant) bool { return compareAccess(g, other) == 0 }

func (g Grant) outlasts(t time.Time) bool { return g.Permanent() || g.End.After(t) }

func compareAccess(a, b Grant) int {
	return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Role, b.Role), cmp.Compare(a.Scope, b.Scope),
		cmp.Compare(a.Selector, b.Selector))
}
