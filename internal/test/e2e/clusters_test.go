package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
)

// asAdmin runs kubectl on the cluster itself, past Curfew.
func asAdmin(t *testing.T, args ...string) string {
	t.Helper()
	o := finish(sharedCluster(t).Admin.Kubectl(t.Context(), args...))
	if o.err != nil {
		t.Fatalf("kubectl %v: %v\n%s", args, o.err, o.stderr)
	}
	return strings.TrimSpace(o.stdout)
}

// scriptedKubeconfig runs the commands that the page gives, and returns the file that they write.
func scriptedKubeconfig(t *testing.T) string {
	gatewayCredential(t) // applies the manifest
	shell := sharedCluster(t).Admin
	script := exec.CommandContext(t.Context(), "sh", "-e", "-c", cluster.KubeconfigScript)
	script.Dir = t.TempDir()
	script.Env = shell.ScriptEnv()
	if o := finish(script); o.err != nil {
		t.Fatal(o.err, o.stderr)
	}
	return filepath.Join(script.Dir, "curfew.kubeconfig")
}

func (s *kubeScene) cluster() cluster.Cluster {
	return harness.Decode[struct{ Clusters []cluster.Cluster }](s.admin.Get("/tenants/me/clusters")).Clusters[0]
}

func (s *kubeScene) sync() {
	s.admin.Do(http.MethodPost, "/tenants/me/clusters/"+s.cluster().ID.String()+"/check", "").Want(http.StatusOK)
}

func bindingsOf(t *testing.T, c cluster.Cluster) string {
	return asAdmin(t, "get", "rolebindings,clusterrolebindings", "-A", "-l", binding.ClusterLabel+"="+c.ID.String(),
		"-o", `jsonpath={range .items[*]}{.metadata.namespace}:{.roleRef.name}:{.subjects[*].kind} {end}`)
}

func TestAddingAClusterSaysWhichCheckFailed(t *testing.T) {
	t.Parallel()
	kube, namespace := sharedCluster(t), newPod(t).Namespace
	admin := harness.Start(t).Workspace("acme")
	add := func(kubeconfig string) harness.Response {
		return admin.Do(http.MethodPost, "/tenants/me/clusters",
			harness.JSON(cluster.Draft{Name: "Prod ", Kubeconfig: kubeconfig}))
	}
	refused := func(kubeconfig, why string) {
		t.Helper()
		add(kubeconfig).Want(http.StatusUnprocessableEntity, `"field":"kubeconfig"`, "throwaway", why)
	}
	gone := httptest.NewTLSServer(nil)
	gone.Close()
	refused(kubecluster.Kubeconfig(gone.URL, kube.CA, "t"), "cannot connect")
	refused(kubecluster.Kubeconfig(kube.URL, nil, "t"), "does not trust the server's certificate")
	refused(kubecluster.Kubeconfig(strings.Replace(kube.URL, "https", "http", 1), kube.CA, "t"),
		"must be an https:// address")
	refused(kubecluster.Kubeconfig(kube.URL, kube.CA, "t"), "refuses the credential")

	asAdmin(t, "-n", namespace, "create", "serviceaccount", "weak")
	weak := kubecluster.Kubeconfig(kube.URL, kube.CA, asAdmin(t, "-n", namespace, "create", "token", "weak"))
	allow := func(name string, rule ...string) {
		asAdmin(t, append([]string{"create", "clusterrole", namespace + name}, rule...)...)
		asAdmin(t, "create", "clusterrolebinding", namespace+name, "--clusterrole",
			namespace+name, "--serviceaccount", namespace+":weak")
	}
	refused(weak, "may not impersonate")
	allow("-act", "--verb=impersonate", "--resource=users,groups")
	allow("-manage", "--verb=get,list,create,update,delete", "--resource=rolebindings,clusterrolebindings")
	refused(weak, "attempting to grant RBAC permissions") // it may create bindings, but lacks bind
	admin.Get("/tenants/me/clusters").Want(http.StatusOK, `"clusters":[]`)

	allow("-bind", "--verb=get,bind", "--resource=clusterroles")
	made := harness.Decode[struct{ Cluster cluster.Cluster }](add(weak).Want(http.StatusCreated)).Cluster
	if made.Name != "prod" || !made.Healthy || made.Context != "throwaway" || made.CredentialExpiresAt == nil {
		t.Errorf("got %+v", made)
	}
	add(weak).Want(http.StatusConflict)

	asAdmin(t, "delete", "clusterrolebinding", namespace+"-act")
	admin.Do(http.MethodPost, "/tenants/me/clusters/"+made.ID.String()+"/check", "").
		Want(http.StatusOK, `"problem":"impersonate"`)
	admin.Page("/admin/clusters", "Cannot impersonate", "Ends in")
}

func TestAKubeconfigRunsNoProgramAndReadsNoFileOnTheServer(t *testing.T) {
	t.Parallel()
	kube, dir := sharedCluster(t), t.TempDir()
	admin := harness.Start(t).Workspace("acme")
	ran, tokenFile := filepath.Join(dir, "ran"), filepath.Join(dir, "token")
	must(t, os.WriteFile(tokenFile, []byte(kube.Token), 0o600))
	for user, why := range map[string]string{
		fmt.Sprintf(
			`{exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: touch, args: [%q]}}`, ran,
		): "runs no programs",
		fmt.Sprintf(`{tokenFile: %q}`, tokenFile): "reads none",
	} {
		kubeconfig := fmt.Sprintf(`{contexts: [{name: c, context: {cluster: c, user: u}}], clusters: [{name: c, `+
			`cluster: {server: %q, insecure-skip-tls-verify: true}}], users: [{name: u, user: %s}]}`, kube.URL, user)
		admin.Do(http.MethodPost, "/tenants/me/clusters", harness.JSON(cluster.Draft{
			Name: "prod", Kubeconfig: "---\n" + kubeconfig,
		})).Want(http.StatusUnprocessableEntity, why)
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("the plugin ran")
	}
}

func TestBindingsAreMadeRepairedAndPruned(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	prod, namespace := s.cluster(), s.pod.Namespace
	first, second := s.grant("viewer", "1h"), s.admin.Grant(s.admin, "prod", "viewer", namespace, "1h")
	want := namespace + ":view:Group"
	wantText(t, "two grants' bindings", bindingsOf(t, prod), want)

	name := asAdmin(t, "-n", namespace, "get", "rolebindings", "-o", "jsonpath={.items[0].metadata.name}")
	for what, tamper := range map[string]func(){
		"a subject added": func() { asAdmin(t, "-n", namespace, "set", "subject", "rolebinding", name, "--user=mallory") },
		"deleted":         func() { asAdmin(t, "-n", namespace, "delete", "rolebinding", name) },
		"another role": func() {
			_ = sharedCluster(t).Admin.Kubectl(t.Context(), "-n", namespace, "delete", "rolebinding", name).Run()
			// The repair job may win the race to make it again, which is as good.
			_ = sharedCluster(t).Admin.Kubectl(t.Context(), "-n", namespace, "create",
				"rolebinding", name, "--clusterrole=admin", "--group=x").Run()
		},
	} {
		tamper()
		s.sync()
		wantText(t, what, bindingsOf(t, prod), want)
	}
	if repairs := s.admin.Events(audit.BindingRepair); len(repairs) < 3 {
		t.Errorf("%d repairs were audited", len(repairs))
	}

	s.revoke(first)
	s.sync()
	wantText(t, "with one grant left", bindingsOf(t, prod), want)
	s.revoke(second)
	harness.Eventually(t, "the job to prune the binding", func() bool { return bindingsOf(t, prod) == "" })
}

func TestAGrantSaysWhyItIsNotInPlaceUntilItIs(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	later := s.pod.Namespace + "-later"
	s.admin.Create("/tenants/me/roles", `{"name":"custom","cluster_role":"`+later+`"}`)
	noNamespace, noRole := s.admin.Grant(s.ana, "prod", "viewer", later, "1h"), s.grant("custom", "1h")
	if noNamespace.Binding.Problem != binding.NoNamespace || noRole.Binding.Problem != binding.NoClusterRole {
		t.Fatalf("got %+v and %+v", noNamespace.Binding, noRole.Binding)
	}
	s.ana.Page("/", "The namespace does not exist", "no ClusterRole named “"+later)
	s.admin.Page("/admin/grants", "Not in place")

	asAdmin(t, "create", "namespace", later)
	asAdmin(t, "create", "clusterrole", later, "--verb=list", "--resource=pods")
	s.sync()
	s.ana.Get("/me/grants").Without(`"binding"`)
	s.kubectl("get", "pods")
	s.kubectl("get", "pods", "-n", later)
}

func TestABindingThatKeepsAccessIsFlaggedOnceAndLeftAlone(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("admin", "1h")
	s.behind("create", "rolebinding", "keep-me", "--clusterrole=admin", "--user=curfew:acme:ana@acme.example")
	s.behind("label", "rolebinding", "keep-me", binding.ClusterLabel+"="+s.cluster().ID.String())
	s.behind("create", "rolebinding", "unrelated", "--clusterrole=view", "--user=curfew:acme-2:ana@acme.example")
	var overlapping sync.WaitGroup
	for range 3 {
		overlapping.Go(s.sync)
	}
	overlapping.Wait()
	s.sync()
	s.admin.Page("/admin/clusters/"+s.cluster().ID.String(), "keep-me", "curfew:acme:ana@acme.example").
		Without("unrelated")
	flagged := 0
	for _, e := range s.admin.Events(audit.BindingForeign) {
		if e.Name == "keep-me" {
			flagged++
		}
	}
	if flagged != 1 {
		t.Errorf("it was audited %d times", flagged)
	}
	s.kubectl("delete", "rolebinding", "keep-me")
	s.sync()
	s.admin.Get(s.clusterPath()).Want(http.StatusOK).Without("keep-me") // on a page, the bell still has the alert
}

func TestADeletedClusterKeepsItsHistoryAndLosesItsCredential(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	stored := func(c cluster.Cluster) (kept bool) {
		must(t,
			s.curfew.DB.QueryRow(t.Context(), "SELECT credential IS NOT NULL FROM clusters WHERE id = $1", c.ID).Scan(&kept))
		return kept
	}
	prod, g := s.cluster(), s.grant("viewer", "")
	s.admin.Delete("/tenants/me/clusters/" + prod.ID.String())
	s.admin.Get("/tenants/me/grants/"+g.ID.String()).Want(http.StatusOK, `"cluster":"prod"`, `"status":"revoked"`)
	harness.Eventually(t, "the credential to be erased", func() bool { return !stored(prod) })
	wantText(t, "its bindings", bindingsOf(t, prod), "")

	again := s.admin.AddCluster("prod", sharedCluster(t).Kubeconfig())
	s.ana.Get("/me/grants").Want(http.StatusOK, `"grants":[]`)
	if s.admin.Delete("/tenants/me/clusters/" + again.ID.String() + "?force=true"); stored(again) {
		t.Error("a forced deletion kept the credential")
	}
}
