package grant_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/curfew/curfew/internal/grants/term"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestSQLAndGoAgreeOnWhatIsLive(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	// A few microseconds apart, so that moments often coincide.
	moment := rapid.Map(rapid.IntRange(-3, 3), func(n int) time.Time {
		return w.Now.Add(time.Duration(n) * time.Microsecond)
	})
	rapid.Check(t, func(t *rapid.T) {
		start, now := moment.Draw(t, "start"), moment.Draw(t, "now")
		end, revokedAt := rapid.Ptr(moment, true).Draw(t, "end"), rapid.Ptr(moment, true).Draw(t, "revoked")
		waitsUntil := rapid.SampledFrom([]*time.Time{nil, &start}).Draw(t, "waits")
		var live, over bool
		w.Do(w.DB.QueryRow(w.Ctx, "SELECT is_live($1, $2, $3, $4), is_over($2, $3, $4)", waitsUntil, end, revokedAt, now).
			Scan(&live, &over))
		status := grant.StatusOf(term.Of(start, waitsUntil, end, revokedAt), now)
		if live != (status == grant.Active) || over != status.Over() {
			t.Fatalf("%s in Go; in SQL, live: %t, over: %t", status, live, over)
		}
	})
}

// Each step changes the world and a plain model of it. The account must then hold exactly what the model says.
func TestAnAccountHoldsWhatItsHistoryGivesIt(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	steps := rapid.SliceOfN(rapid.SampledFrom([]string{"direct", "group", "join", "leave", "revoke", "wait"}), 8, 16)
	for seed := range 12 {
		ana := w.Person(fmt.Sprint("ana", seed), actor.Member)
		team, member := w.Group(fmt.Sprint("team", seed)), false
		var made []grant.Grant // not revoked, oldest first
		for _, step := range steps.Example(seed) {
			w.Pass(time.Second)
			made = slices.DeleteFunc(made, func(g grant.Grant) bool { return !g.EndsAt.After(w.Now) })
			switch {
			case step == "direct":
				made = append(made, w.Grant(ana, "1h"))
			case step == "group":
				made = append(made, w.GrantGroup(team, "2h"))
			case step == "join":
				w.Do(w.Groups.Add(w.Ctx, w.Admin, w.Now, team, ana.ID))
				member = true
			case step == "leave" && member:
				w.Do(w.Groups.Remove(w.Ctx, w.Admin, w.Now, team, ana.ID))
				member = false
			case step == "revoke" && len(made) > 0:
				w.Do(w.Grants.Revoke(w.Ctx, w.Admin, w.Now, made[0].ID))
				made = made[1:]
			case step == "wait":
				w.Pass(time.Hour - time.Second)
			}
			held := w.Held(ana)
			for _, g := range made {
				holds := slices.ContainsFunc(held, func(h grant.Grant) bool { return h.ID == g.ID })
				world.Equal(t, "held after "+step, holds, g.EndsAt.After(w.Now) && (g.GroupID == nil || member))
				held = slices.DeleteFunc(held, func(h grant.Grant) bool { return h.ID == g.ID })
			}
			world.Equal(t, "revoked or ended grants held after "+step, len(held), 0)
		}
	}
}
