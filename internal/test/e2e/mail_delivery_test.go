package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/resendmock"
)

func (s mailScene) callsFor(person *harness.Client) []resendmock.Call {
	return slices.DeleteFunc(s.resend.Calls(), func(c resendmock.Call) bool { return c.To[0] != person.Account.Email })
}

func TestEachOfResendsAnswersIsTreatedAsItShouldBe(t *testing.T) {
	s := newMailScene(t)
	type then int
	const (
		retryAfresh then = iota // plainly refused, so it is worded again under a new key
		retrySame               // perhaps sent, so the same bytes go under the same key
		stop
		waitForFree
	)
	refusal := func(status int, name, message string) resendmock.Answer {
		return resendmock.Answer{Status: status, Name: name, Message: message}
	}
	cases := []struct {
		first resendmock.Answer
		then  then
	}{
		{refusal(401, "restricted_api_key", ""), retryAfresh},
		{refusal(403, "validation_error", "The domain is not verified"), retryAfresh},
		{refusal(400, "validation_error", "API key is invalid: "+resendmock.Key), retryAfresh},
		{refusal(422, "validation_error", "Invalid `from` field."), retryAfresh},
		{refusal(404, "not_found", ""), retryAfresh},
		{refusal(405, "method_not_allowed", ""), retryAfresh},
		{refusal(429, "daily_quota_exceeded", ""), retryAfresh},
		{refusal(429, "monthly_quota_exceeded", ""), retryAfresh},
		{refusal(400, "validation_error", "Bad e-mail"), stop},
		{refusal(422, "validation_error", "Invalid `to` field. Remove the spaces from it."), stop},
		{refusal(409, "invalid_idempotent_request", ""), stop},
		{resendmock.Answer{Status: 429, Name: "rate_limit_exceeded", RetryAfter: "1"}, waitForFree},
		{refusal(500, "application_error", ""), retrySame},
		{refusal(409, "concurrent_idempotent_requests", ""), retrySame},
		{resendmock.Answer{Drop: true}, retrySame},
		{resendmock.Answer{Empty: true}, retrySame},
		{resendmock.Answer{Hold: make(chan struct{})}, retrySame}, // until the call times out
	}
	people, firstAnswers := make([]*harness.Client, len(cases)), map[string]resendmock.Answer{}
	for i, c := range cases {
		people[i] = s.admin.Colleague(fmt.Sprintf("case%d@acme.example", i), actor.Member)
		firstAnswers[people[i].Account.Email] = c.first
	}
	s.resend.Decide(func(call resendmock.Call) resendmock.Answer {
		defer delete(firstAnswers, call.To[0])
		return firstAnswers[call.To[0]]
	})
	s.dueNotice(people...)

	for i, c := range cases {
		s.awaitEntry(people[i], []entry{retryAfresh: {"pending", 1, time.Minute}, retrySame: {"pending", 1, time.Minute},
			stop: {State: "failed", Attempts: 1}, waitForFree: {State: "sent", Attempts: 1}}[c.then])
		people[i].Do(http.MethodPatch, "/me", `{"language":"es"}`).Want(http.StatusOK)
	}
	s.curfew.Clock.Advance(time.Minute)
	for i, c := range cases {
		if c.then == retryAfresh || c.then == retrySame {
			s.awaitEntry(people[i], entry{State: "sent", Attempts: 2})
			calls := s.callsFor(people[i])
			sameKey, sameBody := calls[0].IdempotencyKey == calls[1].IdempotencyKey, bytes.Equal(calls[0].Body, calls[1].Body)
			if want := c.then == retrySame; sameKey != want || sameBody != want {
				t.Errorf("after %+v: same key %v, same body %v", c.first, sameKey, sameBody)
			}
		}
		if got := len(s.resend.Inbox(people[i].Account.Email)); (c.then == stop && len(s.callsFor(people[i])) != 1) ||
			(c.then != stop && got != 1) {
			t.Errorf("after %+v: %d arrived", c.first, got)
		}
	}
	if s.gaveUp() != 3 || strings.Contains(s.curfew.Log.String(), resendmock.Key) {
		t.Errorf("gave up %d times, or logged the key", s.gaveUp())
	}
}

func TestAnEmailIsTriedSixTimesOnItsSchedule(t *testing.T) {
	s := newMailScene(t)
	s.resend.Always(resendmock.Answer{Status: http.StatusServiceUnavailable})
	s.dueNotice(s.ana)
	for attempt, wait := range []time.Duration{
		time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 6 * time.Hour,
	} {
		s.awaitEntry(s.ana, entry{"pending", attempt + 1, wait})
		if calls := len(s.resend.Calls()); calls != attempt+1 || s.gaveUp() != 0 {
			t.Fatalf("%d calls by attempt %d", calls, attempt+1)
		}
		s.curfew.Clock.Advance(wait)
	}
	s.awaitEntry(s.ana, entry{State: "failed", Attempts: 6})
	harness.Eventually(t, "the log line", func() bool { return s.gaveUp() == 1 })
	s.admin.Page("/admin/settings", "Last failure", "mail service did not answer")
}

func TestAnEmailThatMayHaveLeftIsNotRepeatedOnceResendHasForgottenIt(t *testing.T) {
	t.Parallel()
	for name, forget := range map[string]func(mailScene){
		"a day later": func(s mailScene) { s.curfew.Clock.Advance(23*time.Hour + time.Minute) },
		"under another API key": func(s mailScene) {
			must(s.t, s.curfew.Stop(s.t.Context()))
			renewed := s.curfew.Replica(func(c *server.Config) { c.ResendAPIKey = "re_another" })
			s.curfew.Store = renewed.Store // for reading the ledger
			s.curfew.Clock.Advance(time.Minute)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newMailScene(t)
			s.resend.Always(resendmock.Answer{Drop: true})
			s.dueNotice(s.ana)
			s.awaitEntry(s.ana, entry{"pending", 1, time.Minute})
			forget(s)
			s.awaitEntry(s.ana, entry{State: "failed", Attempts: 1})
			if calls := len(s.resend.Calls()); calls != 1 {
				t.Errorf("%d calls", calls)
			}
		})
	}
}

func TestTwoHundredEmailsArriveOnceThoughConnectionsDropAndAReplicaIsKilled(t *testing.T) {
	t.Parallel()
	s := mailScene{newKubeScene(t), newResend(t)}
	team := s.team("everyone")
	for i := range 200 {
		team.membership(http.MethodPut, s.admin.Colleague(fmt.Sprintf("p%d@acme.example", i), actor.Member))
	}
	// The process that is killed has the real clock, so the grant starts in the past.
	s.curfew.Clock.Advance(-7 * time.Hour)
	team.grant("viewer", "8h", "")
	s.curfew.Clock.Advance(7 * time.Hour)

	midSend := make(chan struct{})
	s.resend.Always(resendmock.Answer{Hold: midSend, Drop: true})
	victim := harness.Serve(t, append(s.curfew.Env(), "CURFEW_RESEND_API_KEY="+resendmock.Key,
		"CURFEW_RESEND_URL="+s.resend.URL, "CURFEW_MAIL_FROM=curfew@example.com"))
	harness.Eventually(t, "e-mails in flight", func() bool { return len(s.resend.Inbox("")) >= 4 })
	dropped := map[string]bool{}
	s.resend.Decide(func(call resendmock.Call) resendmock.Answer {
		defer func() { dropped[call.To[0]] = true }()
		return resendmock.Answer{Drop: !dropped[call.To[0]]}
	})
	s.curfew.Replica(s.resend.Configure)
	victim.Kill(t)
	close(midSend)
	s.curfew.Replica(s.resend.Configure)

	count := func(condition string) (n int) {
		must(t, s.curfew.DB.QueryRow(t.Context(), "SELECT count(*) FROM emails WHERE "+condition).Scan(&n))
		return n
	}
	harness.Eventually(t, "every first attempt", func() bool { return len(s.resend.Inbox("")) >= 200 })
	harness.Eventually(t, "every record", func() bool {
		s.curfew.Clock.Advance(time.Second) // about fifty times as fast, through the retries and the dead replica's leases
		return count("state = 'sent'") == 200
	})
	for i := range 200 {
		if got := len(s.resend.Inbox(fmt.Sprintf("p%d@acme.example", i))); got != 1 {
			t.Errorf("person %d got %d", i, got)
		}
	}
}

func TestSettingsSayWhetherEmailWorks(t *testing.T) {
	t.Parallel()
	resend := newResend(t)
	plain := harness.Start(t)
	admin := plain.Workspace("acme")
	admin.Page("/admin/settings", "E-mail is not set up").Without("Send me a test e-mail")
	inviteAs(admin, "never@acme.example", "")

	admin = admin.On(plain.Replica(resend.Configure, func(c *server.Config) { c.MailFrom = "onboarding@resend.dev" }))
	admin.Page("/admin/settings", "Send me a test e-mail", "trial sender")
	admin.Submit("/admin/settings/test-email").Want(http.StatusSeeOther)
	harness.Eventually(t, "the test e-mail", func() bool { return len(resend.Inbox("admin@acme.example")) == 1 })
	resend.Always(resendmock.Answer{Status: http.StatusForbidden, Message: "The domain is not verified"})
	admin.Submit("/admin/settings/test-email")
	harness.Eventually(t, "the failure", func() bool {
		return strings.Contains(admin.Page("/admin/settings").Body, "mail service refused the key or the sender")
	})
	if len(resend.Calls()) != 2 {
		t.Errorf("an e-mail was queued while there was no key: %+v", resend.Calls())
	}
}
