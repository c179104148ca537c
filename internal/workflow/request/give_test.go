package request_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/request"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// scene is ana, in a group whose rule gives 2 h at a time and 3 h a day.
type scene struct {
	*world.World
	requests *request.Service
	rules    *rule.Service
	ana      actor.Actor
	terms    rule.Draft
	made     rule.Rule
}

func newScene(t *testing.T) *scene {
	t.Parallel()
	w := world.New(t)
	s := &scene{
		World: w, ana: w.Person("ana", actor.Member), rules: &rule.Service{DB: w.DB},
		requests: &request.Service{DB: w.DB, Grants: w.Grants, Mail: &mail.Service{}},
	}
	s.terms = rule.Draft{
		GroupID: w.Group("team", s.ana), Cluster: "prod", Role: "developer", Namespace: "apps", AtOnce: "2h", PerDay: "3h",
	}
	s.made = world.Must(s.rules.Create(w.Ctx, w.Admin, w.Now, s.terms))
	return s
}

func (s *scene) ask(duration, reason string) request.Request {
	return world.Must(s.requests.Ask(s.Ctx, s.ana, s.Now, request.Draft{
		Cluster: "prod", Role: "developer", Namespace: "apps", Duration: duration, Reason: reason,
	}))
}

func (s *scene) anHourMore(g grant.Grant) {
	asked := world.Must(s.requests.Ask(s.Ctx, s.ana, s.Now, request.Draft{
		GrantID: &g.ID, Duration: "1h", Reason: "late",
	}))
	world.Must(s.requests.Approve(s.Ctx, s.Admin, s.Now, asked.ID, request.Decision{}))
}

// holds checks ana's grants that are not over, each as its status and the hours from now to its start and its end.
func (s *scene) holds(want string) {
	s.T.Helper()
	got := paging.Map(s.Held(s.ana), func(g grant.Grant) string {
		return fmt.Sprint(g.Status, " ", g.StartsAt.Sub(s.Now).Hours(), "..", g.EndsAt.Sub(s.Now).Hours())
	})
	world.Equal(s.T, "her grants", strings.Join(got, ", "), want)
}

func TestTakingTwiceOrApprovingAfterATakeLeavesOneGrant(t *testing.T) {
	s := newScene(t)
	waiting := s.ask("8h", "a long job")
	var takes sync.WaitGroup
	for i := range 4 {
		takes.Go(func() { s.ask("1h", fmt.Sprint("tab ", i)) })
	}
	takes.Wait()
	s.holds("active 0..1")
	s.ask("2h", "longer")
	s.ask("30m", "shorter")
	s.holds("active 0..2")
	given := world.Must(s.requests.Approve(s.Ctx, s.Admin, s.Now, waiting.ID, request.Decision{})).Given
	s.holds("active 0..8")
	s.Do(s.Grants.GiveBack(s.Ctx, s.ana, s.Now, given.GrantID))
	s.holds("")
	lost := world.Must(s.Grants.HeldSince(s.Ctx, s.ana, s.Now, s.ana.ID, s.Now.Add(-time.Hour)))
	world.Equal(t, "given back", lost[0].GivenBack, true)
}

func TestMoreTimeOnAGroupsGrantCoversOnlyThatTimeAndGoesWithIt(t *testing.T) {
	s := newScene(t)
	shared := s.GrantGroup(s.terms.GroupID, "20h")
	s.anHourMore(shared)
	s.holds("active 0..20, scheduled 20..21")
	s.anHourMore(shared)
	s.holds("active 0..20, scheduled 20..22")
	world.Equal(t, "grants in the bell", len(grant.ApplyNoticeRule(s.Held(s.ana), s.Now, notice.Bell)), 0)
	s.Do(s.Grants.Revoke(s.Ctx, s.Admin, s.Now, shared.ID))
	s.holds("")

	s.anHourMore(s.GrantGroup(s.terms.GroupID, "20h"))
	s.Pass(20 * time.Hour)
	s.holds("active 0..1")
}

func TestTheDaysTimeSurvivesEditingOrReplacingTheRule(t *testing.T) {
	s := newScene(t)
	s.ask("2h", "first")
	s.Pass(3 * time.Hour)
	available := func() string { return world.Must(s.rules.Allowances(s.Ctx, s.ana, s.Now))[0].Available.String() }
	world.Equal(t, "at first", available(), "1h")
	s.terms.PerDay = "3h30m"
	world.Must(s.rules.Update(s.Ctx, s.Admin, s.Now, s.made.ID, s.terms))
	world.Equal(t, "after an edit", available(), "1h30m")
	s.Do(s.rules.Delete(s.Ctx, s.Admin, s.Now, s.made.ID))
	s.terms.Namespace = "*"
	world.Must(s.rules.Create(s.Ctx, s.Admin, s.Now, s.terms))
	world.Equal(t, "under a new rule", available(), "1h30m")
}

func TestAskingAgainOnOtherTermsSaysThatNothingNewWasSent(t *testing.T) {
	s := newScene(t)
	first := s.ask("8h", "a long job")
	world.Equal(t, "a double click", s.ask("8h", "a long job").Unchanged, false)
	second := s.ask("6h", "a shorter job")
	world.Equal(t, "other terms", second.Unchanged && second.ID == first.ID, true)
	world.Equal(t, "in her bell", len(world.Must(s.requests.Bell(s.Ctx, s.ana, s.Now))), 1)
}

func TestAnEndedGrantOfAGroupThatWasLeftIsAskedForAnew(t *testing.T) {
	s := newScene(t)
	s.GrantGroup(s.terms.GroupID, "1h")
	s.Pass(2 * time.Hour)
	ended := world.Must(s.Grants.HeldSince(s.Ctx, s.ana, s.Now, s.ana.ID, time.Time{}))[0]
	world.Equal(t, "as a member", world.Must(s.requests.MayAskMore(s.Ctx, s.ana, ended)), true)
	s.Do(s.Groups.Remove(s.Ctx, s.Admin, s.Now, s.terms.GroupID, s.ana.ID))
	world.Equal(t, "after leaving", world.Must(s.requests.MayAskMore(s.Ctx, s.ana, ended)), false)
}
