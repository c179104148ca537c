package e2e

import (
	"net/http"
	"path"
	"testing"

	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

func TestAWideGrantFollowsNamespacesLabelsAndProtection(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	prod := "/tenants/me/clusters/" + harness.Decode[struct{ Clusters []cluster.Cluster }](
		s.admin.Get("/tenants/me/clusters")).Clusters[0].ID.String()
	prefix := s.namespace + "-"
	pods := func(name string) string { return "/api/v1/namespaces/" + prefix + name + "/pods" }
	for _, name := range []string{"a", "pci"} {
		must(t, sharedCluster(t).CreateNamespace(t.Context(), prefix+name))
	}
	form := []string{
		"account_id", "ana@acme.example", "cluster", "prod", "cluster_selector", "env=prod", "role", "viewer",
		"namespace", prefix + "*, !" + prefix + "pci", "duration", "1h",
	}
	s.admin.Submit("/admin/grants/new", form...).Want(http.StatusOK, "No cluster matches now")
	s.admin.Submit("/admin/grants/new", append(form, "previewed", "env=prod/viewer/"+form[9])...).
		Want(http.StatusSeeOther)
	s.admin.Page("/admin/grants", "0 clusters")
	s.get(pods("a")).Want(http.StatusForbidden, "no grant on prod")

	s.admin.Submit("/admin/clusters/"+path.Base(prod)+"/labels", "labels",
		"env=prod", "protected_namespaces", "kube-system").
		Want(http.StatusOK, "will gain access", "ana@acme.example")
	s.admin.Do(http.MethodPatch, prod, `{"labels":{"env":"prod"}}`).Want(http.StatusOK, `"gained"`)
	s.get(pods("a")).Want(http.StatusOK)
	s.get(pods("pci")).Want(http.StatusForbidden)
	s.ana.Page("/", "1 cluster, 1 namespace")

	must(t, sharedCluster(t).CreateNamespace(t.Context(), prefix+"b"))
	harness.Eventually(t, "the new namespace", func() bool { return s.get(pods("b")).Status == http.StatusOK })
	inA, inB := s.open(http.StatusOK, pods("a")+"?watch=1"), s.open(http.StatusOK, pods("b")+"?watch=1")
	s.admin.Do(http.MethodPatch, prod, `{"protected_namespaces":["`+prefix+`b"]}`).Want(http.StatusOK)
	s.awaitEnd(inB)
	s.get(pods("b")).Want(http.StatusForbidden)
	s.get(pods("a")).Want(http.StatusOK)

	s.admin.Do(http.MethodPatch, prod, `{"labels":{}}`).Want(http.StatusOK, `"lost"`)
	s.awaitEnd(inA)
	s.get(pods("a")).Want(http.StatusForbidden, "as viewer on namespaces "+prefix+"*, !"+prefix+"pci stopped at",
		"labels no longer match")
}
