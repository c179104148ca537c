package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
)

func TestClusterAddTakesAFreshClusterToAGrant(t *testing.T) {
	t.Parallel()
	fresh, err := kubecluster.Start(t.Context())
	must(t, err)
	t.Cleanup(fresh.Stop)
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")

	// As on EKS, GKE and AKS, the admin's credential comes from a plugin.
	l := newLaptop(t, fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: cloud,
contexts: [{name: cloud, context: {cluster: cloud, user: cloud}}],
clusters: [{name: cloud, cluster: {server: %q, certificate-authority: ca.pem}}],
users: [{name: cloud, user: {exec: {apiVersion: client.authentication.k8s.io/v1,
  command: ./plugin, interactiveMode: Never}}}]}`,
		fresh.URL))
	l.write("ca.pem", string(fresh.CA))
	l.write("plugin", `#!/bin/sh
echo '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"`+fresh.Token+`"}}'`)
	l.login(admin, curfew.URL())
	l.works(l.kubectl("create", "namespace", "curfew-system"))
	nothingMade := func() {
		t.Helper()
		l.fails(l.kubectl("get", "clusterrole", "curfew-gateway"), "NotFound")
		l.fails(l.kubectl("-n", "curfew-system", "get", "serviceaccount", "curfew"), "NotFound")
		l.works(l.kubectl("get", "namespace", "curfew-system"), "Active")
	}

	l.fails(l.as(curfew, admin.Colleague("ana@acme.example", actor.Member)).curfew("cluster", "add", "prod", "--yes"),
		"Only an admin")
	l.fails(l.curfew("cluster", "add", "prod"), "keep    Namespace curfew-system",
		"create  Secret curfew-system/curfew-token", "nothing was changed")
	nothingMade()
	l.fails(l.curfew("cluster", "add", "prod", "--yes", "--tls-server-name", "wrong.invalid"),
		"certificate", "Removed the 10 objects")
	nothingMade()

	asked := l.curfew("cluster", "add", " Prod ")
	asked.Stdin = strings.NewReader("Y\r\n")
	said := l.works(asked, "prod is ready").stderr
	l.works(l.curfew("cluster", "add", "prod", "--yes", "--server", strings.TrimPrefix(fresh.URL, "https://")+"/"),
		"keep    ClusterRoleBinding curfew-gateway", "prod is ready")
	l.fails(l.curfew("cluster", "add", "prod", "--yes", "--server", "https://elsewhere.invalid"),
		"already the cluster at "+fresh.URL)
	token := func() string {
		return l.works(l.kubectl("-n", "curfew-system", "get", "secret", "curfew-token",
			"-o", "go-template={{.data.token | base64decode}}")).stdout
	}
	leaked := token()
	if strings.Contains(said, leaked) {
		t.Error("the token is empty or was printed")
	}

	// Replacing a leaked token takes a new ServiceAccount, as the manual says.
	l.works(l.kubectl("-n", "curfew-system", "delete", "secret", "curfew-token"))
	l.works(l.curfew("cluster", "add", "prod", "--yes"), "delete the ServiceAccount too")
	if token() != leaked {
		t.Error("the warning is untrue: a new Secret alone gave another token")
	}
	l.works(l.kubectl("-n", "curfew-system", "delete", "secret/curfew-token", "serviceaccount/curfew"))
	if again := l.works(l.curfew("cluster", "add", "prod", "--yes")); token() == leaked ||
		strings.Contains(again.stderr, "Warning") {
		t.Errorf("the token was not replaced:\n%s", again.stderr)
	}

	pod, err := fresh.NewPod(t.Context())
	must(t, err)
	admin.Grant(admin, "prod", "viewer", pod.Namespace, "1h")
	l.works(l.curfew("kubeconfig"), "prod")
	l.works(l.kubectl("--context", "prod", "get", "pods"), "web")
	l.fails(l.curfew("cluster", "add", "again", "--context", "prod"), "goes through Curfew")
}

func TestNoServerDrivesTheTerminal(t *testing.T) {
	t.Parallel()
	const hostile = `"a\u001b[2J\u009b2Jz"`
	both := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case strings.HasPrefix(r.URL.Path, "/api"): // as the cluster
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprint(w, `{"kind":"Status","apiVersion":"v1","status":"Failure","code":403,"message":`+hostile+`}`)
		case r.URL.Path == "/me":
			fmt.Fprint(w, `{"account":{"role":"admin"}}`)
		default:
			fmt.Fprint(w, `{"tenant":`+hostile+`,"grants":[{"cluster":`+hostile+`}]}`)
		}
	}))
	defer both.Close()
	l := newLaptop(t,
		strings.Replace(ownKubeconfig, `"https://prod.invalid", certificate-authority: certs/ca.pem`, both.URL, 1)).
		with("CURFEW_URL="+both.URL, "CURFEW_TOKEN=any")
	for _, o := range []outcome{l.fails(l.curfew("cluster", "add", "prod"), "2Jz"), l.works(l.curfew("status"),
		"2Jz"), l.works(l.curfew("status", "--json"), hostile)} {
		if printed := o.stdout + o.stderr; strings.ContainsAny(printed, "\x1b\u009b") {
			t.Errorf("control codes in %q", printed)
		}
	}
}

func TestKnowledgeSyncUploadsWhatChanged(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")
	l := newLaptop(t, "").as(curfew, admin)
	for _, name := range []string{
		"a.md", "sub/año 100% #1?.md", "sub/kept.tmp.md", ".hidden.md", ".drafts/x.md",
		"build/out.md", "sub/x.tmp.md", "private.md", "logo.png",
	} {
		l.write("repo/run/"+name, "# About "+name)
	}
	l.write("repo/.git/info/exclude", "private.md\n")
	l.write("repo/.gitignore", "# Output\r\n/run/build/\r\n*.tmp.md\r\n")
	l.write("repo/run/sub/.gitignore", "!kept.tmp.md")
	must(t, os.Symlink(l.write("outside.md", "secret"), filepath.Join(l.home, "repo/run/link.md")))
	admin.Do(http.MethodPut, "/tenants/me/documents/runbooks/other.md", "other").Want(http.StatusCreated)
	stored := func(want ...string) {
		t.Helper()
		var paths []string
		for _, d := range harness.Decode[struct{ Documents []knowledge.Document }](admin.Get("/documents")).Documents {
			paths = append(paths, d.Path)
		}
		if slices.Sort(paths); !slices.Equal(paths, want) {
			t.Errorf("stored %q, want %q", paths, want)
		}
	}

	l.works(l.curfew("knowledge", "sync", "repo/run/"), "3 uploaded, 0 unchanged, 0 deleted, 0 failed, 2 skipped")
	stored("run/a.md", "run/sub/año 100% #1?.md", "run/sub/kept.tmp.md", "runbooks/other.md")
	puts := len(admin.Events(audit.DocumentPut))
	screen, err := pty.Start(l.with("NO_COLOR=1").curfew("knowledge", "sync", "repo/run"))
	must(t, err)
	defer screen.Close()
	shown, _ := io.ReadAll(screen) // a terminal ends with an error
	wantWithin(t, "the terminal", string(shown), "####] 3/3")
	if again := len(admin.Events(audit.DocumentPut)) - puts; again != 0 {
		t.Errorf("the second run uploaded %d files", again)
	}

	l.write("repo/run/a.md", "caf\xe9")
	l.write("repo/run/z.md", "# New")
	must(t, os.Remove(filepath.Join(l.home, "repo/run/sub/kept.tmp.md")))
	l.fails(l.curfew("knowledge", "sync", "repo/run", "--prefix", "/", "--prune"), "--prune needs a prefix")
	l.fails(l.curfew("knowledge", "sync", "repo/run", "--prune"), "Failed: a.md:",
		"1 uploaded, 1 unchanged, 1 deleted, 1 failed")
	stored("run/a.md", "run/sub/año 100% #1?.md", "run/z.md", "runbooks/other.md")
	l.fails(l.curfew("knowledge", "sync", "nowhere"), "nowhere")
	l.fails(l.with("CURFEW_TOKEN=stale").curfew("knowledge", "sync", "repo/run"), "CURFEW_TOKEN was refused")
}
