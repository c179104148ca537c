package notice

import (
	"bytes"
	"cmp"
	"slices"
	"time"
)

// LapseMemory is how long after a grant stopped the cluster's refusals are explained by it.
const LapseMemory = 24 * time.Hour

// Lapsed returns the grants that explain a refusal in the namespace, latest first: those that ended or
// were revoked lately and that no live grant of the same access has replaced.
func Lapsed(grants []Grant, namespace string, now time.Time) []Grant {
	var candidates, found []Grant
	for _, g := range grants {
		if g.Over(now) && !g.Cancelled() && g.Reaches(namespace) && now.Sub(g.StoppedAt()) < LapseMemory {
			candidates = append(candidates, g)
		}
	}
	slices.SortFunc(candidates, func(a, b Grant) int {
		return cmp.Or(b.StoppedAt().Compare(a.StoppedAt()), compareAccess(a, b), bytes.Compare(a.ID[:], b.ID[:]))
	})
	for _, g := range candidates {
		replaced := slices.ContainsFunc(grants, func(other Grant) bool { return other.Live(now) && other.sameAccess(g) })
		if !replaced && !slices.ContainsFunc(found, g.sameAccess) {
			found = append(found, g)
		}
	}
	return found
}
