package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/grants/grant"
)

// setLeft skips ahead until that much is left of g.
func (s *kubeScene) setLeft(g grant.Grant, left time.Duration) {
	s.curfew.Clock.Advance(g.EndsAt.Sub(s.curfew.Clock.Now()) - left)
}

func endsIn(g grant.Grant, minutes int) string {
	scope := "namespace " + g.Namespace
	if g.Namespace == "*" {
		scope = "the whole cluster"
	}
	return fmt.Sprintf("curfew: your access to prod as %s on %s ends in %d min (%s UTC)",
		g.Role, scope, minutes, g.EndsAt.UTC().Format("15:04"))
}

func TestKubectlWarnsInTheLastHourAndIsRefusedAfterIt(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	home := s.curfew.URL() + "/?tenant=acme"
	wantText(t, "no grant, cold cache", s.refused("get", "pods"),
		"Error from server (Forbidden): curfew: you have no grant on prod; see "+home+"&cluster=prod&namespace="+
			s.namespace+"&role=viewer\n")

	g := s.grant("developer", "8h")
	s.setLeft(g, 62*time.Minute)
	o := s.kubectl("get", "pods")
	wantWithin(t, "pods", o.stdout, "Running")
	wantText(t, "before the window", o.stderr, "")

	s.setLeft(g, 42*time.Minute)
	warning := "Warning: " + endsIn(g, 42) + "\n"
	wantText(t, "in the window", s.kubectl("get", "pods").stderr, warning)
	wantText(t, "exec", s.kubectl("exec", "web", "--", "true").stderr, warning)
	wantWithin(t, "the cluster's 404", s.refused("get", "pod", "nope"), warning+"Error from server (NotFound)")
	wantWithin(t, "the cluster's 403", s.refused("get", "nodes"), warning+"Error from server (Forbidden)")
	wantWithin(t, "--warnings-as-errors", s.refused("get", "pods", "--warnings-as-errors"), "1 warning received")
	wantText(t, "header", s.get(s.pods).Header.Get("Warning"), `299 - "`+endsIn(g, 42)+`"`)
	if own := s.get(s.pods, "Impersonate-User", "admin").Want(http.StatusForbidden); own.Header["Warning"] != nil {
		t.Errorf("Curfew's own refusal has %q", own.Header["Warning"])
	}

	s.setLeft(g, 0)
	ended := "Error from server (Forbidden): curfew: your access to prod as developer on namespace " + s.namespace +
		" ended "
	wantText(t, "after the end", s.refused("get", "pods"),
		ended+g.EndsAt.UTC().Format("at 15:04")+" UTC; see "+home+"&grant="+g.ID.String()+"\n")
	s.setLeft(g, -72*time.Hour)
	wantText(t, "days later, on a new replica",
		s.via(s.curfew.Replica(func(c *server.Config) { c.PublicURL = s.curfew.URL() })).refused("get", "pods"),
		ended+g.EndsAt.UTC().Format("on 2006-01-02 at 15:04")+" UTC; see "+home+"&grant="+g.ID.String()+"\n")

	s.revoke(s.grant("viewer", ""))
	wantWithin(t, "after a revoke", s.refused("get", "pods"), "as viewer on namespace "+s.namespace+" was revoked at ")
}

func TestAtMostThreeWarningsAndNoneForCoveredOrPermanentGrants(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "8h")
	s.grant("developer", "")
	s.grant("viewer", "8h1m")
	cover := s.grant("viewer", "30h")
	third := s.admin.Grant(s.ana, "prod", "viewer", "*", "8h30m")
	s.admin.Grant(s.ana, "prod", "viewer", "default", "8h40m")
	second := s.admin.Grant(s.ana, "prod", "developer", "default", "8h20m")
	first := s.grant("admin", "8h10m")

	// In mid-minute, because the grants were made moments apart.
	s.setLeft(third, 44*time.Minute+40*time.Second)
	wantText(t, "warnings", s.kubectl("get", "pods").stderr,
		"Warning: "+endsIn(first, 25)+"\nWarning: "+endsIn(second, 35)+"\nWarning: "+endsIn(third, 45)+"\n")

	s.revoke(cover)
	wantWithin(t, "uncovered again", s.get(s.pods).Header.Get("Warning"),
		"as viewer on namespace "+s.namespace+" ends in 16 min")
}

func TestTheClustersRefusalSaysWhichGrantEnded(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t, func(c *server.Config) { c.NoticePrefix = "acme access" })
	s.grant("viewer", "")
	g := s.grant("developer", "1h")
	s.setLeft(g, -time.Minute)
	reason := fmt.Sprintf("Warning: acme access: your access to prod as developer on namespace %s ended at %s UTC; "+
		"see %s/?tenant=acme&grant=%s\n",
		s.namespace, g.EndsAt.UTC().Format("15:04"), s.curfew.URL(), g.ID)
	wantWithin(t, "in its scope", s.refused("delete", "pod", "web"), reason+"Error from server (Forbidden)")
	wantText(t, "on an answer that is no refusal", s.kubectl("get", "pods").stderr, "")
	wantText(t, "outside its scope", s.get("/api/v1/nodes").Want(http.StatusForbidden).Header.Get("Warning"), "")
}

func TestKubectlsDiskCacheDoesNotReplayANotice(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.setLeft(s.grant("developer", "8h"), 10*time.Minute)
	must(t, os.WriteFile(filepath.Join(s.shell.Home, "map.yaml"),
		[]byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: applied}\n"), 0o600))
	o := s.kubectl("apply", "-f", "map.yaml")
	wantText(t, "apply", o.stdout, "configmap/applied created\n")
	wantWithin(t, "in the window", o.stderr, "ends in")
	s.grant("developer", "")
	wantText(t, "once covered", s.kubectl("apply", "-f", "map.yaml").stderr, "")
}

func TestTheClustersOwnWarningsStay(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	g := s.grant("developer", "8h")
	s.setLeft(g, 5*time.Minute)
	answer := s.post("/api/v1/namespaces/"+s.namespace+"/configmaps", `{"metadata":{"name":"odd"},"colour":"red"}`).
		Want(http.StatusCreated)
	wantText(t, "warnings", strings.Join(answer.Header["Warning"], "\n"),
		`299 - "unknown field \"colour\""`+"\n"+`299 - "`+endsIn(g, 5)+`"`)
}
