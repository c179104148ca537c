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
func (d Draft) eligible(allowances []rule.Allowance, target grant.Target) (ordered []rule.Allowance) {
	allowances = slices.DeleteFunc(allowances, func(a rule.Allowance) bool {
		chosenEmergency := a.Emergency && d.wantsEmergency()
		return d.leavesBehind() && a.Cleanup && !chosenEmergency
	})
	for _, emergency := range []bool{false, true} {
		for _, sameRole := range []bool{true, false} {
			if emergency && !*cmp.Or(d.Emergency, new(sameRole || d.ConfirmEmergency)) {
				continue
			}
			for _, allowance := range allowances {
				if allowance.Emergency == emergency && (allowance.Target().ClusterRole == target.ClusterRole) == sameRole {
					ordered = append(ordered, allowance)
				}
			}
		}
	}
	return ordered
}

// shortened is the most of a length that a rule gives at once, or all of it if none gives any. An emergency rule counts
// only if no other does.
func shortened(
	length time.Duration, allowances []rule.Allowance, longest func(rule.Allowance) time.Duration,
) time.Duration {
	var most time.Duration
	for _, a := range allowances {
		if a.Emergency && most >= grant.MinLength {
			break
		}
		most = max(most, longest(a))
	}
	if most < grant.MinLength {
		return length
	}
	return min(length, most)
}

// capped is the most of a length that any rule gives at once, if an emergency rule gives some. Asking for too much in
// an emergency must not turn into waiting.
func capped(
	length time.Duration, allowances []rule.Allowance, longest func(rule.Allowance) time.Duration,
) time.Duration {
	givesInEmergency := func(a rule.Allowance) bool { return a.Emergency && longest(a) >= grant.MinLength }
	if !slices.ContainsFunc(allowances, givesInEmergency) {
		return length
	}
	return min(length, slices.Max(paging.Map(allowances, longest)))
}
