package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

func TestAnEmergencyAndAGrantToOneselfReachTheOtherAdminsEverywhere(t *testing.T) {
	t.Parallel()
	resend := newResend(t)
	s := mailScene{newKubeScene(t, resend.Configure, func(c *server.Config) {
		c.AllowedNetworks = []string{"127.0.0.1"}
	}), resend}
	var posts sync.Map // by event
	chat := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var post struct{ Event, Text string }
		if json.NewDecoder(r.Body).Decode(&post) == nil {
			posts.Store(post.Event, post.Text)
		}
	}))
	t.Cleanup(chat.Close)
	posted := func(event, want string) {
		t.Helper()
		harness.Eventually(t, "a post of "+event, func() bool {
			text, _ := posts.Load(event)
			return strings.Contains(fmt.Sprint(text), want)
		})
	}
	mailed := func(subject string) (text string) {
		t.Helper()
		harness.Eventually(t, "an e-mail about "+subject, func() bool {
			for _, e := range resend.Inbox("bea@acme.example") {
				if strings.Contains(e.Subject, subject) {
					text = e.Text
				}
			}
			return text != ""
		})
		return text
	}
	bea := s.admin.Colleague("bea@acme.example", actor.Admin)
	bea.Do(http.MethodPatch, "/me", `{"language":"es"}`).Want(http.StatusOK)
	s.admin.Submit("/admin/settings/webhook", "url", chat.URL, "format", "json")
	s.admin.Submit("/admin/settings/webhook/test").Want(http.StatusSeeOther)
	posted("test", "is testing")

	ns := s.pod.Namespace
	s.admin.Do(http.MethodPost, "/tenants/me/config", fmt.Sprintf(`
groups: [{name: on-call, members: [ana@acme.example]}, {name: leads, members: [admin@acme.example]}]
rules:
  - {name: glass, group: on-call, cluster: prod, role: admin, namespace: %[1]s, emergency: true, approver_group: leads}
grants:
  - {name: a, account: admin@acme.example, cluster: prod, role: viewer, namespace: %[1]s, permanent: true}
  - {name: b, group: leads, cluster: prod, role: viewer, namespace: %[1]s, permanent: true}`, ns)).Want(http.StatusOK)

	ask := func(duration string, more ...string) harness.Response {
		return s.ana.Submit("/requests/new", append(more,
			"cluster", "prod", "role", "admin", "namespace", ns, "duration", duration, "reason", "<b>outage</b>")...)
	}
	ask("1h").Want(http.StatusOK, "Every admin will be told", "Take emergency access")
	s.ana.Get("/me/requests").Without("outage")
	ask("2h", "emergency", "true").Want(http.StatusSeeOther)
	ask("8h").Want(http.StatusSeeOther)
	s.ana.Page("/requests", "With admin@acme.example")
	s.curfew.Clock.Advance(15 * time.Minute)

	posted("alert.self_grant", "There is 1 more like it")
	posted("alert.emergency", "ana@acme.example took emergency access")
	posted("request.escalated", "gone to all admins")
	wantWithin(t, "the e-mail about the file", mailed("Un permiso a sí mismo"), "Hay 1 más")
	mailed("Sigue esperando")
	receipt, _, _ := strings.Cut(strings.TrimPrefix(linkIn(mailed("Acceso de emergencia"), "/admin/grants/"),
		s.curfew.URL()), "?")

	bea.VisitRaw(http.MethodGet, "/admin/alerts", nil).Want(http.StatusOK,
		"&lt;b&gt;outage", "Por revisar", "Marcar todas")
	bea.Do(http.MethodPost, "/tenants/me/alerts/seen", "").Want(http.StatusNoContent)
	bea.Get("/me/notifications").Want(http.StatusOK, `"kind":"emergency"`).Without("self_grant")
	bea.Page(receipt, "Dar el visto bueno")
	bea.Submit(receipt+"/sign-off", "note", "all in order").Want(http.StatusSeeOther)
	s.admin.Get("/me/notifications").Want(http.StatusOK, `"alerts":[]`)
	s.admin.Get("/tenants/me"+strings.TrimPrefix(receipt, "/admin")+"/receipt").
		Want(http.StatusOK, `"signed_off_by":"bea@acme.example"`)
}
