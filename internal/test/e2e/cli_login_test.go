package e2e

import (
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/clilogin"
	"github.com/curfew/curfew/internal/platform/wire"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

const ownKubeconfig = `apiVersion: v1
kind: Config
current-context: prod
contexts:
- {name: prod, context: {cluster: direct, user: me, namespace: mine}}
clusters:
- {name: direct, cluster: {server: "https://prod.invalid", certificate-authority: certs/ca.pem}}
users:
- {name: me, user: {token: my-own}}
`

func TestLoginInABrowserLeadsToKubectl(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "8h30m")
	l := newLaptop(t, "")
	opener := l.write("opener", "#!/bin/sh\necho \"$1\" > link.part && mv link.part link\n")
	login := l.start(l.with("BROWSER="+opener).curfew("login", s.curfew.Addr+"/"))
	harness.Eventually(t, "the browser to be opened", func() bool {
		_, err := os.Stat(filepath.Join(l.home, "link"))
		return err == nil
	})
	newTab(t, s.curfew).follow(strings.TrimSpace(l.read("link"))).
		fill("email", "ana@acme.example").fill("password", harness.Password).press("main button", "Sign in").
		sees("main", "act as ana@acme.example in acme").press("button", "Allow").sees("main", "Your terminal is signed in")
	l.check(login.end(), true, "as ana@acme.example", "prod", "The current context is prod")

	wantText(t, "kubectl's warnings", l.works(l.kubectl("get", "pods"), "web").stderr, "")
	if text := l.read("kubeconfig"); strings.Contains(text, "curfew_") ||
		!filepath.IsAbs(l.config().AuthInfos["curfew-prod@acme.127.0.0.1"].Exec.Command) {
		t.Errorf("the kubeconfig has a secret, or a relative command:\n%s", text)
	}
	files, err := os.ReadDir(l.store().Dir)
	must(t, err)
	for _, file := range files {
		if info, _ := file.Info(); info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", file.Name(), info.Mode())
		}
	}
	l.works(l.curfew("status"), "developer", s.pod.Namespace, "8 h")
	l.works(l.curfew("status", "--json"), `"role": "developer"`, `"tenant": "acme"`)
	l.works(l.curfew("token"), `"kind":"ExecCredential"`)
	s.curfew.WithToken(strings.TrimSpace(l.works(l.curfew("token", "--api")).stdout)).Get("/me").
		Want(http.StatusOK, "ana@acme.example")
	s.ana.Page("/", "go install ./cmd/curfew", "curfew login "+s.curfew.URL()+" --tenant acme")
}

func TestLoginAndLogoutLeaveOtherEntriesAlone(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "8h")
	l := newLaptop(t, ownKubeconfig)
	before := l.config()

	const ours = "prod@acme.127.0.0.1"
	login := l.start(l.with("BROWSER=false").curfew("login", s.curfew.URL(), "--tenant", " ACME "))
	typed := strings.ToLower(strings.ReplaceAll(login.says(deviceCode), "-", " "))
	b := newTab(t, s.curfew).signIn("ana@acme.example").follow(login.says(`open (\S+) and type`))
	b.fill("code", "BBBB-BBBB").press("button", "Continue").sees("main", "That code is wrong").
		fill("code", typed).press("button", "Continue").press("button", "Allow").sees("main", "Your terminal is signed in")
	l.check(login.end(), true, "No browser opened", `"prod" bypasses Curfew`, ours, "still prod")

	// Signing in again keeps the person's namespace and their open streams.
	watch := l.start(l.kubectl("--context", ours, "get", "pods", "--watch"))
	watch.says("(web)")
	l.works(l.kubectl("config", "set-context", ours, "--namespace", "chosen"))
	l.login(s.ana)
	wantText(t, "the namespace", l.config().Contexts[ours].Namespace, "chosen")
	l.works(l.kubectl("--context", ours, "-n", s.pod.Namespace, "label", "pod", "web", "seen=again"))
	watch.says(`(?s)(web.*web)`)

	held := l.signIn()
	l.works(l.curfew("logout"), "Signed out of acme")
	cut := watch.end()
	wantWithin(t, "the watch's end", cut.stdout+cut.stderr, "curfew login")
	if after := l.config(); !reflect.DeepEqual(after, before) {
		t.Errorf("the kubeconfig changed:\n%s", l.read("kubeconfig"))
	}
	s.curfew.WithToken(held.API.Token).Do(http.MethodGet, "/me", "").Want(http.StatusUnauthorized)
	s.curfew.Stranger().Do(http.MethodPost, "/auth/cli/refresh", `{"refresh_token":"`+held.RefreshToken+`"}`).
		Want(http.StatusUnauthorized)
	l.fails(l.curfew("status"), "run `curfew login URL`")
}

func TestAKubeconfigThatCannotBeChangedLosesNothing(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	l := newLaptop(t, "")
	l.login(s.ana, s.curfew.URL())
	keeps := func(text string, cmd *exec.Cmd, says string) {
		t.Helper()
		l.write("kubeconfig", text)
		l.fails(cmd, says)
		wantText(t, "the file", l.read("kubeconfig"), text)
	}
	keeps("replicas: 3\n", l.curfew("kubeconfig"), `"replicas", which is no part of a kubeconfig`)
	keeps(strings.Replace(ownKubeconfig, "users:", "Users:", 1), l.curfew("login"), `"Users"`)

	// As on a full disk: the file fits, but not with Curfew's entries.
	full := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -f 1 && exec "$0" kubeconfig`, l.curfew().Path)
	full.Env = l.env
	keeps(ownKubeconfig, full, "file too large")

	l.write("kubeconfig.lock", "")
	keeps(ownKubeconfig, l.curfew("kubeconfig"), "delete that file if no kubectl is running")
}

func TestTokensRenewThemselvesUntilTheSignInEnds(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "")
	l := newLaptop(t, "")
	l.login(s.ana, s.curfew.URL())
	l.works(l.kubectl("get", "pods"), "web")
	issued := len(s.admin.Events(audit.TokenCreate))

	s.curfew.Clock.Advance(61 * time.Minute)
	l.age(61 * time.Minute)
	var crowd []*underway
	for range 20 {
		crowd = append(crowd, l.start(l.kubectl("get", "pods")))
	}
	for _, kubectl := range crowd {
		wantText(t, "kubectl's warnings", l.check(kubectl.end(), true, "web").stderr, "")
	}
	if more := len(s.admin.Events(audit.TokenCreate)) - issued; more != 1 {
		t.Errorf("twenty kubectls fetched %d tokens", more)
	}

	// One process, whose token expires under it by a clock that the laptop does not share.
	proxy := l.start(l.kubectl("proxy", "--port=0"))
	pods := "http://" + proxy.says(`serve on (\S+)\n`) + s.pods
	status := func() int {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, pods, nil)
		return harness.Send(t, http.DefaultClient, request).Status
	}
	first := status()
	s.curfew.Clock.Advance(29 * 24 * time.Hour)
	if second, third := status(), status(); first != http.StatusOK || second != http.StatusUnauthorized ||
		third != http.StatusOK {
		t.Errorf("before, at and after the expiry: %d, %d, %d", first, second, third)
	}
	l.works(l.kubectl("get", "pods"), "Warning: curfew: your sign-in ends", "run `curfew login`")

	s.ana.Delete("/me/tokens")
	for range 2 {
		l.fails(l.kubectl("get", "pods"), "your sign-in has ended; run `curfew login "+s.curfew.URL()+" --tenant acme`")
	}
	l.login(s.ana)
	wantText(t, "kubectl's warnings", l.works(l.kubectl("get", "pods"), "web").stderr, "")
}

func TestSeveralServersAreSignedInAtOnce(t *testing.T) {
	t.Parallel()
	one, two := newKubeScene(t), newKubeScene(t)
	one.grant("viewer", "1h")
	two.grant("developer", "1h")
	l := newLaptop(t, "")
	l = l.with("KUBECONFIG=" + l.write("first", "") + string(os.PathListSeparator) +
		l.write("second", strings.ReplaceAll(ownKubeconfig, "prod", "lab")))
	second := l.read("second")
	l.login(one.ana, one.curfew.URL())
	if said := l.login(two.ana, two.curfew.URL()).stderr; strings.Contains(said, "bypasses") {
		t.Errorf("another Curfew's context is no bypass:\n%s", said)
	}
	wantText(t, "the second file", l.read("second"), second)
	l.works(l.kubectl("--context", "prod", "get", "pods"), "web")
	l.fails(l.curfew("status"), "several workspaces", "--url "+two.curfew.URL())
	l.works(l.kubectl("config", "use-context", "prod@acme.127.0.0.1"))
	l.works(l.curfew("status"), "developer")
	l.works(l.as(one.curfew, one.admin).curfew("status", "--url", one.curfew.Addr), "as admin@acme.example")
	l.works(l.as(one.curfew, one.admin).curfew("status", "--url", two.curfew.Addr), "as ana@acme.example")
	l.works(l.curfew("logout", "--url", one.curfew.Addr))
	l.works(l.with("CURFEW_URL="+one.curfew.URL(), "CURFEW_TOKEN=another").kubectl("get", "pods"), "web")
}

func TestLoginSaysWhatToDo(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin, other := curfew.Workspace("acme"), curfew.Workspace("other")
	l := newLaptop(t, "")
	oneLine := func(o outcome) {
		t.Helper()
		if strings.Count(o.stderr, "\n") != 1 || o.stdout != "" {
			t.Errorf("not one line:\n%s%s", o.stderr, o.stdout)
		}
	}
	target, _ := url.Parse(curfew.URL())
	private, stranger := httptest.NewTLSServer(
		httputil.NewSingleHostReverseProxy(target),
	), httptest.NewServer(http.NotFoundHandler())
	defer private.Close()
	oneLine(l.fails(l.curfew("login", private.URL), "not trusted", "--ca-file"))
	oneLine(l.fails(l.curfew("login", "https://"+curfew.Addr), "does not speak TLS"))
	oneLine(l.fails(l.curfew("login", stranger.URL), "not as Curfew does"))
	stranger.Close()
	oneLine(l.fails(l.curfew("login", stranger.Listener.Addr().(*net.TCPAddr).String()),
		"cannot reach", "check the address"))
	ingress := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer ingress.Close()
	oneLine(l.fails(l.curfew("login", ingress.URL), "cannot reach Curfew", "try again"))
	oneLine(l.fails(l.curfew("login", "ftp://x"), "not a server's address"))

	broken := newLaptop(t, "contexts: [\n")
	oneLine(broken.fails(broken.curfew("login", curfew.URL()), broken.kubeconfig, "left untouched"))
	wantText(t, "the broken kubeconfig", broken.read("kubeconfig"), "contexts: [\n")

	login := l.start(l.curfew("login", curfew.URL(), "--tenant", "acme"))
	other.Submit("/cli/answer", "code", login.says(deviceCode), "allow", "true").
		Want(http.StatusUnprocessableEntity, "asked for the workspace acme")
	admin.Submit("/cli/answer", "code", login.says(deviceCode), "allow", "false").Want(http.StatusSeeOther)
	l.check(login.end(), false, "denied in the browser. Run curfew login")

	login = l.start(l.curfew("login", curfew.URL()))
	code := login.says(deviceCode)
	curfew.Clock.Advance(clilogin.Life)
	l.check(login.end(), false, "has expired", "Run curfew login again")
	admin.Submit("/cli", "code", code).Want(http.StatusUnprocessableEntity, "has expired")

	authority := l.write("ca.pem",
		string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: private.Certificate().Raw})))
	l.login(admin, private.URL, "--ca-file", authority)
	must(t, os.Remove(authority))
	l.works(l.curfew("status"), "no access right now")
	private.Close()
	l.fails(l.curfew("logout"), "still signed in", "--force")
	l.works(l.curfew("logout", "--force"), "The server was not told")

	wantText(t, "completions", l.works(l.with("COMP_LINE=curfew cluster add prod --tls").curfew()).stdout,
		"--tls-server-name\n")
	l.write("curfew.dump", "")
	wantText(t, "completed files", l.works(l.with("COMP_LINE=curfew restore cur").curfew()).stdout, "curfew.dump\n")
	l.works(l.curfew("knowledge", "sync", "--help"), "Examples:")
}

func TestOnlyTheTerminalThatBeganGetsTheSignIn(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin, anyone, verifier := curfew.Workspace("acme"), curfew.Stranger(), oauth2.GenerateVerifier()
	begun := harness.Decode[wire.DeviceAuthorization](anyone.Create("/auth/cli",
		harness.JSON(wire.LoginRequest{Challenge: oauth2.S256ChallengeFromVerifier(verifier), Port: 4242})))
	collect := func(verifier, code string) harness.Response {
		return anyone.Do(http.MethodPost, "/auth/cli/collect",
			harness.JSON(wire.LoginClaim{ID: begun.ID, Verifier: verifier, Code: code}))
	}
	collect(verifier, "").Want(http.StatusConflict)
	back, err := url.Parse(admin.Submit("/cli/answer", "login", begun.ID.String(), "allow", "true").Header.Get("Location"))
	must(t, err)
	wantText(t, "where the browser goes", back.Host, "127.0.0.1:4242")
	code := back.Query().Get("code")
	collect(verifier, "").Want(http.StatusGone)
	collect(oauth2.GenerateVerifier(), code).Want(http.StatusGone)
	first := harness.Decode[wire.TerminalTokens](collect(verifier, code).Want(http.StatusOK))
	collect(verifier, code).Want(http.StatusGone)

	refresh := func(keys wire.TerminalTokens, status int) wire.TerminalTokens {
		t.Helper()
		return harness.Decode[wire.TerminalTokens](
			anyone.Do(http.MethodPost, "/auth/cli/refresh", `{"refresh_token":"`+keys.RefreshToken+`"}`).Want(status),
		)
	}
	refresh(first, http.StatusOK) // an answer that is lost
	latest := refresh(refresh(first, http.StatusOK), http.StatusOK)
	refresh(first, http.StatusUnauthorized)
	refresh(latest, http.StatusUnauthorized)
	if reuses := admin.Events(audit.UserTokenReuse); len(reuses) != 1 {
		t.Errorf("audited %d reuses", len(reuses))
	}

	// A link cannot stand in for typing the code, and codes cannot be guessed at length.
	typed := harness.Decode[wire.DeviceAuthorization](anyone.Create("/auth/cli",
		harness.JSON(wire.LoginRequest{Challenge: oauth2.S256ChallengeFromVerifier(verifier)})))
	admin.Visit(http.MethodGet, "/cli?login="+typed.ID.String()+"&code="+typed.UserCode, nil).Want(http.StatusGone)
	for range 10 {
		admin.Submit("/cli", "code", "BBBB-BBBB")
	}
	admin.Submit("/cli", "code", typed.UserCode).Want(http.StatusTooManyRequests)
}
