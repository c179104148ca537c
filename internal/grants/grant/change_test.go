package grant_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestOnlyAdminsOfItsWorkspaceChangeAGrant(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	ana, auditor := w.Person("ana", actor.Member), w.Person("auditor", actor.Auditor)
	g := w.Grant(ana, "8h")
	for by, kind := range map[actor.Actor]fault.Kind{
		ana: fault.Forbidden, auditor: fault.Forbidden, w.Workspace("other"): fault.NotFound,
	} {
		_, err := w.Grants.Move(w.Ctx, by, w.Now, g.ID, grant.End{Permanent: true})
		w.Refused(err, kind)
		w.Refused(w.Grants.Revoke(w.Ctx, by, w.Now, g.ID), kind)
	}
	w.Refused(w.Grants.GiveBack(w.Ctx, auditor, w.Now, g.ID), fault.NotFound)
	w.Do(w.Grants.GiveBack(w.Ctx, ana, w.Now, g.ID))
	w.Refused(w.Grants.Revoke(w.Ctx, w.Admin, w.Now, g.ID), fault.Conflict)
}

func TestActionsJoinTheirCallersTransaction(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	rules, roles := &rule.Service{DB: w.DB}, &role.Service{DB: w.DB}
	apply := func(last error) error {
		return w.DB.InOneTx(w.Ctx, func(ctx context.Context) error {
			team := world.Must(w.Groups.Create(ctx, w.Admin, w.Now, "payments"))
			_, err := w.Groups.Create(ctx, w.Admin, w.Now, "payments")
			w.Refused(err, fault.Conflict) // which undoes that action alone
			w.Do(w.Groups.Add(ctx, w.Admin, w.Now, team.ID, w.Admin.ID))
			world.Must(roles.Create(ctx, w.Admin, w.Now, role.Draft{Name: "reader", ClusterRole: "view"}))
			world.Must(rules.Create(ctx, w.Admin, w.Now, rule.Draft{
				GroupID: team.ID, Cluster: "prod", Role: "reader", Namespace: "apps", AtOnce: "1h", PerDay: "2h",
			}))
			draft := world.Draft("8h")
			draft.GroupID, draft.Role = &team.ID, "reader"
			world.Must(w.Grants.Create(ctx, w.Admin, w.Now, draft))

			inside := world.Must(w.Grants.List(ctx, w.Admin, w.Now, grant.Filter{}, paging.Request{}))
			world.Equal(t, "grants inside", len(inside.Items), 1)
			world.Equal(t, "grants outside", len(w.Held(w.Admin)), 0)
			return last
		})
	}
	if mistake := errors.New("a mistake on the last line"); !errors.Is(apply(mistake), mistake) {
		t.Fatal("the mistake was lost")
	}
	world.Equal(t, "events after a failure", len(w.Events("")), 0)
	w.Do(apply(nil))
	world.Equal(t, "events", len(w.Events("")), 5)
	world.Equal(t, "grants", len(w.Held(w.Admin)), 1)
}

func TestADatabaseErrorSaysWhatWasBeingDone(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	g := w.Grant(w.Admin, "1h")
	world.Must(w.DB.Exec(w.Ctx, "ALTER TABLE grant_changes RENAME TO elsewhere"))
	err := w.Grants.Revoke(w.Ctx, w.Admin, w.Now, g.ID)
	if text := fmt.Sprint(err); !strings.Contains(text, "grant.Revoke: ") ||
		!strings.Contains(text, "query InsertChange: ") {
		t.Errorf("the error is %q", text)
	}
}

func TestAPageMakesNoTwinAndAnOldOneOnlyAddsTime(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	provide := func(duration string) grant.Grant {
		draft := world.Draft(duration)
		draft.AccountID = &w.Admin.ID
		g, _, err := w.Grants.CreateOrExtend(w.Ctx, w.Admin, w.Now, draft)
		w.Do(err)
		return g
	}
	first := provide("1h")
	world.Equal(t, "a longer one", provide("8h").ID, first.ID)
	world.Equal(t, "after a shorter one", provide("2h").EndsAt.Sub(w.Now), 8*time.Hour)
	world.Equal(t, "an hour more", world.Must(w.Grants.Extend(w.Ctx, w.Admin, w.Now, first.ID, "1h")).EndsAt.Sub(w.Now),
		9*time.Hour)
}

func TestARevokeNamesTheGrantsThatStillCoverIt(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	ana := w.Person("ana", actor.Member)
	revoked := w.Grant(ana, "1h")
	w.Grant(w.Admin, "1h")
	want := []uuid.UUID{w.GrantGroup(w.Group("team", ana), "9h").ID}
	for _, other := range []struct {
		role, scope string
		covers      bool
	}{{"admin", "*", true}, {"viewer", "apps", false}, {"admin", "other", false}} {
		draft := world.Draft("2h")
		draft.AccountID, draft.Role, draft.Namespace = &ana.ID, other.role, other.scope
		if g := world.Must(w.Grants.Create(w.Ctx, w.Admin, w.Now, draft)); other.covers {
			want = append(want, g.ID)
		}
	}
	w.Do(w.Grants.Revoke(w.Ctx, w.Admin, w.Now, revoked.ID))
	covering := world.Must(w.Grants.Covering(w.Ctx, w.Now, w.Admin.TenantID, revoked.ID))
	got := paging.Map(covering, func(g grant.Grant) uuid.UUID {
		return g.ID
	})
	world.Equal(t, "covering", fmt.Sprint(got), fmt.Sprint(want))
}
