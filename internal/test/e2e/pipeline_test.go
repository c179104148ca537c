package e2e

import (
	"crypto/x509"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/token"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestAJobUsesKubectlWithNoStoredSecret(t *testing.T) {
	t.Parallel()
	kube := sharedCluster(t)
	curfew := harness.Start(t, func(c *server.Config) {
		c.AllowedNetworks, c.Roots = []string{"127.0.0.1"}, x509.NewCertPool()
		c.Roots.AppendCertsFromPEM(kube.CA)
	})
	admin, operator := curfew.Workspace("acme"), newLaptop(t, kube.Kubeconfig())
	operator.works(operator.kubectl("create", "namespace", "pipeline"))
	operator.works(operator.kubectl("-n", "pipeline", "create", "serviceaccount", "job"))
	operator.works(operator.kubectl("-n", "pipeline", "create", "configmap", "release"))
	operator.works(operator.kubectl("create", "clusterrolebinding", "issuer",
		"--clusterrole=system:service-account-issuer-discovery", "--group=system:unauthenticated"))
	idToken := func(audience string) string {
		return finish(operator.kubectl("-n", "pipeline", "create", "token", "job", "--audience", audience)).stdout
	}
	admin.AddCluster("prod", kube.Kubeconfig())
	bot := harness.Decode[struct{ Account account.Account }](admin.Create("/tenants/me/accounts",
		`{"kind":"bot","name":"deploy"}`)).Account
	admin.Grant(&harness.Client{Account: bot}, "prod", "viewer", "pipeline", "8h")
	page, route := "/admin/people/"+bot.ID.String(), "/tenants/me/accounts/"+bot.ID.String()
	const subject = "system:serviceaccount:pipeline:job"
	admin.Submit(page+"/trusts", "preset", "github", "github_repository_id", "acme/app").
		Want(http.StatusUnprocessableEntity, "which is a number", `value="acme/app"`)
	admin.Submit(page+"/trusts", "preset", "github", "github_repository_id", "42", "github_ref", "main").
		Want(http.StatusUnprocessableEntity, "Write refs/heads/main for a branch")
	admin.Submit(page+"/trusts", "preset", "gitlab", "gitlab_project_id", "7", "gitlab_ref_path", "refs/tags/v*").
		Want(http.StatusSeeOther)
	admin.Page(page, "project_id=7, ref_path=refs/tags/v*, ref_protected=true")
	admin.Delete(route + "/trusts/" + firstID.FindStringSubmatch(admin.Get(route + "/trusts").Body)[1])
	admin.Submit(page+"/trusts", "issuer", kube.URL, "claims", "sub="+subject).Want(http.StatusSeeOther)

	job := newLaptop(t, "").with("CURFEW_URL="+curfew.URL(), "CURFEW_TENANT=acme", "CURFEW_BOT=deploy")
	job.fails(job.curfew("kubeconfig"), "no ID token")
	job.fails(job.with("CURFEW_ID_TOKEN="+idToken("elsewhere")).curfew("kubeconfig"), "was refused")
	admin.Page(page, "The claim aud did not match", "elsewhere")

	var asked atomic.Int32
	github := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else if r.Header.Get("Authorization") == "Bearer runner" && r.FormValue("api-version") == "2.0" {
			fmt.Fprintf(w, `{"value":%q}`, strings.TrimSpace(idToken(r.FormValue("audience"))))
		}
	}))
	defer github.Close()
	job = job.with("ACTIONS_ID_TOKEN_REQUEST_URL="+github.URL+"?api-version=2.0", "ACTIONS_ID_TOKEN_REQUEST_TOKEN=runner")
	job.works(job.curfew("kubeconfig"), "prod")
	wantText(t, "warnings", job.works(job.kubectl("get", "configmaps"), "release").stderr, "")
	harness.Eventually(t, "the job's call in the audit", func() bool {
		calls := admin.Events(audit.KubeRequest)
		return len(calls) > 0 && calls[0].Pipeline.Subject == subject
	})

	exchanges := len(admin.Events(audit.TrustExchange))
	job.works(job.kubectl("get", "configmaps"), "release")
	admin.Do(http.MethodPatch, route, `{"role":"admin"}`).Want(http.StatusOK)
	job.works(job.curfew("apply", "-f", job.write("access.yaml", `
groups: [{name: deployers, members: ["bot:deploy"]}]
rules:
  - {name: deploy, group: deployers, cluster: prod, role: developer, namespace: pipeline, at_once: 20m, per_day: 1h}
`)), "3 created")
	job.write("runbooks/rollback.md", "# Rolling back\n\nRun helm rollback.\n")
	job.works(job.curfew("knowledge", "sync", "runbooks"))
	admin.Get("/documents").Want(http.StatusOK, "runbooks/rollback.md")
	job.works(job.curfew(append([]string{"run", "--cluster=prod", "--role=developer", "-n", "pipeline", "--"},
		job.kubectl("delete", "configmap", "absent", "--ignore-not-found").Args...)...), "Approved", "Gave back")
	world.Equal(t, "exchanges for five more commands", len(admin.Events(audit.TrustExchange)), exchanges)

	fromFile := job.with("CURFEW_ID_TOKEN_FILE=" + job.write("id-token", idToken(curfew.URL())))
	held := regexp.MustCompile(`curfew_kube_[^"]+`).FindString(fromFile.works(fromFile.curfew("token")).stdout)
	job.works(job.kubectl("--token", held, "get", "configmaps"), "release")
	admin.Delete(route + "/trusts/" + firstID.FindStringSubmatch(admin.Get(route + "/trusts").Body)[1])
	job.fails(job.kubectl("--token", held, "get", "configmaps"))
	job.fails(job.kubectl("get", "configmaps"))

	stored := harness.Decode[token.Issued](admin.Create(route+"/tokens", ""))
	script := newLaptop(t, "").with("CURFEW_URL="+curfew.URL(), "CURFEW_TOKEN="+stored.Token)
	script.works(script.curfew("kubeconfig"), "prod")
	script.works(script.kubectl("get", "configmaps"), "release")
	held = regexp.MustCompile(`curfew_kube_[^"]+`).FindString(script.works(script.curfew("token")).stdout)
	admin.Delete(route + "/tokens/" + stored.ID.String())
	script.fails(script.kubectl("--token", held, "get", "configmaps"))
}
