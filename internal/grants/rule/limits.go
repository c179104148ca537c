package rule

import (
	"slices"
	"sort"
	"time"

	"github.com/curfew/curfew/internal/platform/input"
)

// LongestEmergency is the most that an emergency rule gives at a time.
const LongestEmergency = time.Hour

// Period is a stretch of access.
type Period struct{ From, Until time.Time }

// Limits are how much a rule gives one account without asking anyone.
type Limits struct{ AtOnce, PerDay time.Duration }

// Allow reports whether next is short enough, and leaves no 24 hours with more than PerDay of access in them.
func (l Limits) Allow(taken []Period, next Period) bool {
	if next.Until.Sub(next.From) > l.AtOnce {
		return false
	}
	held := union(append(slices.Clone(taken), next))
	// The fullest 24 hours end where some period does.
	return !slices.ContainsFunc(held, func(p Period) bool { return dayBefore(p.Until, held) > l.PerDay })
}

// Longest is the most that Allow lets start at from: AtOnce, or else whole minutes.
func (l Limits) Longest(taken []Period, from time.Time) time.Duration {
	return l.longest(from, func(next Period) bool { return l.Allow(taken, next) })
}

// longestBeside is the most that can start at from and, with the periods ahead that lie less than AtOnce away from it,
// still come to no more than AtOnce. So booking one period after another gives no more than asking once.
func (l Limits) longestBeside(ahead []Period, from time.Time) time.Duration {
	return l.longest(from, func(next Period) bool {
		near := slices.DeleteFunc(append(slices.Clone(ahead), next), func(p Period) bool {
			return next.From.Sub(p.Until) >= l.AtOnce || p.From.Sub(next.Until) >= l.AtOnce
		})
		var sum time.Duration
		for _, p := range union(near) {
			sum += p.Until.Sub(p.From)
		}
		return sum <= l.AtOnce
	})
}

func (l Limits) longest(from time.Time, allowed func(Period) bool) time.Duration {
	refused := func(d time.Duration) bool { return !allowed(Period{from, from.Add(d)}) }
	if !refused(l.AtOnce) {
		return l.AtOnce
	}
	minutes := sort.Search(int(l.AtOnce/time.Minute), func(m int) bool {
		return refused(time.Duration(m+1) * time.Minute)
	})
	return time.Duration(minutes) * time.Minute
}

func union(periods []Period) (merged []Period) {
	slices.SortFunc(periods, func(a, b Period) int { return a.From.Compare(b.From) })
	for _, p := range periods {
		switch last := len(merged) - 1; {
		case !p.Until.After(p.From):
		case last < 0 || p.From.After(merged[last].Until):
			merged = append(merged, p)
		case p.Until.After(merged[last].Until):
			merged[last].Until = p.Until
		}
	}
	return merged
}

// dayBefore sums what falls in the 24 hours up to end.
func dayBefore(end time.Time, disjoint []Period) (sum time.Duration) {
	for _, p := range disjoint {
		sum += max(0, min(end.Sub(p.From), input.Day)-max(end.Sub(p.Until), 0))
	}
	return sum
}
