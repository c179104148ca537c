// Package notice decides what each channel says about access that is about to end, or just has.
// Every function takes the grants of one account, direct and through groups, and the time.
package notice

import (
	"cmp"
	"time"

	"github.com/google/uuid"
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
}

// Timed makes a Grant of the times that the database holds, where nil means none.
func Timed(start time.Time, waitsUntil, end, revokedAt *time.Time) Grant {
	g := Grant{Start: start, Scheduled: waitsUntil != nil}
	if end != nil {
		g.End = *end
	}
	if revokedAt != nil {
		g.RevokedAt = *revokedAt
	}
	return g
}

// Permanent reports whether the grant has no end.
func (g Grant) Permanent() bool { return g.End.IsZero() }

// Live reports whether the grant gives access. It is the one place in Go that says so, as is_live is in SQL.
func (g Grant) Live(now time.Time) bool {
	return !g.Over(now) && (!g.Scheduled || !now.Before(g.Start))
}

// Over reports whether the grant has ended or was revoked. RevokedAt is not compared with now, because it comes from
// another replica's clock and takes effect once it is stored.
func (g Grant) Over(now time.Time) bool {
	return !g.RevokedAt.IsZero() || !g.Permanent() && !now.Before(g.End)
}

// TakesOverBy reports whether the grant is not over and will have started at t.
func (g Grant) TakesOverBy(t, now time.Time) bool {
	return !g.Over(now) && (!g.Scheduled || !g.Start.After(t))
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

// Reaches reports whether a request in the namespace, empty for none, is in the grant's scope.
func (g Grant) Reaches(namespace string) bool { return g.Scope == WholeCluster || g.Scope == namespace }

func (g Grant) sameAccess(other Grant) bool { return compareAccess(g, other) == 0 }

func (g Grant) outlasts(t time.Time) bool { return g.Permanent() || g.End.After(t) }

func compareAccess(a, b Grant) int {
	return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Role, b.Role), cmp.Compare(a.Scope, b.Scope))
}
