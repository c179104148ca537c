package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/workflow/receipt"
)

func TestAReceiptCountsWhatAnAgentDidAndNotCurfewsLookUps(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	developer := s.grant("developer", "")
	s.put(`{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: hunter2hunter2}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: ci}}
---
{apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, spec: {schedule: "@daily", jobTemplate: {spec:
  {template: {spec: {restartPolicy: Never, containers: [{name: main, image: shop}]}}}}}}`)
	a := s.assistant(agent.Draft{Mode: "write"})
	a.does("describe", `{"resource":"secret/db"}`)
	a.does("patch", `{"resource":"secret/db","patch":{"stringData":{"password":"done \ud83d\ude80"}}}`)
	a.does("delete_resource", `{"resource":"cronjob/nightly"}`)
	s.undoesAll(a, "nightly; db", "")
	a.does("apply", manifestOf(`{apiVersion: v1, kind: SecretList, items: [{type: kubernetes.io/service-account-token,
  metadata: {name: ci, annotations: {kubernetes.io/service-account.name: ci}}}]}`))

	told := func(calls []receipt.Call) string {
		return strings.Join(paging.Map(calls, func(c receipt.Call) string {
			return fmt.Sprint(c.Verb, " ", c.Name, " ", c.Undo)
		}), ", ")
	}
	var got receipt.Receipt
	harness.Eventually(t, "the last write's answer", func() bool {
		got = harness.Decode[struct{ Receipt receipt.Receipt }](
			s.ana.Get("/me/grants/" + developer.ID.String() + "/receipt")).Receipt
		return len(got.Changes) > 0 && got.Changes[len(got.Changes)-1].Name == "ci" &&
			!got.Changes[len(got.Changes)-1].Uncertain
	})
	wantText(t, "changes", told(got.Changes),
		"patch db false, delete nightly false, create nightly true, patch db true, create ci false")
	wantText(t, "Secrets read", told(got.SecretsRead), "")
	wantText(t, "what may outlive it", told(got.Outlives), "create ci false")
	wantText(t, "reads and refusals", fmt.Sprint(got.Reads, got.Refused), "1 0")
	s.ana.Page("/account/grants/"+developer.ID.String(), "By undo", "Delete this Secret").Without("Rotate them", "×")
}

func TestAnApprovalSaysWhenItsObjectHasChangedOrItsGrantHasGone(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	developer := s.grant("developer", "")
	s.grant("viewer", "")
	s.put(configMaps("info", "changed", "approved", "pending"))
	a := s.assistant(agent.Draft{})
	changed := a.proposes("patch", levelOf("changed", "debug"))
	approved := a.proposes("patch", levelOf("approved", "debug"))
	pending := a.proposes("patch", levelOf("pending", "debug"))
	s.approve(approved)

	s.behind("label", "cm", "changed", "owner=bob")
	s.ana.Submit(changed+"/approve").Want(http.StatusConflict, "no longer counts")
	s.ana.Page(approved, "Approved.")
	s.ana.Page("/account/agents", pending)
	s.revoke(developer)
	s.ana.Page("/account/agents").Without(pending)
	for _, page := range []string{approved, pending} {
		s.ana.Page(page, "no longer counts").Without("Approved.", "/approve\"")
	}
}

func TestTheAccessReportExportsTheDayThatIsInItsField(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	brief := s.grant("viewer", "")
	s.curfew.Clock.Advance(20 * time.Second)
	s.revoke(brief)
	b := newTab(t, s.curfew).signIn(s.admin.Account.Email).open("/admin/audit/access").
		sees("table", brief.StartsAt.UTC().Format("15:04:05"))
	exported := func() string {
		return b.MustEval(`async () => {
			const button = document.querySelector("button[value=csv]");
			return (await fetch("?" + new URLSearchParams(new FormData(button.form, button)))).text();
		}`).Str()
	}
	wantWithin(t, "today", exported(), s.ana.Account.Email)
	b.MustEval(`() => { document.querySelector("[name=day]").value = "2020-01-01" }`)
	wantText(t, "lines for another day", fmt.Sprint(strings.Count(exported(), "\n")), "1")
}
