package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/resendmock"
	"github.com/curfew/curfew/internal/workflow/noticemail"
	"github.com/curfew/curfew/internal/workflow/retention"
	"github.com/curfew/curfew/locales"
)

func TestANoticeIsDueAtItsMomentAndOnlyForThoseWhoGetOne(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t) // with no e-mail set up, so nothing but this test looks
	dueAt := func(at time.Time) (who []string) {
		due, err := (&noticemail.Service{DB: s.curfew.DB}).Due(t.Context(), at)
		must(t, err)
		for _, e := range due {
			person, err := account.Load(t.Context(), s.curfew.DB, e.TenantID, *e.AccountID)
			must(t, err)
			who = append(who, person.Handle)
		}
		return who
	}
	for length, left := range map[string]time.Duration{
		"60s": 15 * time.Second, "8h": 2 * time.Hour, "48h": 12 * time.Hour, "48h1s": input.Day, "30d": input.Day,
	} {
		g := s.grant("viewer", length)
		if moment := g.EndsAt.Add(-left); len(dueAt(moment.Add(-time.Microsecond))) != 0 || len(dueAt(moment)) != 1 ||
			len(dueAt(*g.EndsAt)) != 0 {
			t.Errorf("a grant of %s is not due from %v before its end", length, left)
		}
		s.revoke(g)
	}

	person := func(name string) *harness.Client { return s.admin.Colleague(name+"@acme.example", actor.Member) }
	covered, optedOut, disabled, left := person("covered"), person("out"), person("disabled"), person("left")
	bot := &harness.Client{Account: harness.Decode[struct{ Account account.Account }](
		s.admin.Create("/tenants/me/accounts", `{"kind":"bot","name":"ci"}`),
	).Account}
	team := s.team("team", s.ana, covered, optedOut, disabled, left, bot)
	g := team.grant("viewer", "8h", "")
	s.move(s.grant("viewer", "1h"), *g.EndsAt).Want(http.StatusOK) // alike, so one e-mail between them
	s.grant("cluster-admin", "")                                   // a stronger role does not cover
	cover := s.admin.Grant(covered, "prod", "viewer", s.pod.Namespace, "")
	optedOut.Do(http.MethodPatch, "/me", `{"email_notifications":false}`).Want(http.StatusOK)
	s.admin.Do(http.MethodPatch, accountPath(disabled), `{"disabled":true}`).Want(http.StatusOK)
	team.membership(http.MethodDelete, left)
	s.curfew.Clock.Advance(7 * time.Hour)
	wantText(t, "due", strings.Join(dueAt(s.curfew.Clock.Now()), " "), "ana@acme.example")
	if s.revoke(cover); len(dueAt(s.curfew.Clock.Now())) != 2 {
		t.Error("the grant that is no longer covered gives no notice")
	}

	resend := newResend(t)
	s.curfew.Replica(resend.Configure)
	harness.Eventually(t, "the overdue e-mails, once there is a key", func() bool { return len(resend.Inbox("")) == 2 })
}

func TestAGroupGetsOneEmailEachAndAgainWhenItsGrantIsExtended(t *testing.T) {
	s := newMailScene(t)
	luz := s.admin.Colleague("luz@acme.example", actor.Member)
	luz.Do(http.MethodPatch, "/me", `{"language":"es","time_zone":"america/mexico city"}`).Want(http.StatusOK)
	g := s.team("<i>Ops", s.ana, luz).grant("developer", "8h", "")
	s.curfew.Clock.Advance(6 * time.Hour)

	english, spanish := s.await("ana@acme.example", 1), s.await("luz@acme.example", 1)
	wantText(t, "the subject", english.Subject, "Your access to prod ends on "+locales.English.DateTime(*g.EndsAt))
	mexico, err := time.LoadLocation("America/Mexico_City")
	must(t, err)
	wantText(t, "the Spanish subject", spanish.Subject,
		"Tu acceso a prod termina el "+locales.Spanish.DateTime(g.EndsAt.In(mexico)))
	for _, part := range []string{"developer", "namespace " + s.pod.Namespace, s.curfew.URL() + "/?tenant=acme"} {
		wantWithin(t, "the text", english.Text, part)
		wantWithin(t, "the HTML", english.Html, part)
	}
	wantWithin(t, "the group's name", english.Html, "&lt;i&gt;Ops")
	wantText(t, "one click", spanish.Headers["List-Unsubscribe-Post"], "List-Unsubscribe=One-Click")

	unsubscribe := strings.TrimPrefix(strings.Trim(spanish.Headers["List-Unsubscribe"], "<>"), s.curfew.URL())
	s.curfew.Stranger().Page(unsubscribe, "Dejar de recibir estos correos")
	luz.Get("/me").Want(http.StatusOK, `"email_notifications":true`)
	s.curfew.Stranger().Submit(unsubscribe[:len(unsubscribe)-4] + "AAAA").Want(http.StatusNotFound)
	for range 2 {
		s.curfew.Stranger().Submit(unsubscribe, "List-Unsubscribe", "One-Click").Want(http.StatusOK)
	}
	if events := s.admin.Events(audit.UserNotifications); len(events) != 1 || events[0].Actor != "luz@acme.example" ||
		events[0].Value != "false" {
		t.Errorf("audited %+v", events)
	}

	s.move(g, g.EndsAt.Add(8*time.Hour)).Want(http.StatusOK)
	s.curfew.Clock.Advance(6 * time.Hour) // a quarter of sixteen hours is left
	s.await("ana@acme.example", 2)
	harness.Eventually(t, "the record", func() bool { return s.entries(s.ana)[1].State == "sent" })
	if len(s.resend.Calls()) != 3 || len(s.entries(luz)) != 1 {
		t.Errorf("%d calls", len(s.resend.Calls()))
	}

	for days, kept := range []int{7: 2, 8: 1, 9: 0}[7:] {
		must(t,
			retention.Purge(t.Context(), s.curfew.Seals(), s.curfew.Clock.Now().Add(time.Duration(7+days)*input.Day-time.Hour)))
		if got := len(s.entries(s.ana)); got != kept {
			t.Errorf("just under %d days later %d records are kept", 7+days, got)
		}
	}
}

func TestANoticeThatIsNoLongerTrueDoesNotLeave(t *testing.T) {
	s := newMailScene(t)
	team := s.team("team")
	team.grant("developer", "8h", "")
	changes := map[string]func(*harness.Client, grant.Grant){
		"ended":   func(*harness.Client, grant.Grant) {},
		"revoked": func(_ *harness.Client, g grant.Grant) { s.revoke(g) },
		"moved":   func(_ *harness.Client, g grant.Grant) { s.move(g, g.EndsAt.Add(30*input.Day)).Want(http.StatusOK) },
		"covered": func(c *harness.Client, _ grant.Grant) { s.admin.Grant(c, "prod", "viewer", "default", "") },
		"left":    func(c *harness.Client, _ grant.Grant) { team.membership(http.MethodDelete, c) },
		"out":     func(c *harness.Client, _ grant.Grant) { c.Do(http.MethodPatch, "/me", `{"email_notifications":false}`) },
		"disabled": func(c *harness.Client, _ grant.Grant) {
			s.admin.Do(http.MethodPatch, accountPath(c), `{"disabled":true}`)
		},
	}
	people, grants := map[string]*harness.Client{}, map[string]grant.Grant{}
	for name := range changes {
		people[name] = s.admin.Colleague(name+"@acme.example", actor.Member)
		switch name {
		case "left":
			team.membership(http.MethodPut, people[name])
		case "ended":
			grants[name] = s.admin.Grant(people[name], "prod", "viewer", "default", "6h30m")
		default:
			grants[name] = s.admin.Grant(people[name], "prod", "viewer", "default", "8h")
		}
	}
	s.resend.Always(resendmock.Answer{Status: http.StatusUnauthorized})
	s.curfew.Clock.Advance(6 * time.Hour)
	for name, change := range changes {
		s.awaitEntry(people[name], entry{"pending", 1, time.Minute})
		change(people[name], grants[name])
	}
	s.resend.Always(resendmock.Answer{})
	s.curfew.Clock.Advance(31 * time.Minute)
	for _, person := range people {
		s.awaitEntry(person, entry{State: "cancelled", Attempts: 1})
	}
	if len(s.resend.Inbox("")) != 0 || s.gaveUp() != 0 {
		t.Fatalf("sent %+v", s.resend.Inbox(""))
	}
	people["out"].Do(http.MethodPatch, "/me", `{"email_notifications":true}`).Want(http.StatusOK)
	s.await("out@acme.example", 1) // nothing had left, so it is due again
}

func TestFromAnInvitationToTheSpanishEmailAndOptingOut(t *testing.T) {
	s := newMailScene(t)
	admin := newTab(t, s.curfew).signIn("admin@acme.example")
	admin.open("/admin/invites").fill("email", "Luz <luz@acme.example>").press("main button", "^Invite$").
		sees("main", "Invited")
	invitation := s.await("luz@acme.example", 1)
	wantText(t, "the invitation", invitation.Subject, "Join acme on Curfew")

	luz := newTab(t, s.curfew).follow(linkIn(invitation.Text, "/invite/"))
	luz.fill("name", "Luz").fill("password", harness.Password).choose("language", "Español").
		press("button", "Make my account").sees("main", "Tus accesos")
	admin.open("/admin/groups").fill("name", "Ops").press("main button", "Add a group").choose("account_id", "luz@").
		press("button", "Add to the group")
	admin.press("main a", "Grant access").fill("namespace", s.pod.Namespace).press("main button", "Grant access")
	s.curfew.Clock.Advance(7*time.Hour + 30*time.Minute)
	wantWithin(t, "the notice", s.await("luz@acme.example", 2).Subject, "Tu acceso a prod termina el ")

	luz.open("/account/preferences").MustElementR("label", "^Avisarme por correo antes de que caduque un permiso$").
		MustClick()
	luz.press("main button", "Guardar").sees("main", "Guardado.").MustElement("#bell summary").MustClick()
	luz.sees("#bell", "1 aviso", "viewer en el namespace "+s.pod.Namespace)
	admin.open("/admin/audit").choose("action", "Notices about grants").press("button", "Filter").
		sees("main", "luz@acme.example turned e-mail before a grant expires off.")
	kubeconfig := holderOf(s.curfew, logIn(s.curfew, "luz@acme.example", harness.Password)).Kubeconfig()
	wantWithin(t, "kubectl", newKubeUser(t, kubeconfig, s.pod.Namespace).kubectl("get", "pods").stderr,
		"Warning: curfew: your access to prod as viewer")
}

func TestAForgottenPasswordIsMailedOnlyToAnAccountAndNotHeldUpByNotices(t *testing.T) {
	s := newMailScene(t)
	stuck := make(chan struct{})
	defer close(stuck)
	s.resend.Decide(func(call resendmock.Call) resendmock.Answer {
		if strings.HasPrefix(call.Subject, "Your access") {
			return resendmock.Answer{Hold: stuck}
		}
		return resendmock.Answer{}
	})
	for _, role := range []string{"viewer", "developer", "admin", "cluster-admin"} {
		for _, namespace := range []string{"a", "b", "c", "d", "e"} {
			s.admin.Grant(s.admin, "prod", role, namespace, "3d")
		}
	}
	s.curfew.Clock.Advance(48 * time.Hour)
	s.await("admin@acme.example", 4)

	forgot := func(email string) {
		s.curfew.Stranger().Submit("/forgot", "email", email).Want(http.StatusOK, "on its way")
	}
	forgot("nobody@acme.example")
	forgot(" ANA@acme.example")
	link := strings.TrimPrefix(linkIn(s.await("ana@acme.example", 1).Text, "/password/"), s.curfew.URL())
	inviteAs(s.admin, "luz@acme.example", "es")
	wantText(t, "the invitation", s.await("luz@acme.example", 1).Subject, "Únete a acme en Curfew")
	if len(s.resend.Inbox("admin@acme.example")) == 20 || len(s.resend.Inbox("nobody@acme.example")) != 0 {
		t.Error("they waited for the notices, or a stranger was written to")
	}
	s.curfew.Stranger().Submit(link, "password", "a new long password").Want(http.StatusSeeOther)
}
