package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

func TestAPersonListsAndWatchesAcrossTheirOwnNamespaces(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	prefix := s.namespace + "-"
	put := func(namespace, name string) {
		must(t, sharedCluster(t).Do(t.Context(), http.MethodPost, "/api/v1/namespaces/"+prefix+namespace+"/configmaps",
			corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"in": namespace}}}, nil))
	}
	for _, namespace := range []string{"a", "b", "c", "x"} {
		must(t, sharedCluster(t).CreateNamespace(t.Context(), prefix+namespace))
		for _, name := range []string{"1", "2", "3"} {
			put(namespace, namespace+name)
		}
	}
	draft := grant.Draft{AccountID: &s.ana.Account.ID, End: grant.End{Duration: "1h"}}.
		For(grant.Typed("prod", "", "viewer", prefix+"*, !"+prefix+"x"))
	s.admin.Create("/tenants/me/grants", harness.JSON(draft))

	own := s.kubectl("get", "namespaces", "-o", "name", "--chunk-size=2")
	wantText(t, "namespaces", strings.ReplaceAll(own.stdout, "namespace/"+prefix, ""), "a\nb\nc\n")
	wantText(t, "the warning", own.stderr,
		"Warning: curfew: this answer is partial: it covers only the namespaces that you have access to\n")
	table := s.kubectl("get", "ns", "--no-headers", "-l", "kubernetes.io/metadata.name="+prefix+"b").stdout
	wantText(t, "a table with a selector", strings.Join(strings.Fields(table)[:2], " "), prefix+"b Active")
	for _, size := range []string{"2", "4", "500"} {
		got := s.kubectl("get", "cm", "-A", "-l", "in", "--chunk-size="+size, "-o", "jsonpath={.items[*].metadata.name}")
		wantText(t, "pages of "+size, got.stdout, "a1 a2 a3 b1 b2 b3 c1 c2 c3")
	}
	wantWithin(t, "a table", s.kubectl("get", "cm", "-A", "-l", "in=c").stdout, prefix+"c   c3")
	wantWithin(t, "completion", finish(s.shell.Kubectl(s.ctx, "__complete", "get", "pods", "-n", prefix)).stdout,
		prefix+"c")
	wantText(t, "k9s's question", s.kubectl("auth", "can-i", "list", "pods", "-A").stdout, "yes\n")
	wantWithin(t, "what the role does not allow", s.refused("get", "secrets", "-A"), "cannot list resource")
	wantWithin(t, "what is in no namespace", s.refused("get", "nodes"), "cannot list resource")

	config := *s.config
	config.ContentType = "application/vnd.kubernetes.protobuf"
	config.AcceptContentTypes = config.ContentType
	scheme := runtime.NewScheme()
	must(t, corev1.AddToScheme(scheme))
	config.APIPath, config.GroupVersion = "/api", &corev1.SchemeGroupVersion
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	client, err := rest.RESTClientFor(&config)
	must(t, err)
	var namespaces corev1.NamespaceList
	var listed corev1.ConfigMapList
	must(t, client.Get().Resource("namespaces").Do(s.ctx).Into(&namespaces))
	err = client.Get().Resource("configmaps").Param("labelSelector", "in").Do(s.ctx).Into(&listed)
	if must(t, err); len(listed.Items) != 9 || len(namespaces.Items) != 3 {
		t.Fatalf("in protobuf: %d ConfigMaps and %d namespaces", len(listed.Items), len(namespaces.Items))
	}
	put("x", "unseen")
	put("c", "between")
	watcher, err := client.Get().Resource("configmaps").Param("labelSelector", "in").Param("watch", "true").
		Param("resourceVersion", listed.ResourceVersion).Watch(s.ctx)
	must(t, err)
	defer watcher.Stop()
	wantText(t, "the first event", (<-watcher.ResultChan()).Object.(*corev1.ConfigMap).Name, "between")
	inJSON := s.open(http.StatusOK, "/api/v1/configmaps?watch=1")
	s.grant("viewer", "1h")
	if last := <-watcher.ResultChan(); last.Type != watch.Error ||
		!apierrors.IsResourceExpired(apierrors.FromObject(last.Object)) {
		t.Errorf("after a new namespace the watch gave %+v", last)
	}
	events, err := io.ReadAll(inJSON)
	must(t, err)
	wantWithin(t, "the end in JSON", string(events), `"code":410`)

	s.grant("cluster-admin", "1h")
	for resource, want := range map[string]string{"nodes": "no", "clusterroles": "no", "roles": "yes", "secrets": "yes"} {
		answer := finish(s.shell.Kubectl(s.ctx, "auth", "can-i", "list", resource, "-A")).stdout
		wantText(t, "whether a namespace's cluster-admin can list "+resource, strings.TrimSpace(answer), want)
	}

	bot := harness.Decode[struct{ Account account.Account }](
		s.admin.Create("/tenants/me/accounts", `{"kind":"bot","name":"ci"}`)).Account
	draft.AccountID = &bot.ID
	s.admin.Create("/tenants/me/grants", harness.JSON(draft))
	file := filepath.Join(t.TempDir(), "kubeconfig")
	must(t,
		os.WriteFile(file, []byte(s.admin.Create("/tenants/me/accounts/"+bot.ID.String()+"/kubeconfig", "").Body), 0o600))
	newKubeUser(t, file, "").get("/api/v1/configmaps").Want(http.StatusForbidden).Without("would allow")
}

func TestFromAFileToARefusalToTheAccess(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	admin, ana := newLaptop(t, "").as(s.curfew, s.admin), newLaptop(t, "").as(s.curfew, s.ana)
	text := fmt.Sprintf(`clusters: [{name: prod, labels: {env: prod}}]
groups: [{name: team, members: [ana@acme.example]}]
rules: [{name: take, group: team, cluster_selector: env=prod, role: developer, namespace: %[1]s,
  at_once: 2h, per_day: 8h}]
grants: [{name: read, group: team, cluster_selector: env=prod, role: viewer, namespace: %[1]s, permanent: true}]
`, s.namespace)
	admin.fails(admin.curfew("apply", "-f", admin.write("bad.yaml", strings.Replace(text, "viewer", "veiwer", 1))),
		"bad.yaml, line 5 (role): ", "Did you mean “viewer”?")
	admin.works(admin.curfew("apply", "-f", admin.write("access.yaml", text)), "+ create grant read: team has viewer")
	exported := admin.write("export.yaml", admin.works(admin.curfew("export"), "name: take").stdout)
	admin.works(admin.curfew("apply", "--prune", "--dry-run", "-f", exported), "No changes")
	s.admin.Page("/admin/grants", "In a file")
	s.curfew.Stranger().Get("/config.schema.json").Want(http.StatusOK, "cluster_selector")

	secrets := "/api/v1/namespaces/" + s.namespace + "/secrets"
	s.get(secrets).Want(http.StatusForbidden, `"reason":"Forbidden"`, `"kind":"secrets"`,
		"the role developer on namespace "+s.namespace+" would allow this, and a rule gives it to you at once for up to 2h")
	ana.works(ana.curfew("request", "--last", "-d", "3h", "-r", "debug"), "list secrets", "at most 2h")
	ana.works(ana.curfew("status"), "env=prod (prod)", "Pending:", "To take:")
	admin.works(admin.curfew("requests"), "ana@acme.example", "debug")
	admin.works(admin.curfew("approve", "ana@acme.example", "-d", "30m"), "Approved")
	s.get(secrets).Want(http.StatusOK)
	admin.works(admin.curfew("revoke", "ana@acme.example"), "Revoked")
	s.get(secrets).Want(http.StatusForbidden)

	start := s.curfew.Clock.Now().Add(time.Minute)
	admin.works(admin.curfew("grant", "group:team", "--cluster", "prod", "--role", "admin", "-n", s.namespace, "-d", "1h",
		"--starts-at", start.Format(time.RFC3339)), "scheduled")
	admin.works(admin.curfew("grants", "team"), "scheduled", "active")
	s.get(secrets).Want(http.StatusForbidden)
	s.curfew.Clock.Advance(time.Minute)
	s.get(secrets).Want(http.StatusOK)
}
