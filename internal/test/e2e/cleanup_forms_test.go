package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/grants/cleanup"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

const friendBinding = `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: "%s"},
  roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: User, name: friend}]}`

func TestEveryFormOfACallThatMakesACredentialIsWarnedOfListedOrRefused(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.behind("create", "serviceaccount", "ci")
	g := s.grant("admin", "1h")
	core := "/api/v1/namespaces/" + s.namespace
	send := func(method, path, contentType, body string) harness.Response {
		return harness.Send(t, s.client,
			s.request(method, path, strings.NewReader(body), "Content-Type", contentType, "Accept", "application/yaml"))
	}
	const warning, yaml = "will be deleted when your access ends", "application/yaml"

	repeated := send(http.MethodPatch, core+"/secrets/odd?fieldManager=x", "application/apply-patch+yaml; a=1; a=2",
		fmt.Sprintf(tokenSecret, "odd"))
	wantWithin(t, "a repeated parameter", repeated.Want(http.StatusCreated).Header.Get("Warning"), warning)
	bare := send(http.MethodPost, core+"/serviceaccounts/ci/token", yaml, "")
	wantWithin(t, "a token with no body", bare.Want(http.StatusCreated).Header.Get("Warning"), warning)

	hook := strings.Replace(fmt.Sprintf(tokenSecret, "hook"), "annotations: {", "annotations: {helm.sh/hook: test, ", 1)
	wantText(t, "a chart's", send(http.MethodPost, core+"/secrets", yaml, hook).Want(http.StatusCreated).
		Header.Get("Warning"), "")
	harness.Eventually(t, "a chart's token Secret to be on the receipt", func() bool {
		return s.states(g)["hook"] == cleanup.Present
	})

	bindings := "/apis/rbac.authorization.k8s.io/v1/namespaces/" + s.namespace + "/rolebindings"
	for _, name := range []string{`a\0b`, strings.Repeat("n", 513)} {
		send(http.MethodPost, bindings, yaml, fmt.Sprintf(friendBinding, name)).Want(http.StatusForbidden, "binding's name")
	}

	for _, manifest := range []string{fmt.Sprintf(friendBinding, "tried"), fmt.Sprintf(tokenSecret, "tried")} {
		wantWithin(t, "a dry run", s.applies(manifest, "--dry-run=server").stderr, warning)
	}
	a := s.assistant(agent.Draft{})
	const onPage = "Curfew will delete it when the access ends"
	s.ana.Page(a.proposes("apply", manifestOf(fmt.Sprintf(friendBinding, "asked"))), onPage)
	s.ana.Page(a.proposes("apply", manifestOf(configMap("app", "debug")))).Without(onPage)
	held := harness.Decode[struct{ Grants []grant.Grant }](s.ana.Get("/me/grants")).Grants
	world.Equal(t, "what will go", strings.Join(held[0].WillDelete, " "), "secrets/odd serviceaccounts/ci/token")
}

// Clean-up would otherwise go by the name, and delete what someone else makes under it in the next half minute.
func TestACallThatNeverLeftLeavesNothingToCleanUp(t *testing.T) {
	t.Parallel()
	s, _ := newConnectorScene(t, harness.Start(t))
	s.grant("admin", "1h")
	s.post("/api/v1/namespaces/"+s.namespace+"/secrets",
		`{"metadata":{"name":"ci"},"type":"kubernetes.io/service-account-token"}`).Want(http.StatusBadGateway, "is away")
	world.Equal(t, "to be deleted", world.Must(cleanup.Pending(s.ctx, s.curfew.DB, s.cluster().ID)), false)
}
