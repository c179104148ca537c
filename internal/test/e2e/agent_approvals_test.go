package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/agents/kubetool"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/gateway"
)

func (s *kubeScene) approve(page string) {
	s.t.Helper()
	s.ana.Submit(page + "/approve").Want(http.StatusSeeOther)
}

func (s *kubeScene) level() string {
	return s.behind("get", "cm", "app", "--ignore-not-found", "-o", "jsonpath={.data.level}")
}

func TestAnApprovalIsForOneCallOfOneSessionOnce(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "")
	a, other, debug := s.assistant(agent.Draft{}), s.assistant(agent.Draft{}), manifestOf(configMap("app", "debug"))

	page := a.proposes("apply", debug, "+  level: debug")
	wantText(t, "asking again", a.proposes("apply", debug), page)
	s.ana.Page("/notifications/bell", "Helper asks to change prod", "+  level: debug", page)
	s.admin.Page("/notifications/bell").Without("Helper")
	s.admin.Submit(page + "/approve").Want(http.StatusNotFound)
	s.ana.Do(http.MethodPost, "/me"+page+"/approve", "").Want(http.StatusNotFound)
	for _, token := range []string{s.ana.Bearer(), a.Token} {
		wantText(t, "approving with a token",
			s.curfew.WithToken(token).Do(http.MethodPost, page+"/approve", "").Header.Get("Location"),
			"/login?next="+url.QueryEscape(page))
	}
	s.approve(page)

	a.proposes("apply", manifestOf(configMap("app", "trace")))
	a.proposes("apply", forced(configMap("app", "debug")))
	other.proposes("apply", debug)
	wantText(t, "before the approved call", s.level(), "")
	a.does("apply", debug, "Done")
	wantText(t, "after it", s.level(), "debug")
	s.ana.Page(page, "has used the approval")
	s.ana.Submit(page+"/deny").Want(http.StatusConflict, "no longer waiting")

	s.behind("delete", "cm", "app") // so the cluster is once more just as it was shown
	if again := a.proposes("apply", debug); again == page {
		t.Error("the approval was good for a second call")
	}
	wantText(t, "after the replay", s.level(), "")
	writes := slices.DeleteFunc(s.admin.Events(audit.KubeRequest), func(e audit.Event) bool {
		return e.Verb != "patch" || e.DryRun
	})
	if approvals := s.admin.Events(audit.AgentApprove); len(writes) != 1 || len(approvals) != 1 ||
		approvals[0].Actor != "ana@acme.example" {
		t.Errorf("audited %+v and %+v", writes, approvals)
	}
}

func TestAnApprovedRestartRunsOnceWithItsStampWhateverTheStatusDoes(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "")
	s.put(shopDeployment)
	s.settle()
	a, shop := s.assistant(agent.Draft{}), `{"resource":"deploy","name":"shop"}`
	page := a.proposes("rollout_restart", shop)
	shown := regexp.MustCompile(`restartedAt: "([^"]+)"`).FindStringSubmatch(s.ana.Page(page).Body)[1]
	s.approve(page)
	s.behind("patch", "deploy", "shop", "--subresource", "status", "--type",
		"merge", "-p", `{"status":{"collisionCount":7}}`)
	s.curfew.Clock.Advance(5 * time.Minute)

	var calls sync.WaitGroup
	answers := make([]*sdk.CallToolResult, 4)
	for i := range answers {
		calls.Go(func() {
			answers[i], _ = a.client.CallTool(t.Context(), &sdk.CallToolParams{
				Name: "rollout_restart", Arguments: json.RawMessage(shop),
			})
		})
	}
	calls.Wait()
	done := slices.DeleteFunc(answers, func(r *sdk.CallToolResult) bool {
		return r == nil || !strings.HasPrefix(r.Content[0].(*sdk.TextContent).Text, "Done")
	})
	if len(done) != 1 {
		t.Errorf("%d of four calls at once ran", len(done))
	}
	wantText(t, "the stamp", s.behind("get", "deploy", "shop", "-o", "jsonpath={.spec.template.metadata.annotations.*}"),
		shown)
}

func TestAnApprovalComesToNothingOnANoOnSilenceAndWhenItsObjectChanges(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	developer := s.grant("developer", "")
	s.put(configMap("app", "info"), "--server-side", "--field-manager", "helm")
	a, debug, remove := s.assistant(agent.Draft{}), forced(configMap("app", "debug")), `{"resource":"cm","name":"app"}`

	page := a.proposes("apply", debug)
	s.ana.Page(page, "Takes .data.level over from helm", "-  level: info")
	s.ana.Do(http.MethodPost, "/me"+page+"/deny", "").Want(http.StatusNoContent)
	a.fails("apply", debug, "denied")

	page = a.proposes("apply", debug)
	s.curfew.Clock.Advance(15 * time.Minute)
	s.ana.Page("/notifications/bell").Without("Helper")
	s.ana.Submit(page+"/approve").Want(http.StatusConflict, "The time ran out")
	a.fails("apply", debug, "counts as a no")

	s.approve(a.proposes("apply", debug))
	s.curfew.Clock.Advance(15 * time.Minute)
	a.fails("apply", debug, "counts as a no")

	page = a.proposes("apply", debug)
	s.approve(page)
	s.behind("label", "cm", "app", "owner=bob")
	a.proposes("apply", debug, "has changed since")
	s.ana.Page(page, "no longer counts")

	s.approve(a.proposes("delete_resource", remove))
	s.behind("delete", "cm", "app")
	s.put(configMap("app", "info"), "--server-side", "--field-manager", "helm")
	s.behind("label", "cm", "app", "owner=bob")
	s.approve(a.proposes("delete_resource", remove, "has changed since")) // alike in all but its uid

	s.revoke(developer)
	a.fails("delete_resource", remove, "was revoked")
	wantText(t, "in the end", s.level(), "info")
}

func TestAnAgentCannotFloodTheBell(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "")
	a := s.assistant(agent.Draft{})
	for _, name := range strings.Split("abcdefghij", "") {
		a.proposes("apply", manifestOf(configMap(name, "info")))
	}
	a.fails("apply", manifestOf(configMap("k", "info")), "10 writes are waiting")
	s.ana.Delete("/me/agent-sessions/" + a.Session.ID.String())
	s.ana.Get("/me/notifications").Want(http.StatusOK, `"approvals":[]`)
}

func TestAWriteCarriesTheVersionThatWasChecked(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	developer := s.grant("developer", "")
	caller := gateway.Caller{AccountID: s.ana.Account.ID, ClusterID: uuid.MustParse(
		firstID.FindStringSubmatch(s.admin.Get("/tenants/me/clusters").Body)[1],
	)}
	kube := &kubetool.Client{
		Transport: s.curfew.Gateway.Transport(caller), Catalogs: &kubetool.Catalogs{}, Scopes: []string{developer.Namespace},
		Manager: kubetool.AgentManager,
	}
	var journalErr error
	journal := func(context.Context, kubetool.Write) (func(context.Context, *kubetool.Write) error, error) {
		return func(context.Context, *kubetool.Write) error { return nil }, journalErr
	}
	run := func(plan *kubetool.Plan, planErr error) func(meanwhile ...string) string {
		return func(meanwhile ...string) string {
			must(t, planErr)
			s.behind(meanwhile...)
			_, err := plan.Run(t.Context(), journal)
			return fmt.Sprint(err)
		}
	}
	const refused = "It changed after it was checked"
	app, shop := kubetool.Ref{Resource: "cm", Name: "app"}, kubetool.Ref{Resource: "deploy", Name: "shop"}
	wantWithin(t, "a creation", run(kube.PlanApply(t.Context(), configMap("app", "debug"), "", true))("create",
		"cm", "app", "--from-literal=level=info"), refused)
	wantWithin(t, "an update",
		run(kube.PlanApply(t.Context(), configMap("app", "debug"), "", true))("label", "cm", "app", "a=1"), refused)
	wantWithin(t, "a deletion", run(kube.PlanDelete(t.Context(), app))("label", "cm", "app", "b=1"), refused)
	for i, patch := range []string{
		`{"data":{"level":"debug"}}`, `[{"op":"replace","path":"/data/level","value":"debug"}]`,
	} {
		wantWithin(t, patch, run(kube.PlanPatch(t.Context(), app, patch, ""))("label", "cm", "app", fmt.Sprintf("p%d=1", i)),
			refused)
	}
	journalErr = errors.New("the disk is full")
	wantWithin(t, "a write whose earlier state is not stored",
		run(kube.PlanDelete(t.Context(), app))("get", "cm", "app"), "disk is full")
	journalErr = nil
	wantText(t, "after all of them", s.level(), "info")
	if outcome := run(kube.PlanApply(t.Context(), configMap("app", "debug"), "", true))("delete",
		"cm", "app"); outcome == "<nil>" || s.level() != "" {
		t.Errorf("an update of what is gone: %s", outcome)
	}

	s.put(shopDeployment)
	s.settle()
	wantWithin(t, "a restart",
		run(kube.PlanRestart(t.Context(), shop, time.Now()))("label", "deploy", "shop", "a=1"), refused)
	wantWithin(t, "scaling", run(kube.PlanScale(t.Context(), shop, 1))("label", "deploy", "shop", "b=1"), refused)
	unseen, err := kube.PlanRestart(t.Context(), shop, time.Now())
	must(t, err)
	unseen.Unseen = true
	wantText(t, "a write that nobody was shown", run(unseen, nil)("label", "deploy", "shop", "c=1"), "<nil>")
	s.settle()
	wantText(t, "only a new status", run(kube.PlanScale(t.Context(), shop, 1))(
		"patch", "deploy", "shop", "--subresource", "status", "--type", "merge",
		"-p", `{"status":{"collisionCount":7}}`), "<nil>")
}
