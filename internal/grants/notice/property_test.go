package notice

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/curfew/curfew/internal/grants/term"
)

// Few names and coarse times make covering and ties common.
var anyGrants = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Grant {
	g := Grant{
		Cluster: rapid.SampledFrom([]string{"prod", "staging"}).Draw(t, "cluster"),
		Role:    rapid.SampledFrom([]string{"viewer", "admin"}).Draw(t, "role"),
		Scope:   rapid.SampledFrom([]string{"*", "apps"}).Draw(t, "scope"),
		Term:    term.Term{Start: now.Add(-time.Duration(rapid.IntRange(1, 5).Draw(t, "age")) * time.Hour)},
	}
	g.ID[0] = rapid.Byte().Draw(t, "id")
	if quarters := rapid.IntRange(-2, 7).Draw(t, "left"); quarters < 7 {
		g.End = now.Add(time.Duration(quarters) * 15 * time.Minute)
	}
	if rapid.IntRange(0, 5).Draw(t, "revoked") == 5 {
		g.RevokedAt = now
	}
	return g
}), 0, 14)

func TestANoticeNamesTheMomentThatAnAccessIsLost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		grants := anyGrants.Draw(t, "grants")
		notices := ending(grants, now, always)
		held := func(access Grant, at time.Time) bool {
			return slices.ContainsFunc(grants, func(g Grant) bool { return g.sameAccess(access) && g.Live(at) })
		}
		for _, g := range grants {
			about := slices.DeleteFunc(slices.Clone(notices), func(n Grant) bool { return !n.sameAccess(g) })
			if willBeLost := held(g, now) && !held(g, now.Add(day)); !willBeLost {
				if len(about) > 0 {
					t.Fatalf("a notice for access that is not about to be lost: %v", about)
				}
			} else if len(about) != 1 || !held(g, about[0].End.Add(-1)) || held(g, about[0].End) {
				t.Fatalf("notices for %v: %v", g, about)
			} else if g.Live(now) && g.End.Equal(about[0].End) && g.Start.Before(about[0].Start) {
				t.Fatalf("%v started before %v", g, about[0])
			}
		}
	})
}

func TestNoticesComeSoonestFirstWhateverTheOrderOfGrants(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		grants := anyGrants.Draw(t, "grants")
		shuffled := rapid.Permutation(grants).Draw(t, "shuffled")
		for _, rule := range []func([]Grant, time.Time) []Grant{every, Bell, InWindow, EmailsDue} {
			got := rule(grants, now)
			if !slices.IsSortedFunc(got, func(a, b Grant) int { return a.End.Compare(b.End) }) ||
				!reflect.DeepEqual(got, rule(shuffled, now)) {
				t.Fatalf("%v, then %v", got, rule(shuffled, now))
			}
		}
		lines := voice.ForbiddenWarnings(grants, "apps", "link", now)
		if len(lines) > MaxLines || !slices.Equal(lines, voice.ForbiddenWarnings(shuffled, "apps", "link", now)) {
			t.Fatalf("lines: %q", lines)
		}
	})
}

func every(grants []Grant, now time.Time) []Grant { return ending(grants, now, always) }
