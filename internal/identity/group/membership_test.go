package group_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestJoiningAGroupIsAGrantAndLeavingItARevoke(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	ana, onCall := w.Person("ana", actor.Member), w.Group("On-call")
	g := w.GrantGroup(onCall, "8h")
	for range 2 {
		world.Equal(t, "her grants outside it", len(w.Held(ana)), 0)
		w.Do(w.Groups.Add(w.Ctx, w.Admin, w.Now, onCall, ana.ID))
		w.Do(w.Groups.Add(w.Ctx, w.Admin, w.Now, onCall, ana.ID))
		if held := w.Held(ana); len(held) != 1 || held[0].ID != g.ID {
			t.Fatalf("she holds %+v", held)
		}
		w.Pass(time.Minute)
		w.Do(w.Groups.Remove(w.Ctx, w.Admin, w.Now, onCall, ana.ID))
	}
	world.Equal(t, "joins in the audit", len(w.Events(audit.GroupJoin)), 2)
}

func TestAMemberHoldsAGroupsGrantOnlyWithinTheirTerm(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	ana, team := w.Person("ana", actor.Member), w.Group("team")
	w.GrantGroup(team, "8h")
	term := group.Term{StartsAt: new(w.Now.Add(time.Hour)), EndsAt: new(w.Now.Add(2 * time.Hour))}
	w.Do(w.Groups.AddFor(w.Ctx, w.Admin, w.Now, team, ana.ID, term))
	for hour, want := range []bool{false, true, false} {
		active := slices.ContainsFunc(w.Held(ana), func(g grant.Grant) bool { return g.Status == grant.Active })
		world.Equal(t, fmt.Sprint("at hour ", hour), active, want)
		w.Pass(time.Hour)
	}
}

func TestDeletingAGroupRevokesItsGrantsUnderItsNameAndFreesThat(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	onCall := w.Group("On-call")
	made := w.GrantGroup(onCall, "8h")
	_, err := w.Groups.Create(w.Ctx, w.Admin, w.Now, " on-CALL")
	w.Refused(err, fault.Conflict)

	w.Do(w.Groups.Delete(w.Ctx, w.Admin, w.Now, onCall))
	g, _, err := w.Grants.Get(w.Ctx, w.Admin, w.Now, made.ID)
	w.Do(err)
	world.Equal(t, "its grant", g.Status, grant.Revoked)
	world.Equal(t, "the grant's holder", g.Group, "On-call")
	w.Group("on-call")
}

func TestOnlyAnAdminOfItsWorkspaceChangesAGroupsMembers(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	owner, team, neighbour := w.Person("lead", actor.Member), w.Group("team"), w.Workspace("other")
	w.Do(w.Groups.SetOwners(w.Ctx, w.Admin, w.Now, team, []uuid.UUID{owner.ID}))
	w.Refused(w.Groups.Add(w.Ctx, owner, w.Now, team, owner.ID), fault.Forbidden)
	w.Refused(w.Groups.Add(w.Ctx, neighbour, w.Now, team, neighbour.ID), fault.NotFound)
	w.Refused(w.Groups.Add(w.Ctx, w.Admin, w.Now, team, neighbour.ID), fault.NotFound)
}

func TestABotIsAnInvalidOwnerAndANeighbourAnUnknownOne(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	team, neighbour := w.Group("team"), w.Workspace("other")
	bot := world.Must(w.Accounts.CreateBot(w.Ctx, w.Admin, w.Now, account.BotDraft{Kind: "bot", Name: "deploy"}))
	w.Refused(w.Groups.SetOwners(w.Ctx, w.Admin, w.Now, team, []uuid.UUID{bot.ID}), fault.Invalid)
	w.Refused(w.Groups.SetOwners(w.Ctx, w.Admin, w.Now, team, []uuid.UUID{neighbour.ID}), fault.NotFound)
}
