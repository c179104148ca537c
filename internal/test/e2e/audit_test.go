package e2e

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/workflow/retention"
)

func TestTheAuditFiltersAndReadsAsSentences(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.curfew.Clock.Advance(time.Hour)
	boundary := url.QueryEscape(s.curfew.Clock.Now().Add(-time.Minute).Format(time.RFC3339))
	s.grant("developer", "")
	s.kubectl("create", "configmap", "settings")
	for range 2 {
		s.ana.Do(http.MethodPatch, "/me", `{"email_notifications":false}`).Want(http.StatusOK)
	}
	actions := func(query string) string {
		var found []string
		for _, e := range harness.Decode[struct{ Events []audit.Event }](s.admin.Get("/tenants/me/audit?" + query)).Events {
			if !strings.HasPrefix(string(e.Action), "binding.") && (e.Action != audit.KubeRequest || e.Verb == "create") {
				found = append(found, string(e.Action))
			}
		}
		return strings.Join(found, " ")
	}
	wantText(t, "by or about ana", actions("account_id="+s.ana.Account.ID.String()+"&since="+boundary),
		"user.notifications kube.request grant.create")
	wantText(t, "on prod before", actions("cluster=PROD&until="+boundary), "token.create cluster.create")
	wantText(t, "one action", actions("action=user.login"), "user.login user.login")

	s.admin.Page("/admin/audit?account=Ana@acme.example&cluster=prod",
		"admin@acme.example granted ana@acme.example developer on namespace "+s.pod.Namespace+" of prod, with no end.",
		"ana@acme.example asked prod to create configmaps ", " in namespace "+s.pod.Namespace).Without("signed in.")
	s.admin.Visit(http.MethodGet, "/admin/audit?since=soon", nil).
		Want(http.StatusUnprocessableEntity, "Give a date and a time")
}

func TestTheAuditExportsWholeAndIsKeptForItsRetention(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin, other := curfew.Workspace("acme"), curfew.Workspace("other")
	at := curfew.Clock.Now()
	for range 1200 { // all at one instant, so only the id orders them across pages
		must(t, audit.Record(t.Context(), curfew.DB, actor.System(admin.Account.TenantID), at, audit.Event{
			Action: audit.GroupCreate, Details: audit.Details{Group: "=1+1"},
		}))
	}
	seen := map[string]bool{}
	for line := range strings.Lines(admin.Get("/tenants/me/audit/export?action=group.create").Body) {
		var e audit.Event
		must(t, json.Unmarshal([]byte(line), &e))
		seen[e.ID.String()] = true
	}
	rows := readCSV(t, admin.Get("/tenants/me/audit/export?action=group.create&format=csv"))
	if len(seen) != 1200 || len(rows) != 1201 || rows[1200][5] != "'=1+1" {
		t.Fatalf("%d lines and %d rows, the last %q", len(seen), len(rows), rows[len(rows)-1])
	}

	admin.Do(http.MethodPatch, "/tenants/me", `{"audit_retention_days":30}`).Want(http.StatusOK)
	for _, c := range []struct {
		days         time.Duration
		ours, theirs int
	}{{29, 1, 1}, {31, 0, 1}, {401, 0, 0}} {
		must(t, retention.Purge(t.Context(), curfew.Seals(), at.Add(c.days*input.Day)))
		admin, other = curfew.SignIn(admin.Account), curfew.SignIn(other.Account)
		if ours, theirs := len(admin.Events(audit.TenantCreate)), len(other.Events(audit.TenantCreate)); ours != c.ours ||
			theirs != c.theirs {
			t.Errorf("after %d days: %d and %d", c.days, ours, theirs)
		}
	}
}
