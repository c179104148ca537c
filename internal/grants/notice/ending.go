package notice

import (
	"bytes"
	"cmp"
	"slices"
	"time"
)

// ending returns, soonest first, the grants that are live, have an end, are due and are not covered. Of
// grants alike in access and end it keeps the one that started first. It asks due first,
// so that the usual call, with nothing due, allocates nothing.
func ending(grants []Grant, now time.Time, due func(Grant) bool) []Grant {
	var found []Grant
	for i, g := range grants {
		if g.Live(now) && !g.Permanent() && due(g) && !superseded(grants, i, now) {
			found = append(found, g)
		}
	}
	slices.SortFunc(found, func(a, b Grant) int { return cmp.Or(a.End.Compare(b.End), compareAccess(a, b)) })
	return found
}

// superseded reports whether another grant covers grants[i], or gives the same notice in its place.
func superseded(grants []Grant, i int, now time.Time) bool {
	g := grants[i]
	for j, other := range grants {
		if !other.BegunBy(g.End, now) || !other.sameAccess(g) {
			continue
		}
		if other.CarriesOn(g.Term, now) {
			return true
		}
		if other.End.Equal(g.End) && cmp.Or(other.Start.Compare(g.Start), bytes.Compare(other.ID[:], g.ID[:]), j-i) < 0 {
			return true
		}
	}
	return false
}

// Bell returns the grants that the bell lists, soonest first.
func Bell(grants []Grant, now time.Time) []Grant {
	return ending(grants, now, func(g Grant) bool { return g.End.Sub(now) < 24*time.Hour })
}

// InWindow returns the grants that Kubernetes clients and agents are told about, soonest first.
func InWindow(grants []Grant, now time.Time) []Grant {
	return ending(grants, now, func(g Grant) bool { return !now.Before(windowOpens(g.Start, g.End)) })
}

// windowOpens is when clients and agents are first told that a grant or an agent session will end.
func windowOpens(start, end time.Time) time.Time {
	return end.Add(-min(time.Hour, end.Sub(start)/4))
}

// EmailsDue returns the grants whose e-mail moment has come, soonest end first.
func EmailsDue(grants []Grant, now time.Time) []Grant {
	return ending(grants, now, func(g Grant) bool { return !now.Before(EmailAt(g)) })
}

// EmailAt is the moment of the e-mail about a grant that has an end.
func EmailAt(g Grant) time.Time {
	length := g.End.Sub(g.Start)
	if length > 48*time.Hour {
		return g.End.Add(-24 * time.Hour)
	}
	return g.End.Add(-length / 4)
}
