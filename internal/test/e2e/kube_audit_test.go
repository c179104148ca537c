package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

// answered waits for the newest matching cluster request to have its status.
func (s *kubeScene) answered(match func(audit.Event) bool) (event audit.Event) {
	s.t.Helper()
	harness.Eventually(s.t, "an audit event", func() bool {
		events := s.admin.Events(audit.KubeRequest)
		if i := slices.IndexFunc(events, match); i >= 0 {
			event = events[i]
		}
		return event.Status != 0
	})
	return event
}

func TestAClusterRequestIsAuditedWithItsAnswerAndTheClustersOwnID(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.get(s.pods + "/before%00%ff").Want(http.StatusForbidden)
	g := s.grant("developer", "8h")
	s.kubectl("exec", "web", "--", "echo", "two words")
	s.post("/api/v1/namespaces/"+s.namespace+"/secrets", `{"metadata":{"name":"db"},"stringData":{"password":"hunter2"}}`).
		Want(http.StatusCreated)
	s.get(s.pods + "/nope").Want(http.StatusNotFound)

	exec := s.answered(func(e audit.Event) bool { return e.Subresource == "exec" })
	wantText(t, "exec", fmt.Sprintf("%s %s %s %s/%s/%s %q %d %v", exec.Actor, exec.Address, exec.Cluster,
		exec.Namespace, exec.Resource, exec.Name, exec.Command, exec.Status, exec.Grants),
		fmt.Sprintf(`ana@acme.example 127.0.0.1 prod %s/pods/web ["echo" "two words"] 101 [%s]`, s.namespace, g.ID))
	read := s.answered(func(e audit.Event) bool { return e.Name == "nope" })
	wantText(t, "read", fmt.Sprint(read.Verb, read.Status), "get404")
	refused := s.answered(func(e audit.Event) bool { return e.Name == "before\uFFFD\uFFFD" })
	wantText(t, "refusal", fmt.Sprint(refused.Status, refused.Reason, refused.AuditID), "403no_grant")

	harness.Eventually(t, "the cluster's record", func() bool {
		records, err := sharedCluster(t).Requests(read.AuditID)
		must(t, err)
		return len(records) == 1 && records[0].ImpersonatedUser.Username == anaInCluster
	})
	s.admin.Get("/tenants/me/audit?limit=500").Without("hunter2", s.config.BearerToken)
	harness.Eventually(t, "the token's last use", func() bool {
		tokens := harness.Decode[struct {
			Tokens []struct {
				ID       uuid.UUID
				LastUsed string `json:"last_used_at"`
			}
		}](s.ana.Get("/me/tokens")).Tokens
		return tokens[0].ID == *exec.TokenID && tokens[0].LastUsed != ""
	})
}

func TestWhatCannotBeAuditedFirstIsNotForwardedAndReadsWaitTheirTurn(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("developer", "")
	alter := func(change string) {
		_, err := f.curfew.DB.Exec(f.ctx, "ALTER TABLE audit_events "+change)
		must(t, err)
	}
	alter("ADD CONSTRAINT broken CHECK (action <> 'kube.request')")
	f.post(f.pods, "{}").Want(http.StatusServiceUnavailable)
	f.get("/api/v1/secrets").Want(http.StatusServiceUnavailable)
	f.get(f.pods+"/web/exec?command=sh", toWebSocket...).Want(http.StatusServiceUnavailable)
	f.get(f.pods + "/web/proxy/").Want(http.StatusServiceUnavailable)
	f.wantNothingForwarded()

	f.get(f.pods + "/meanwhile").Without("curfew: ")
	harness.Eventually(t, "a batch to fail", func() bool {
		return strings.Contains(f.curfew.Log.String(), "cannot store audit events")
	})
	alter("DROP CONSTRAINT broken")
	f.answered(func(e audit.Event) bool { return e.Name == "meanwhile" })
}

func TestCodeInTheProcessTakesTheSamePathWithSomeOfTheGrants(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	viewer, secrets := s.grant("viewer", ""), "/api/v1/namespaces/"+s.namespace+"/secrets"
	s.grant("developer", "")
	s.awaitAllowed(secrets)
	caller := gateway.Caller{
		AccountID: s.ana.Account.ID, Only: func(id uuid.UUID) bool { return id == viewer.ID },
		ClusterID: harness.Decode[struct{ Clusters []cluster.Cluster }](s.admin.Get("/tenants/me/clusters")).Clusters[0].ID,
	}
	s.client, s.config.Host = &http.Client{Transport: s.curfew.Gateway.Transport(caller)}, ""
	s.get(s.pods).Want(http.StatusOK, `"web"`)
	s.get(secrets).Want(http.StatusForbidden)
	if e := s.answered(func(e audit.Event) bool {
		return e.Resource == "secrets"
	}); len(e.Grants) != 1 || e.TokenID != nil {
		t.Errorf("audited as %+v", e)
	}

	s.revoke(viewer)
	_, err := s.client.Do(s.request(http.MethodGet, s.pods, nil)) //nolint:bodyclose // there is no answer
	if refusal, ok := errors.AsType[*gateway.Refusal](err); !ok || refusal.Reason != gateway.GrantRevoked {
		t.Errorf("after the revoke: %v", err)
	}
}
