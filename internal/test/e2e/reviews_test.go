package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/workflow/review"
)

func TestAnOwnerShrinksAGrantToWhatItWasUsedFor(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	lead := s.admin.Colleague("lead@acme.example", actor.Member)
	s.admin.Do(http.MethodPost, "/tenants/me/config",
		"groups: [{name: team, members: [ana@acme.example], owners: [lead@acme.example]}]").Want(http.StatusOK)
	team := harness.Decode[struct{ Groups []group.Group }](s.admin.Get("/tenants/me/groups")).Groups[0].ID.String()
	s.admin.Create("/tenants/me/grants",
		`{"group_id":"`+team+`","cluster":"prod","role":"admin","namespace":"*","permanent":true}`)
	s.kubectl("get", "pods")
	s.kubectl("create", "configmap", "a")
	s.answered(func(e audit.Event) bool { return e.Resource == "configmaps" })
	s.admin.Submit("/admin/reviews", "name", "First quarter", "length", "7d").Want(http.StatusSeeOther)
	var items []review.Item
	harness.Eventually(t, "the review to be prepared", func() bool {
		items = harness.Decode[struct{ Items []review.Item }](lead.Get("/me/reviews")).Items
		return len(items) == 2
	})
	wantText(t, "the proposal", items[0].Proposal.String(), "viewer on "+s.namespace+", and developer by a rule")
	lead.Page("/reviews", "would have taken it once", "The configuration file keeps this")
	lead.Page("/notifications/bell", "First quarter")
	lead.Page("/groups/"+team, "ana@acme.example")
	lead.Page("/account/grants/"+items[0].GrantID.String(), "configmaps/a")
	lead.Submit(fmt.Sprintf("/reviews/%s/items/%s", items[0].ReviewID, items[0].ID), "decision", "proposal").
		Want(http.StatusSeeOther)
	s.kubectl("get", "pods")
	wantWithin(t, "the way back", s.refused("create", "configmap", "b"), "a rule gives it to you at once")
	lead.Submit("/reviews/keep", "item", items[1].ID.String()).Want(http.StatusSeeOther)
	report := "/admin/reviews/" + items[0].ReviewID.String()
	s.admin.Page(report, "Closed on", "It was shrunk.")
	s.admin.Page(report+"?format=csv", "proposal,lead@acme.example")
	s.ana.Create("/me/requests",
		`{"cluster":"prod","role":"developer","namespace":"`+s.namespace+`","duration":"1h","reason":"Release"}`)
	s.admin.Page("/admin/audit/access", "Who could have taken access under a rule",
		"In the group team, granted by a review", "Granted by a rule or a review")
	s.admin.Page("/admin/audit/access?could_take=true", "ana@acme.example,prod,developer,"+s.namespace+",team,false")
}
