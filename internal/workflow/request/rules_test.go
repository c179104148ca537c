package request_test

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/outbox/alert"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/receipt"
	"github.com/curfew/curfew/internal/workflow/request"
)

func (s *scene) book(inHours time.Duration, duration string) request.Status {
	return world.Must(s.requests.Ask(s.Ctx, s.ana, s.Now, request.Draft{
		Cluster: "prod", Role: "developer", Namespace: "apps", Duration: duration, Reason: "a window",
		StartsAt: new(s.Now.Add(inHours * time.Hour)),
	})).Status
}

func (s *scene) changeRule() { world.Must(s.rules.Update(s.Ctx, s.Admin, s.Now, s.made.ID, s.terms)) }

func TestBookingGivesNoMoreInARowThanAskingAndGoesWithTheRule(t *testing.T) {
	s := newScene(t)
	s.terms.PerDay = "8h"
	s.changeRule()
	world.Equal(t, "the first booking", s.book(2, "2h"), request.Scheduled)
	world.Equal(t, "straight after it", s.book(4, "2h"), request.Pending)
	world.Equal(t, "after a short gap", s.book(5, "1h"), request.Pending)
	world.Equal(t, "straight before it", s.ask("2h", "now too").Status, request.Pending)
	world.Equal(t, "well after it", s.book(6, "2h"), request.Scheduled)
	s.Pass(3 * time.Hour)
	s.holds("active -1..1, scheduled 3..5")
	s.Do(s.rules.Delete(s.Ctx, s.Admin, s.Now, s.made.ID))
	s.holds("active -1..1")
}

func TestTakingBackWhatARuleGaveLeavesWhatAnAdminGave(t *testing.T) {
	s := newScene(t)
	s.Grant(s.ana, "3h")
	s.book(2, "2h")
	s.holds("active 0..4")
	s.Do(s.rules.Delete(s.Ctx, s.Admin, s.Now, s.made.ID))
	s.holds("active 0..3")
}

func TestWhatWasTakenByALabelGoesWithIt(t *testing.T) {
	s := newScene(t)
	prod := world.Must(grant.LoadFleet(s.Ctx, s.DB, s.Admin.TenantID))[0].ID
	label := func(env, tier string) (lost int) {
		_, shift, err := (&cluster.Service{DB: s.DB}).StoreMarks(s.Ctx, s.Admin, s.Now, prod,
			cluster.Marks{Labels: map[string]string{"env": env, "tier": tier}})
		s.Do(err)
		return len(shift.Lost)
	}
	label("test", "1")
	s.terms.Cluster, s.terms.ClusterSelector = "", "env=test"
	s.changeRule()
	s.ask("2h", "a test")
	world.Equal(t, "lost by another label", label("test", "2"), 0)
	s.holds("active 0..2")
	world.Equal(t, "lost by that label", label("prod", "2"), 1)
	s.holds("")
}

func TestARequestGoesToTheAdminsOnceItsApproversHaveHadTheirTime(t *testing.T) {
	s := newScene(t)
	lead := s.Person("lead", actor.Member)
	s.terms.ApproverGroupID = new(s.Group("leads", lead))
	s.changeRule()
	s.requests.Mail = &mail.Service{DB: s.DB, Keys: s.Keys, Sender: mail.NewResend("key", "curfew@example.com", nil)}
	asked := s.ask("8h", "a long job")
	stands := func(when, want string) {
		t.Helper()
		var replicas sync.WaitGroup
		for range 3 {
			replicas.Go(func() { world.Equal(t, "a replica's error", s.requests.Escalate(s.Ctx, s.Now), nil) })
		}
		replicas.Wait()
		var mails int
		s.Do(s.DB.QueryRow(s.Ctx, "SELECT count(*) FROM emails WHERE account_id = $1", s.Admin.ID).Scan(&mails))
		world.Equal(t, when, fmt.Sprintf("%v, the admin has %d in the bell and %d e-mails",
			world.Must(s.requests.Own(s.Ctx, s.ana, s.Now, asked.ID)).WaitingFor,
			len(world.Must(s.requests.Bell(s.Ctx, s.Admin, s.Now))), mails), want)
	}
	s.Pass(15*time.Minute - time.Second)
	stands("just before", "[lead@acme.example], the admin has 0 in the bell and 0 e-mails")
	s.Pass(time.Second)
	for range 2 {
		stands("from then on", "[lead@acme.example admin@acme.example], the admin has 1 in the bell and 1 e-mails")
	}
	s.Do(s.requests.Withdraw(s.Ctx, s.ana, s.Now, asked.ID))
	asked = s.ask("7h", "again")
	s.Do(s.Groups.Remove(s.Ctx, s.Admin, s.Now, *s.terms.ApproverGroupID, lead.ID))
	stands("with no approver left", "[admin@acme.example], the admin has 1 in the bell and 2 e-mails")
}

func TestAnEmergencyIsShortAndStaysInTheBellUntilAnotherAdminSignsItOff(t *testing.T) {
	s := newScene(t)
	s.terms.Emergency = true
	_, err := s.rules.Update(s.Ctx, s.Admin, s.Now, s.made.ID, s.terms)
	s.Refused(err, fault.Invalid)
	s.terms.AtOnce = ""
	s.changeRule()
	s.ana.Role = actor.Admin

	draft := request.Draft{Duration: "1h", Reason: "an outage", ConfirmEmergency: true}.For(world.Draft("").Access())
	_, err = s.requests.Ask(s.Ctx, s.ana, s.Now, draft)
	world.Equal(t, "asking to be warned", errors.Is(err, request.ErrEmergency), true)
	draft.Emergency = new(false)
	world.Equal(t, "declining it", world.Must(s.requests.Ask(s.Ctx, s.ana, s.Now, draft)).Status, request.Pending)
	world.Equal(t, "booking it", s.book(1, "1h"), request.Pending)
	s.holds("")
	taken := s.ask("1h", "an outage")
	world.Equal(t, "taking it", taken.Emergency, true)
	id := taken.Given.GrantID
	s.Pass(50 * time.Minute)
	more := world.Must(s.requests.Ask(s.Ctx, s.ana, s.Now, request.Draft{GrantID: &id, Duration: "1h", Reason: "more"}))
	world.Equal(t, "more than an hour ahead", more.Status, request.Pending)

	receipts := &receipt.Service{DB: s.DB, Grants: s.Grants, Seals: &seal.Service{
		DB: s.DB, Keys: s.Keys, Now: func() time.Time { return s.Now }, Tally: receipt.Tally,
	}}
	sign := func(by actor.Actor) error {
		_, err := receipts.SignOff(s.Ctx, by, s.Now, id, "fine")
		return err
	}
	ringing := func() int { return len(world.Must(alert.Bell(s.Ctx, s.DB, s.Admin))) }
	bot := s.Admin
	bot.Kind = actor.Bot
	s.Refused(sign(s.ana), fault.Forbidden)
	s.Refused(sign(bot), fault.Forbidden)
	s.Refused(sign(s.Workspace("other")), fault.NotFound)
	s.Do((&alert.Service{DB: s.DB}).MarkSeen(s.Ctx, s.Admin, s.Now))
	world.Equal(t, "in the bell once seen", ringing(), 1)
	s.Do(sign(s.Admin))
	world.Equal(t, "once signed off", ringing(), 0)
	s.Refused(sign(s.Admin), fault.Conflict)

	s.Pass(time.Minute)
	s.Do(audit.Record(s.Ctx, s.DB, s.ana, s.Now, audit.Event{
		Action: audit.KubeRequest, Cluster: "prod", Status: http.StatusOK,
		Details: audit.Details{Verb: "delete", Resource: "pods", Namespace: "apps", Name: "web", Grants: []uuid.UUID{id}},
	}))
	s.Pass(time.Hour)
	world.Equal(t, "changes in the receipt", len(world.Must(receipts.Of(s.Ctx, s.Admin, s.Now, id)).Changes), 1)
	world.Equal(t, "once used after the signature", ringing(), 1)
	s.Do(sign(s.Admin))
	world.Equal(t, "once signed off again", ringing(), 0)
}

func TestACommandIsToldWhatTheRuleWillAddAndGetsJustThat(t *testing.T) {
	s := newScene(t)
	s.Grant(s.ana, "1h")
	draft := request.Draft{Duration: "8h", Reason: "a deploy", Shorten: true, CommandID: new(uuid.New())}
	id := world.Must(s.requests.Ask(s.Ctx, s.ana, s.Now, draft.For(world.Draft("").Access()))).Given.GrantID
	s.holds("active 0..1, active 0..2")
	renewal := world.Must(s.requests.Renewal(s.Ctx, s.ana, s.Now, id))
	world.Equal(t, "the renewal", fmt.Sprint(renewal.Duration, " in ", renewal.From.Sub(s.Now)), "1h in 1h30m0s")
	s.Now, draft.GrantID = *renewal.From, &id
	world.Must(s.requests.Ask(s.Ctx, s.ana, s.Now, draft))
	s.holds("active -1.5..1.5")
	world.Equal(t, "the next", world.Must(s.requests.Renewal(s.Ctx, s.ana, s.Now, id)), request.Renewal{})
}
