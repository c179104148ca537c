package e2e

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/workflow/receipt"
)

func (s *kubeScene) receipt(g grant.Grant) receipt.Receipt {
	return harness.Decode[struct{ Receipt receipt.Receipt }](s.ana.Get("/me/grants/" + g.ID.String() + "/receipt")).Receipt
}

func TestAReceiptTellsWhatKubectlDidAndTheCommandsReadAndVerifyTheLog(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	g := s.grant("admin", "8h")
	s.awaitAllowed(s.pods)
	s.kubectl("create", "serviceaccount", "door")
	s.kubectl("create", "configmap", "tried", "--dry-run=server")
	s.kubectl("delete", "serviceaccount", "door", "--dry-run=server")
	s.kubectl("create", "token", "door")
	generated := harness.Decode[struct{ Metadata struct{ Name string } }](s.write()).Metadata.Name
	// The body overrules the query, and the API server minds its letter case.
	harness.Send(t, s.client, s.request(http.MethodDelete, "/api/v1/namespaces/"+s.namespace+"/configmaps/"+generated+
		"?dryRun=All", strings.NewReader(`{"DRYRUN":["All"]}`), "Content-Type", "application/json")).Want(http.StatusOK)
	s.refused("get", "nodes")
	var r receipt.Receipt
	harness.Eventually(t, "the refusal in the receipt", func() bool {
		r = s.receipt(g)
		return r.Refused > 0 && len(s.admin.Get("/tenants/me/audit?resource=nodes&outcome=refused").Body) > 100
	})
	wantText(t, "the changes", strings.Join(paging.Map(s.receipt(g).Changes, func(c receipt.Call) string {
		return c.Verb + " " + c.Name
	}), ", "), "create door, create door, create "+generated+", delete "+generated)
	s.admin.Page("/admin/grants/"+g.ID.String(), "serviceaccounts/door", "Curfew will delete it", "create, delete")
	s.ana.Page("/account/grants/"+g.ID.String()+"?format=json", `"kind": "service_account"`)

	s.admin.Page("/admin/audit", "asked prod to create serviceaccounts door").Without("get /api")
	s.admin.Page("/admin/audit?discovery=true", "get /api")
	export := s.admin.Page("/admin/audit?verb=delete&name=door&format=csv", "door").Without(generated)
	wantWithin(t, "the file's name", export.Header.Get("Content-Disposition"), "audit_delete_door")
	for _, query := range []string{
		"namspace=apps", "outcome=maybe", "since=2030-01-02T00:00:00Z&until=2030-01-01T00:00:00Z",
	} {
		s.admin.Do(http.MethodGet, "/tenants/me/audit?"+query, "").Want(http.StatusUnprocessableEntity)
	}

	l := newLaptop(t, "").as(s.curfew, s.admin)
	following := l.start(l.curfew("audit", "--follow", "--verb", "create"))
	l.works(l.curfew("audit", "--resource", "nodes", "--since", "1h"), "asked prod to list nodes", "(HTTP 403)")
	s.kubectl("create", "configmap", "fresh")
	following.says("create configmaps (fresh)")

	kept := l.write("checkpoint.txt", s.admin.Get("/tenants/me/audit/checkpoint").Want(http.StatusOK).Body)
	verify := func() *exec.Cmd {
		return harness.Command(t, s.curfew.Env(), "audit", "verify", "--tenant", "acme", "--checkpoint", kept)
	}
	l.works(verify(), "The audit of acme verifies")
	_, err := s.curfew.DB.Exec(s.ctx, "UPDATE audit_events SET actor = 'bo' WHERE id = $1", r.Changes[0].EventID)
	must(t, err)
	l.fails(verify(), "The event "+r.Changes[0].EventID.String())
	s.admin.Page("/notifications/bell", "does not verify")
	s.admin.Page("/admin/audit", "was changed after seal")
}

func TestLoweringARetentionAsksFirstTellsAuditorsAndCanBeCancelled(t *testing.T) {
	s := newMailScene(t)
	curfew, admin := s.curfew, s.admin
	auditor := admin.Colleague("aud@acme.example", actor.Auditor)
	b := newTab(t, curfew).signIn("admin@acme.example").open("/admin/settings")
	b.fill("audit_retention_days", "1").press("main button", "^Save$").sees("main", "audit events", "0 recordings")
	admin.Get("/tenants/me").Want(http.StatusOK, `"audit_retention_days":400`)
	b.press("main button", "Lower the retention")
	auditor.Page("/notifications/bell", "from 400 to 1")
	wantWithin(t, "the e-mail", s.await("aud@acme.example", 1).Text, "from 400 to 1")
	b.press("main button", "Cancel, and keep 400 days")
	admin.Get("/tenants/me").Want(http.StatusOK, `"audit_retention_days":400`, `"shell_notices":true`)
	auditor.Page("/notifications/bell").Without("from 400")
}

func TestAnAddressFindsEveryAccountThatHadItAndItsInvitations(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).Workspace("acme")
	first := admin.Colleague("ana@acme.example", actor.Member)
	admin.Delete("/tenants/me/accounts/" + first.Account.ID.String())
	admin.Create("/tenants/me/invites", `{"email":"ana@acme.example","role":"auditor"}`)
	admin.Colleague("ana@acme.example", actor.Member)
	admin.Do(http.MethodPatch, "/me", `{"language":"es"}`).Want(http.StatusOK)
	admin.Page("/admin/audit?account=+Ana@acme.example", `data-action="account.delete"`, `data-action="invite.create"`,
		"como auditor")
}
