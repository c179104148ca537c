package grant

import (
	"cmp"
	"slices"
	"time"

	"github.com/curfew/curfew/internal/grants/term"

	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/platform/paging"
)

// ForNotice is the grant as the notice rules see it.
func (g Grant) ForNotice() notice.Grant {
	waitsUntil := g.waitsUntil
	if waitsUntil == nil && g.Status == Scheduled { // a client has only what the API shows
		waitsUntil = cmp.Or(g.JoinsAt, &g.StartsAt)
	}
	n := notice.Grant{Term: term.Of(g.StartsAt, waitsUntil, g.EndsAt, g.RevokedAt)}
	n.ID, n.Cluster, n.Selector, n.Role, n.Scope = g.ID, g.Cluster, g.ClusterSelector, g.Role, g.Namespace
	return n
}

func emailAt(start time.Time, end *time.Time) *time.Time {
	if end == nil {
		return nil
	}
	return new(notice.EmailAt(notice.Grant{Term: term.Term{Start: start, End: *end}}))
}

// ApplyNoticeRule applies a rule of package notice, such as notice.Bell, to one account's grants.
func ApplyNoticeRule(held []Grant, now time.Time, rule func([]notice.Grant, time.Time) []notice.Grant) []Grant {
	return paging.Map(rule(paging.Map(held, Grant.ForNotice), now), func(n notice.Grant) Grant {
		return held[slices.IndexFunc(held, func(g Grant) bool { return g.ID == n.ID })]
	})
}

// Split parts an account's grants into those that are not over and those it has lost. Of the lost it keeps, latest
// first, one for each access that it no longer has.
func Split(held []Grant) (live, lost []Grant) {
	for _, g := range held {
		if !g.Status.Over() {
			live = append(live, g)
		}
	}
	latestFirst := slices.SortedFunc(slices.Values(held), func(a, b Grant) int {
		return b.ForNotice().StoppedAt().Compare(a.ForNotice().StoppedAt())
	})
	for _, g := range latestFirst {
		if !slices.ContainsFunc(live, g.sameAccess) && !slices.ContainsFunc(lost, g.sameAccess) {
			lost = append(lost, g)
		}
	}
	return live, lost
}

// sameAccess reports whether two grants are for the same role, cluster and scope.
func (g Grant) sameAccess(other Grant) bool {
	return g.Target() == other.Target()
}

// AboutToEnd reports whether the moment for the grant's e-mail has come, which no client's notice precedes.
func (g Grant) AboutToEnd(now time.Time) bool {
	return g.EndsAt != nil && !now.Before(*emailAt(g.StartsAt, g.EndsAt))
}

// Outlasting picks, among an account's grants, the one with which g's access ends. It may be g. A grant that starts
// after a gap is other access.
func (g Grant) Outlasting(held []Grant, now time.Time) Grant {
	alike := slices.DeleteFunc(slices.Clone(held), func(other Grant) bool { return !g.sameAccess(other) })
	from := now
	if g.Status == Scheduled {
		from = g.ForNotice().Begins()
	}
	if last := LastOf(alike, from, now); last != nil && (g.Status.Over() || Later(last.EndsAt, g.EndsAt)) {
		return *last
	}
	return g
}
