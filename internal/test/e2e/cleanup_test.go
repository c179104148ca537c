package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/cleanup"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/receipt"
)

const tokenSecret = `{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token,
  metadata: {name: %s, annotations: {kubernetes.io/service-account.name: ci}}}`

// applies sends a manifest through the gateway, and gives what kubectl warned of.
func (s *kubeScene) applies(manifest string, flags ...string) outcome {
	apply := s.shell.Kubectl(s.ctx, append([]string{"apply", "-n", s.namespace, "-f", "-"}, flags...)...)
	apply.Stdin = strings.NewReader(manifest)
	return finish(apply)
}

func (s *kubeScene) exists(object string) bool {
	return s.behind("get", object, "--ignore-not-found", "-o", "jsonpath={.metadata.uid}") != "" &&
		s.behind("get", object, "--ignore-not-found", "-o", "jsonpath={.metadata.deletionTimestamp}") == ""
}

func (s *kubeScene) authenticates(token string) bool {
	review := sharedCluster(s.t).Admin.Kubectl(s.ctx, "create", "-f", "-", "-o", "jsonpath={.status.authenticated}")
	review.Stdin = strings.NewReader(`{apiVersion: authentication.k8s.io/v1, kind: TokenReview, spec: {token: "` +
		strings.TrimSpace(token) + `"}}`)
	return finish(review).stdout == "true"
}

func (s *kubeScene) states(g grant.Grant) map[string]cleanup.State {
	states := map[string]cleanup.State{}
	for _, entry := range s.receipt(g).Outlives {
		states[entry.Name] = entry.State
	}
	return states
}

func TestWhatWasMadeToGetInGoesWithTheGrantAndNothingElseDoes(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.behind("create", "serviceaccount", "ci")
	g := s.grant("admin", "1h")
	wantWithin(t, "a token Secret", s.applies(fmt.Sprintf(tokenSecret, "lasting")).stderr,
		"curfew: secrets/lasting will be deleted when your access ends at ")
	s.applies(fmt.Sprintf(tokenSecret, "replaced"), "--server-side")
	s.applies(fmt.Sprintf(tokenSecret, "kept"))
	token := s.kubectl("create", "token", "ci")
	wantWithin(t, "a token", token.stderr, "serviceaccounts/ci/token will be deleted")
	s.kubectl("create", "rolebinding", "friend", "--clusterrole=view", "--user=friend")
	s.kubectl("patch", "rolebinding", "friend", "-p", `{"metadata":{"finalizers":["example.com/stay"]}}`)
	for _, name := range []string{"chart", "turned"} {
		s.kubectl("create", "rolebinding", name, "--clusterrole=view", "--serviceaccount="+s.namespace+":ci")
	}
	wantWithin(t, "a binding given to a group", s.kubectl("set", "subject", "rolebinding", "turned", "--group=g").stderr,
		"will be deleted")
	s.kubectl("create", "secret", "generic", "data", "--from-literal=a=b")
	s.kubectl("run", "plain", "--image=busybox")
	s.kubectl("run", "shell", "--image=busybox", "-it", "--attach=false")
	s.kubectl("debug", "plain", "--copy-to=copy", "--image=busybox")
	s.behind("delete", "secret", "replaced")
	s.put(fmt.Sprintf(tokenSecret, "replaced"))
	s.kubectl("get", "secret", "kept", "-o", "yaml")
	var keep string
	harness.Eventually(t, "the read to be on the receipt", func() bool {
		for _, entry := range s.receipt(g).Outlives {
			if entry.Name == "kept" && entry.Risk == receipt.SecretRead { // another entry than the one that made it
				keep = fmt.Sprintf("/tenants/me/grants/%s/receipt/outlives/%s/keep", g.ID, entry.ID)
			}
		}
		return keep != ""
	})
	s.admin.Do(http.MethodPost, keep, `{}`).Want(http.StatusUnprocessableEntity)
	s.admin.Do(http.MethodPost, keep, `{"note":"The pipeline needs it"}`).Want(http.StatusOK)
	s.revoke(g)
	harness.Eventually(t, "the clean-up", func() bool { return len(s.admin.Events(audit.GrantCleanup)) == 6 })
	for object, want := range map[string]bool{
		"secret/lasting": false, "rolebinding/friend": false, "rolebinding/turned": false, "pod/shell": false,
		"pod/copy": false, "secret/replaced": true, "secret/kept": true, "secret/data": true, "rolebinding/chart": true,
		"pod/plain": true,
	} {
		if s.exists(object) != want {
			t.Errorf("%s exists: %t", object, !want)
		}
	}
	if s.authenticates(token.stdout) || !s.authenticates(s.behind("create", "token", "ci")) {
		t.Error("the token that was minted under the grant still works, or no token does")
	}
	want := map[string]cleanup.State{
		"lasting": cleanup.Removed, "ci": cleanup.Removed, "friend": cleanup.Removed, "turned": cleanup.Removed,
		"shell": cleanup.Removed, "copy": cleanup.Removed, "replaced": cleanup.Gone, "kept": cleanup.Kept,
		"chart": cleanup.Present, "plain": cleanup.Present,
	}
	if got := s.states(g); !maps.Equal(got, want) {
		t.Errorf("the receipt says %v", got)
	}
	s.admin.Page("/admin/people/"+s.ana.Account.ID.String(), "What remains from their grants", "pods/plain")
	s.behind("delete", "rolebinding/chart", "pod/plain", "--force")
	s.sync()
	s.curfew.Clock.Advance(time.Second)
	s.admin.Page("/admin/grants/"+g.ID.String(), "Checked: nothing remains")
}

func TestTheNoticeNamesWhatWillGoAndACoveringGrantCarriesItAlong(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	g := s.grant("admin", "1h")
	for _, name := range []string{"one", "two"} {
		s.kubectl("create", "rolebinding", name, "--clusterrole=view", "--user=friend")
	}
	s.setLeft(g, 2*time.Minute)
	wantWithin(t, "the notice", s.kubectl("get", "configmaps").stderr, "will then be deleted")
	covering := s.admin.Grant(s.ana, "prod", "cluster-admin", "*", "1h")
	s.revoke(g)
	harness.Eventually(t, "the covering grant to carry them along", func() bool {
		held := harness.Decode[struct{ Grants []grant.Grant }](s.ana.Get("/me/grants")).Grants
		return len(held[0].WillDelete) == 2
	})
	s.revoke(covering)
	harness.Eventually(t, "the clean-up", func() bool { return len(s.admin.Events(audit.GrantCleanup)) == 2 })
}

func TestAPatternCleansUpThroughAConnectorInANamespaceThatHasSinceBeenProtected(t *testing.T) {
	t.Parallel()
	s, config := newConnectorScene(t, harness.Start(t))
	config.Roles = "admin"
	harness.Connect(t, config)
	grantPattern := func(holder *harness.Client) grant.Grant {
		return harness.Decode[struct{ Grant grant.Grant }](s.admin.Create("/tenants/me/grants", harness.JSON(grant.Draft{
			AccountID: &holder.Account.ID, Cluster: "prod", Role: "admin", Namespaces: []string{s.namespace + "*"},
			End: grant.End{Duration: "1h"},
		}))).Grant
	}
	g := grantPattern(s.ana)
	s.awaitAllowed(s.pods)
	s.kubectl("create", "rolebinding", "friend", "--clusterrole=view", "--user=friend")
	bo := s.admin.Colleague("bo@acme.example", actor.Member)
	grantPattern(bo)
	s.admin.Do(http.MethodPatch, s.clusterPath(), `{"protected_namespaces":["`+s.namespace+`"]}`).Want(http.StatusOK)
	s.revoke(g)
	harness.Eventually(t, "the clean-up", func() bool { return len(s.admin.Events(audit.GrantCleanup)) == 1 })
	world.Equal(t, "the binding exists", s.exists("rolebinding/friend"), false)
	// He has the same group, whose binding clean-up has just put back.
	newKubeUser(t, bo.Kubeconfig(), s.namespace).get(s.pods).Want(http.StatusForbidden)
}

func TestWhatAGrantWithoutCleanupAllowsStays(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.behind("create", "serviceaccount", "ci")
	s.grant("developer", "")
	timed := s.grant("admin", "1h")
	if made := s.applies(fmt.Sprintf(tokenSecret, "standing")); made.err != nil || made.stderr != "" {
		t.Errorf("under a permanent grant: %+v", made)
	}
	s.kubectl("create", "rolebinding", "friend", "--clusterrole=view", "--user=friend")
	s.revoke(timed)
	harness.Eventually(t, "the clean-up", func() bool { return !s.exists("rolebinding/friend") })
	if !s.exists("secret/standing") {
		t.Error("the Secret was deleted")
	}
}

func TestNobodyElseWritesABindingForCurfewsNames(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("admin", "1h")
	const own, why = "curfew:acme:ana@acme.example", "only Curfew writes bindings"
	s.kubectl("create", "rolebinding", "b", "--clusterrole=view", "--user=friend")
	s.kubectl("annotate", "rolebinding", "b", "name=harmless")
	subjects := `[{"kind":"User","name":"` + own + `"}]`
	for _, command := range [][]string{
		{"create", "rolebinding", "c", "--clusterrole=view", "--user=" + own},
		{"set", "subject", "rolebinding", "b", "--group=curfew:x"},
		{"patch", "rolebinding", "b", "--type=merge", "-p", `{"subjects":` + subjects + `}`},
		{
			"patch", "rolebinding", "b", "--type=json", "-p", `[{"op":"replace","path":"/subjects/0/name","value":"` + own +
				`"}]`,
		},
		{"patch", "rolebinding", "b", "--type=json", "-p",
			`[{"op":"copy","from":"/metadata/annotations/name","path":"/subjects/0/name"}]`},
		{"patch", "rolebinding", "b", "--type=json", "-p",
			`[{"op":"add","path":"/subjects/-","value":` + subjects[1:len(subjects)-1] +
				`},{"op":"remove","path":"/subjects/1"}]`},
	} {
		wantWithin(t, strings.Join(command, " "), s.refused(command...), why)
	}
	manifest := `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: d},
  roleRef: {kind: ClusterRole, name: view}, subjects: ` + subjects + `}`
	wantWithin(t, "a server-side apply", s.applies(manifest, "--server-side").stderr, why)

	s.put(manifest)
	s.sync()
	s.admin.Get("/me/notifications").Want(http.StatusOK, "foreign_binding")
	s.admin.Page("/admin/audit/access", "The binding d, which Curfew did not make")
	s.behind("delete", "rolebinding", "d")
}

func TestTheNarrowRolesDoTheirJobAndReadNoSecrets(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("viewer", "1h")
	wantWithin(t, "nodes", s.refused("get", "nodes"), "the role cluster-viewer on")
	s.behind("create", "deployment", "web", "--image=web", "--replicas=0")
	wantWithin(t, "scaling", s.refused("scale", "deployment", "web", "--replicas=0"), "the role operator on")
	s.grant("operator", "1h")
	s.grant("debugger", "1h")
	s.admin.Grant(s.ana, "prod", "cluster-viewer", "*", "1h")
	s.kubectl("get", "nodes,storageclasses,customresourcedefinitions")
	s.kubectl("scale", "deployment", "web", "--replicas=0")
	s.kubectl("exec", s.pod.Name, "--", "true")
	wantWithin(t, "Secrets", s.refused("get", "secrets"), "the role developer on")
	wantWithin(t, "a custom resource", s.refused("get", "--raw",
		"/apis/example.com/v1/namespaces/"+s.namespace+"/widgets"),
		"aggregate-to-view=true")
}

func TestCheckingAReceiptBindsNothingOutsideTheGrant(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	g := harness.Decode[struct{ Grant grant.Grant }](s.admin.Create("/tenants/me/grants", harness.JSON(grant.Draft{
		AccountID: &s.ana.Account.ID, Cluster: "prod", Role: "developer", Namespaces: []string{"elsewhere-*"},
		End: grant.End{Duration: "1h"},
	}))).Grant
	abandoned := world.Call(s.ana.Account.Actor("", ""), s.curfew.Clock.Now(), 499, audit.Details{
		Verb: "get", Resource: "secrets", Namespace: s.namespace, Name: "db", Grants: []uuid.UUID{g.ID},
	})
	world.Equal(t, "storing the call", audit.Store(s.ctx, s.curfew.DB, abandoned), nil)
	world.Equal(t, "the Secret", s.states(g)["db"], cleanup.Unknown)
	wantText(t, "bindings", s.behind("get", "rolebindings", "-o", "jsonpath={.items[*].metadata.name}"), "")
}
