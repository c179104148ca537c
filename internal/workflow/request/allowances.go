package request

import (
	"cmp"
	"slices"
	"time"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/platform/paging"
)

// wantsEmergency holds when the person has chosen an emergency rule, and not only left one open.
func (d Draft) wantsEmergency() bool {
	return d.Emergency != nil && *d.Emergency && !d.ConfirmEmergency
}

func (d Draft) leavesBehind() bool { return d.Cleanup != nil && !*d.Cleanup }

// eligible gives the rules that may answer the draft, in the order in which they are tried: ordinary ones first, and
// those for the very role before those for a greater one. Nobody sets off an emergency for a lesser role unawares.
func (d Draft) eligible(offers []rule.Allowance, target grant.Target) (ordered []rule.Allowance) {
	offers = slices.DeleteFunc(offers, func(o rule.Allowance) bool {
		chosenEmergency := o.Emergency && d.wantsEmergency()
		return d.leavesBehind() && o.Cleanup && !chosenEmergency
	})
	for _, emergency := range []bool{false, true} {
		for _, sameRole := range []bool{true, false} {
			if emergency && !*cmp.Or(d.Emergency, new(sameRole || d.ConfirmEmergency)) {
				continue
			}
			for _, offer := range offers {
				if offer.Emergency == emergency && (offer.Target().ClusterRole == target.ClusterRole) == sameRole {
					ordered = append(ordered, offer)
				}
			}
		}
	}
	return ordered
}

// shortened is the most of a length that a rule gives at once, or all of it if none gives any. An emergency rule counts
// only if no other does.
func shortened(
	length time.Duration, offers []rule.Allowance, longest func(rule.Allowance) time.Duration,
) time.Duration {
	var most time.Duration
	for _, o := range offers {
		if o.Emergency && most >= grant.MinLength {
			break
		}
		most = max(most, longest(o))
	}
	if most < grant.MinLength {
		return length
	}
	return min(length, most)
}

// capped is the most of a length that any rule gives at once, if an emergency rule gives some. Asking for too much in
// an emergency must not turn into waiting.
func capped(length time.Duration, offers []rule.Allowance, longest func(rule.Allowance) time.Duration) time.Duration {
	if !slices.ContainsFunc(offers, func(o rule.Allowance) bool { return o.Emergency && longest(o) >= grant.MinLength }) {
		return length
	}
	return min(length, slices.Max(paging.Map(offers, longest)))
}
