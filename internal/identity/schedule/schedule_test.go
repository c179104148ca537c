package schedule_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/schedule"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/netguard"
	"github.com/curfew/curfew/internal/test/testkit/oncallmock"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

type scene struct {
	*world.World
	rota      *oncallmock.Server
	schedules *schedule.Service
	team      uuid.UUID
	ana, bo   actor.Actor
}

func newScene(t *testing.T) *scene {
	t.Parallel()
	s := &scene{World: world.New(t), rota: oncallmock.Start()}
	t.Cleanup(s.rota.Close)
	s.schedules = &schedule.Service{
		DB: s.DB, Keys: s.Keys, Network: netguard.Policy{Allowed: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}},
		Client: s.rota.Client(), PagerDutyURL: s.rota.URL + "/", PagerDutyClient: s.rota.Client(),
	}
	s.ana, s.bo, s.team = s.Person("ana", actor.Member), s.Person("bo", actor.Member), s.Group("on-call")
	s.GrantGroup(s.team, "20d")
	return s
}

func (s *scene) shift(email string, fromHour, toHour time.Duration) oncallmock.Shift {
	return oncallmock.Shift{Email: email, Start: s.Now.Add(fromHour * time.Hour), End: s.Now.Add(toHour * time.Hour)}
}

func (s *scene) follow() *schedule.Schedule {
	draft := schedule.Draft{ICalURL: s.rota.URL + oncallmock.FeedPath}
	return world.Must(s.schedules.Set(s.Ctx, s.Admin, s.Now, s.team, draft))
}

func (s *scene) after(d time.Duration) {
	s.Pass(d)
	s.Do(errors.Join(s.Groups.Sweep(s.Ctx, s.Now), s.schedules.Advance(s.Ctx, s.Now), s.schedules.SyncDue(s.Ctx, s.Now)))
}

// left is how long an account's access still runs.
func (s *scene) left(of actor.Actor) time.Duration {
	for _, g := range s.Held(of) {
		if g.Status == grant.Active {
			return g.EndsAt.Sub(s.Now)
		}
	}
	return 0
}

func TestShiftsBecomeTermsOneAfterAnotherEvenWhileTheCalendarIsDown(t *testing.T) {
	s := newScene(t)
	s.rota.Set(s.shift("ANA@acme.example", -1, 1), s.shift(s.ana.Handle, 1, 2), s.shift(s.bo.Handle, 2, 4),
		s.shift(s.ana.Handle, 4, 6), s.shift("gone@acme.example", 6, 7), s.shift("bo", 0, 1))
	followed := s.follow()
	world.Equal(t, "unmatched", strings.Join(followed.Unmatched, " "), "bo gone@acme.example")
	world.Equal(t, "terms", len(followed.Shifts), 3)
	world.Equal(t, "ana's", s.left(s.ana), 2*time.Hour+15*time.Minute)
	world.Equal(t, "bo's", s.left(s.bo), 0)
	s.Refused(s.Groups.Remove(s.Ctx, s.Admin, s.Now, s.team, s.ana.ID), fault.Conflict)
	s.after(time.Minute)
	world.Equal(t, "events from reading the same again", len(s.Events(audit.GroupJoin))+len(s.Events(audit.GroupTerm)), 2)

	s.rota.Answer(http.StatusOK, "<html>Sign in</html>")
	s.after(time.Minute)
	s.after(58 * time.Minute)
	world.Equal(t, "alerts within the hour", len(s.Events(audit.ScheduleFail)), 0)
	s.rota.Answer(http.StatusBadGateway, "")
	s.after(2 * time.Hour)
	world.Equal(t, "ana's between her shifts", s.left(s.ana), 0)
	world.Equal(t, "bo's", s.left(s.bo), time.Hour+15*time.Minute)
	s.after(2 * time.Hour)
	world.Equal(t, "ana's second", s.left(s.ana), time.Hour+15*time.Minute)
	world.Equal(t, "alerts", len(s.Events(audit.ScheduleFail)), 1)

	s.rota.Set(s.shift(s.bo.Handle, 0, 1))
	s.after(time.Minute)
	world.Equal(t, "ana's after a swap", s.left(s.ana), 0)
	world.Equal(t, "the error", world.Must(s.schedules.Get(s.Ctx, s.Admin, s.Now, s.team)).Error, "")
}

func TestAScheduleRemovesOnlyItsOwnMembers(t *testing.T) {
	s := newScene(t)
	s.rota.Set(s.shift(s.ana.Handle, -1, 1), s.shift(s.bo.Handle, -1, 1))
	s.follow()
	s.Do(s.Groups.Add(s.Ctx, s.Admin, s.Now, s.team, s.bo.ID))
	s.after(time.Minute)
	s.Do(s.Groups.Remove(s.Ctx, s.Admin, s.Now, s.team, s.bo.ID))
	s.after(0)
	world.Equal(t, "his shift is back", s.left(s.bo), 74*time.Minute)
	s.Do(s.Groups.Add(s.Ctx, s.Admin, s.Now, s.team, s.bo.ID))
	s.Do(s.schedules.Delete(s.Ctx, s.Admin, s.Now, s.team))
	world.Equal(t, "ana's", s.left(s.ana), 0)
	world.Equal(t, "bo's", s.left(s.bo), 20*input.Day-time.Minute)
}

func TestPagerDutyIsReadToItsLastPageWithoutEndlessEntries(t *testing.T) {
	s := newScene(t)
	shifts := []oncallmock.Shift{{Email: s.bo.Handle}}
	for hour := range time.Duration(150) {
		shifts = append(shifts, s.shift(s.ana.Handle, hour, hour+1))
	}
	s.rota.Set(shifts...)
	draft := schedule.Draft{
		PagerDuty: &schedule.PagerDuty{Token: oncallmock.Token, ScheduleIDs: []string{oncallmock.ScheduleID}}, Margin: "0",
	}
	world.Must(s.schedules.Set(s.Ctx, s.Admin, s.Now, s.team, draft))
	draft.PagerDuty.Token = "revoked"
	refused := world.Must(s.schedules.Set(s.Ctx, s.Admin, s.Now, s.team, draft))
	world.Equal(t, "the error names the status", strings.Contains(refused.Error, "401"), true)
	world.Equal(t, "ana's", s.left(s.ana), 150*time.Hour)
	world.Equal(t, "bo's", s.left(s.bo), 0)
}

func TestAPagerDutyIDIsReadInAnyLetterCase(t *testing.T) {
	s := newScene(t)
	s.rota.Set(s.shift(s.ana.Handle, 0, 1))
	typed := []string{" " + strings.ToLower(oncallmock.ScheduleID)}
	world.Must(s.schedules.Set(s.Ctx, s.Admin, s.Now, s.team, schedule.Draft{
		PagerDuty: &schedule.PagerDuty{Token: oncallmock.Token, ScheduleIDs: typed}, Margin: "0",
	}))
	world.Equal(t, "ana's", s.left(s.ana), time.Hour)
}

func TestAPagerDutyScheduleThatListsNobodyIsNamed(t *testing.T) {
	s := newScene(t)
	s.rota.Set(s.shift(s.ana.Handle, 0, 1))
	set := world.Must(s.schedules.Set(s.Ctx, s.Admin, s.Now, s.team, schedule.Draft{
		PagerDuty: &schedule.PagerDuty{Token: oncallmock.Token, ScheduleIDs: []string{oncallmock.ScheduleID, "PTYPO01"}},
		Margin:    "0",
	}))
	world.Equal(t, "without shifts", fmt.Sprint(set.EmptyScheduleIDs), "[PTYPO01]")
	world.Equal(t, "unmatched", len(set.Unmatched), 0)
	world.Equal(t, "ana's", s.left(s.ana), time.Hour)
}

func TestAFailureSaysWhyAndNeverTheAddress(t *testing.T) {
	s := newScene(t)
	s.rota.Answer(http.StatusOK, strings.Repeat("x", schedule.MaxBytes+1))
	world.Equal(t, "too large", s.follow().Problem.Message, "oncall.problem.too_large")
	s.rota.Close()
	failed := s.follow()
	world.Equal(t, "down", failed.Problem.Message, "oncall.problem.unreachable")
	world.Equal(t, "the address shows", strings.Contains(fmt.Sprint(*failed, s.Events("")), "s3cr3t"), false)
}

func TestAGroupsOwnerDoesNotReadItsSchedule(t *testing.T) {
	s := newScene(t)
	s.follow()
	s.Do(s.Groups.SetOwners(s.Ctx, s.Admin, s.Now, s.team, []uuid.UUID{s.ana.ID}))
	_, err := s.schedules.Get(s.Ctx, s.ana, s.Now, s.team)
	s.Refused(err, fault.Forbidden)
}

func TestEveryNameThatMatchesNobodyIsListed(t *testing.T) {
	s := newScene(t)
	var shifts []oncallmock.Shift
	for i := range 150 {
		shifts = append(shifts, s.shift(fmt.Sprintf("gone%d@acme.example", i), 0, 1))
	}
	s.rota.Set(shifts...)
	world.Equal(t, "unmatched", len(s.follow().Unmatched), 150)
}
