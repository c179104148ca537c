package binding

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/google/uuid"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/curfew/curfew/internal/kube/binding/bindingsql"
	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/kube/upstream"
)

var (
	clusterID, otherCluster = uuid.New(), uuid.New()

	namespaces = rapid.SampledFrom([]string{"apps", "web", "kube-system", "kube-public"})
	needs      = rapid.Custom(func(t *rapid.T) Need {
		clusterRole := rapid.SampledFrom([]string{View, "edit", Admin, ClusterAdmin}).Draw(t, "role")
		scopes := rapid.SampledFrom([]string{"*", "apps", "kube-system", "apps, web", "apps, kube-system", "kube-*", "a*"})
		return Need{uuid.NewSHA1(clusterID, []byte(clusterRole)), clusterRole, scopes.Draw(t, "scope")}
	})
)

// bindingIn gives the binding that serves a need in a namespace.
func bindingIn(cluster uuid.UUID, need Need, namespace string) object {
	if scope.IsList(need.Namespace) {
		return need.member(cluster, listKey(need.Namespace), namespace)
	}
	return need.object(cluster)
}

func TestABindingNamesItsNeedsGroupAndBelongsToOneCluster(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		need := needs.Draw(t, "need")
		made := bindingIn(clusterID, need, namespaces.Draw(t, "namespace"))
		if len(made.Subjects) != 1 || made.Subjects[0].Name != Group(clusterID, need.RoleID, need.Namespace) ||
			!IsCurfews(made.Subjects[0]) {
			t.Fatalf("it binds %+v", made.Subjects)
		}
		if roleID, _, ok := readName(clusterID, made.Name); !ok || roleID != need.RoleID || ours(otherCluster, made) {
			t.Fatalf("%s is misread", made.Name)
		}
		made.Name += "-copy"
		if ours(clusterID, made) {
			t.Fatal("a copy with its labels counts as Curfew's")
		}
	})
}

func TestTwoNeedsShareNoGroupAndNoBinding(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		one, other, namespace := needs.Draw(t, "one"), needs.Draw(t, "other"), namespaces.Draw(t, "namespace")
		a, b := bindingIn(clusterID, one, namespace), bindingIn(clusterID, other, namespace)
		if one != other && (pathOf(a) == pathOf(b) || a.Subjects[0] == b.Subjects[0]) {
			t.Fatalf("%s binds %s, and %s binds %s", pathOf(a), a.Subjects[0].Name, pathOf(b), b.Subjects[0].Name)
		}
	})
}

func TestAConnectorMakesCurfewsBindingsExactlyWhenTheyFitItsCeiling(t *testing.T) {
	t.Parallel()
	limit, err := ceiling.Settings{Roles: "view,edit", ClusterWideRoles: "view", DenyNamespaces: "kube-*"}.Parse()
	if err != nil {
		t.Fatal(err)
	}
	policy := Policy{Workspace: "acme", ClusterID: clusterID, Ceiling: limit}
	rapid.Check(t, func(t *rapid.T) {
		allowed := func(made object) bool {
			body, _ := json.Marshal(made) // nothing in it fails to encode
			_, err := policy.CheckOwnCall(http.MethodPost, collectionOf(made), body)
			return err == nil
		}
		need, namespace := needs.Draw(t, "need"), namespaces.Draw(t, "namespace")
		made := bindingIn(clusterID, need, namespace)
		fits := !strings.HasPrefix(made.Namespace, "kube-") &&
			(need.ClusterRole == View || need.ClusterRole == "edit" && made.Namespace != "")
		if allowed(made) != fits {
			t.Fatalf("%s on %q is allowed: %t", need.ClusterRole, made.Namespace, !fits)
		}
		as := upstream.Identity{User: User("acme", "ana@acme.example"), Groups: []string{made.Subjects[0].Name}}
		if err := policy.CheckIdentity(as); err != nil {
			t.Fatal(err)
		}
		made.Subjects = append(made.Subjects, rbacv1.Subject{Kind: rbacv1.UserKind, Name: "friend"})
		if allowed(made) || allowed(bindingIn(otherCluster, need, namespace)) {
			t.Fatal("a binding with another subject, or another cluster's, is allowed")
		}
	})
}

func TestAListIsBoundOnlyWhereItReachesAndTheCeilingAllows(t *testing.T) {
	t.Parallel()
	limit, err := ceiling.Settings{Roles: "any", ClusterWideRoles: "any", DenyNamespaces: "pay-pci"}.Parse()
	if err != nil {
		t.Fatal(err)
	}
	cluster := targetCluster{bindingsql.ClusterRow{Protected: []string{"pay-keys"}}, limit}
	existing := func() (all []namespace, _ error) {
		for _, name := range []string{"web", "pay-a", "pay-b", "pay-keys", "pay-pci", "pay-leaving"} {
			all = append(all, namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
		}
		all[5].DeletionTimestamp = new(metav1.Now())
		return all, nil
	}
	for list, want := range map[string]string{
		"pay-*": "pay-a pay-b", "pay-*, !pay-b": "pay-a", "pay-keys, web": "pay-keys web", "absent, web": "web",
	} {
		got, _ := cluster.targets(bindingsql.NeedsRow{ClusterRole: View, Namespace: list}, existing)
		if strings.Join(got, " ") != want {
			t.Errorf("%s is bound in %v", list, got)
		}
	}
	got, trouble := cluster.targets(
		bindingsql.NeedsRow{ClusterRole: View, Namespace: "pay-*, web", Reached: []string{"pay-a", "pay-keys"}},
		func() ([]namespace, error) { return nil, errors.New("forbidden") })
	if strings.Join(got, " ") != "pay-a web" || trouble.Problem == "" {
		t.Errorf("without the list of namespaces: %v, %+v", got, trouble)
	}
}

func TestOnlyANeedThatNamesAProtectedNamespaceOrIsClusterAdminChangesIt(t *testing.T) {
	t.Parallel()
	protected := []string{"kube-system"}
	rapid.Check(t, func(t *rapid.T) {
		need := needs.Draw(t, "need")
		asked := authorizationv1.ResourceAttributes{
			Verb:      rapid.SampledFrom([]string{"get", "list", "create", "delete"}).Draw(t, "verb"),
			Resource:  rapid.SampledFrom([]string{"pods", "secrets", "configmaps"}).Draw(t, "resource"),
			Namespace: namespaces.Draw(t, "namespace"),
		}
		views := (asked.Verb == "get" || asked.Verb == "list") && asked.Resource != "secrets"
		var want bool
		switch {
		case asked.Namespace != "kube-system":
		case need.Namespace == "*":
			want = need.ClusterRole != ClusterAdmin && !views
		default: // a single namespace has no binding elsewhere
			want = strings.ContainsAny(need.Namespace, ",*") && !strings.Contains(need.Namespace, "kube-system")
		}
		if need.ExcludedFrom(upstream.RequestFromReview(asked), protected) != want {
			t.Fatalf("excluded: %t", !want)
		}
	})
}

func TestOnlyAdminsMintTokensAndOnlyClusterAdminsReachPodsThroughANode(t *testing.T) {
	t.Parallel()
	mint := upstream.RequestFromReview(authorizationv1.ResourceAttributes{
		Verb: "create", Resource: "serviceaccounts", Subresource: "token", Namespace: "apps",
	})
	proxy := upstream.RequestFromReview(authorizationv1.ResourceAttributes{
		Verb: "create", Resource: "nodes", Subresource: "proxy",
	})
	for clusterRole, want := range map[string][2]bool{
		"edit": {true, true}, Admin: {false, true}, ClusterAdmin: {false, false},
	} {
		need, protected := Need{ClusterRole: clusterRole, Namespace: "*"}, []string{"kube-system"}
		if got := [2]bool{need.Bars(mint, protected), need.Bars(proxy, protected)}; got != want {
			t.Errorf("%s is barred from a token and a node's proxy: %v", clusterRole, got)
		}
	}
}

func TestTheChartHasTheSameClusterRolesAsTheManifests(t *testing.T) {
	t.Parallel()
	if chart, err := os.ReadFile("../../../deploy/connector-chart/roles.yaml"); string(chart) != RolesManifest {
		t.Errorf("the chart's roles.yaml differs: %v", err)
	}
}
