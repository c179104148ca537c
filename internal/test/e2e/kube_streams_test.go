package e2e

import (
	"context"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

func TestStreamsAreCutWhenTheirGrantStops(t *testing.T) {
	t.Parallel()
	for how, stop := range map[string]func(*kubeScene, grant.Grant){
		"end":    func(s *kubeScene, g grant.Grant) { s.setLeft(g, 200*time.Millisecond) },
		"revoke": (*kubeScene).revoke,
	} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			s := newKubeScene(t)
			g := s.grant("developer", "1h")
			sessions := []*session{s.watchConfigMaps(), s.followLogs(s.pod)}
			var connections []io.Reader
			for _, protocol := range streamProtocols {
				u := s.over(t, protocol)
				forward, near, far := u.forwardPort(s.pod)
				sessions, connections = append(sessions, u.execShell(), forward), append(connections, near, far)
			}
			stop(s, g)
			sessions[0].await("curfew: your access to prod as developer on namespace " + s.namespace)
			for _, open := range sessions {
				open.ends()
			}
			for _, open := range connections {
				s.awaitEnd(open)
			}
		})
	}
}

func TestAStreamThatOtherGrantsAllowStaysOpen(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	developer := f.grant("developer", "1h")
	watch, logs, shell := f.watchConfigMaps(), f.followLogs(f.pod), f.execShell()
	viewer := f.grant("viewer", "")
	// Answered here, so that a busy machine cannot miss the deadline. The next test asks the real cluster.
	asked := f.answerReviews(func(subresource string) bool { return subresource != "exec" })

	f.revoke(developer)
	shell.ends()
	harness.Eventually(t, "the three reviews", func() bool { return len(asked()) >= 3 })
	watch.works()
	logs.works()
	for _, question := range asked() {
		wantWithin(t, "namespace asked about", question.Namespace, f.namespace)
	}

	f.revoke(viewer)
	watch.ends()
	logs.ends()
}

// Not parallel: the cluster has under a second to answer.
func TestTheClusterDecidesWhichStreamsTheRemainingGrantsAllow(t *testing.T) {
	s := newKubeScene(t)
	developer := s.grant("developer", "1h")
	s.grant("viewer", "")
	watch, shell := s.watchConfigMaps(), s.execShell()
	secrets := s.open(http.StatusOK, "/api/v1/namespaces/"+s.namespace+"/secrets?watch=true")
	s.setLeft(developer, 0)
	shell.ends()
	s.awaitEnd(secrets)
	watch.works()
}

func TestAStreamIsCutWhenTheClusterDoesNotSayThatItMayStay(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	f.grant("viewer", "")
	developer := f.grant("developer", "1h")
	watch := f.open(http.StatusOK, f.pods+"?watch=true")
	f.handle(reviewsPath, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	f.revoke(developer)
	f.awaitEnd(watch)
}

func TestAStreamOutlivesAMovedEndAndItsTokensExpiry(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	g := s.grant("developer", "1h")
	shell := s.execShell()
	s.admin.Do(http.MethodPatch, "/tenants/me/grants/"+g.ID.String(), `{"duration":"40d"}`).Want(http.StatusOK)
	brief := s.admin.Grant(s.ana, "prod", "viewer", "default", "2h")
	s.awaitAllowed("/api/v1/namespaces/default/pods")
	witness := s.open(http.StatusOK, "/api/v1/namespaces/default/pods?watch=true")

	s.setLeft(brief, -30*24*time.Hour)
	s.awaitEnd(witness)
	s.get(s.pods).Want(http.StatusUnauthorized, "this token expired at ")
	shell.works()
}

func TestStreamsAreCutWithTheirTokenAccountOrCluster(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change func(*kubeScene)
		status int
		says   string
	}{
		"token revoked": {
			func(s *kubeScene) { s.ana.Delete("/me/tokens") }, http.StatusUnauthorized, "this token was revoked",
		},
		"account disabled": {func(s *kubeScene) {
			s.admin.Do(http.MethodPatch, "/tenants/me/accounts/"+s.ana.Account.ID.String(), `{"disabled":true}`).
				Want(http.StatusOK)
		}, http.StatusForbidden, "your account is disabled"},
		"cluster deleted": {func(s *kubeScene) {
			clusters := harness.Decode[struct{ Clusters []struct{ ID string } }](s.admin.Get("/tenants/me/clusters")).Clusters
			s.admin.Delete("/tenants/me/clusters/" + clusters[0].ID)
		}, http.StatusForbidden, "the cluster prod was removed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newKubeScene(t)
			s.grant("viewer", "")
			watch := s.open(http.StatusOK, s.pods+"?watch=true")
			c.change(s)
			s.get(s.pods).Want(c.status, c.says)
			s.get("/version").Want(c.status, c.says)
			s.awaitEnd(watch)
		})
	}
}

func TestSigningOutCutsTheStreamsOfATokenTiedToThatSignIn(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("viewer", "")
	_, err := s.curfew.DB.Exec(s.ctx, "UPDATE tokens SET sign_in_id = $1", s.ana.Actor.SignInID)
	must(t, err)
	watch := s.open(http.StatusOK, s.pods+"?watch=true")
	s.ana.Do(http.MethodPost, "/auth/logout", "")
	s.get(s.pods).Want(http.StatusUnauthorized, "the sign-in behind this token has ended")
	s.awaitEnd(watch)
}

func TestLeavingAGroupCutsWhatItsGrantAllowed(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	group := uuid.New()
	_, err := s.curfew.DB.Exec(s.ctx,
		`WITH made AS (INSERT INTO groups (id, tenant_id, name, created_at) VALUES ($1, $2, 'on-call', now()))
		INSERT INTO memberships (id, tenant_id, group_id, account_id, joined_at) VALUES ($1, $2, $1, $3, now())`,
		group, s.ana.Account.TenantID, s.ana.Account.ID)
	must(t, err)
	s.get(s.pods).Want(http.StatusForbidden)
	s.admin.Create("/tenants/me/grants", harness.JSON(grant.Draft{
		GroupID: &group, Cluster: "prod", Role: "viewer", Namespace: s.namespace, End: grant.End{Duration: "8h"},
	}))
	s.awaitAllowed(s.pods)
	watch := s.open(http.StatusOK, s.pods+"?watch=true")
	_, err = s.curfew.DB.Exec(s.ctx, "UPDATE memberships SET left_at = now()")
	must(t, err)
	s.awaitEnd(watch)
	s.get(s.pods).Want(http.StatusForbidden, "was revoked at")
}

func TestASlowUploadDoesNotOutliveItsGrant(t *testing.T) {
	t.Parallel()
	f := newFront(t)
	g := f.grant("developer", "1h")
	began, ended := make(chan struct{}), make(chan error, 1)
	f.handle(f.pods, func(_ http.ResponseWriter, r *http.Request) {
		close(began)
		_, err := io.Copy(io.Discard, r.Body)
		ended <- err
	})
	body, sender := io.Pipe()
	context.AfterFunc(f.ctx, func() { _ = sender.Close() })
	upload := f.request(http.MethodPost, f.pods, body)
	go func() {
		if response, err := f.client.Do(upload); err == nil {
			_ = response.Body.Close()
		}
	}()
	_, err := sender.Write(make([]byte, 2<<20))
	must(t, err)
	<-began
	f.revoke(g)
	if err := <-ended; err == nil || f.ctx.Err() != nil {
		t.Errorf("the upload ended with %v, %v", err, f.ctx.Err())
	}
}

func TestStoppingClosesStreamsAndStoresTheirAudit(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "")
	replica := s.curfew.Replica()
	u := s.via(replica)
	shell := u.execShell()
	watch := u.open(http.StatusOK, s.pods+"?watch=true")
	must(t, replica.Stop(s.ctx))
	s.awaitEnd(watch)
	shell.ends()
	s.admin.Get("/tenants/me/audit?action=kube.request").Want(http.StatusOK, `"verb":"watch"`)
}
