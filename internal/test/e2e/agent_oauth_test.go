package e2e

import (
	"context"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/agents/oauth"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

func TestTheSDKsClientGoesFromA401ThroughConsentToAnApprovedWrite(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("developer", "2h")
	withheld := s.admin.Grant(s.ana, "prod", "viewer", "*", "")
	s.put(shopDeployment)
	callback := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "You may close this tab.")
	}))
	defer callback.Close()
	b, consents := newTab(t, s.curfew), 0
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{
				ClientName: "Desk <Agent>", RedirectURIs: []string{callback.URL + "/back"},
			},
		},
		AuthorizationCodeFetcher: func(_ context.Context, asked *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			if b.follow(asked.URL); consents == 0 {
				b.fill("email", "ana@acme.example").fill("password", harness.Password).press("main button", "Sign in")
			}
			consents++
			b.sees("main", "“Desk <Agent>” wants to act as ana@acme.example", callback.URL+"/back", "can run your own kubectl")
			b.MustElement(`[value="` + withheld.ID.String() + `"]`).MustClick()
			b.MustElementR("label", "^1 h$").MustClick()
			back, err := url.Parse(b.press("button", "Allow").MustInfo().URL)
			return &auth.AuthorizationResult{
				Code: back.Query().Get("code"), State: back.Query().Get("state"), Iss: back.Query().Get("iss"),
			}, err
		},
	})
	must(t, err)
	a := connectAssistant(t, &sdk.StreamableClientTransport{Endpoint: s.curfew.URL() + agentPath, OAuthHandler: handler})

	a.does("whoami", `{}`, "Agent: Desk <Agent>", "Mode: ask", "read_secret: refused").without("viewer")
	a.does("list_resources", listPods, "web")
	a.fails("list_resources", `{"resource":"pods","namespace":"default"}`, "403")
	scale := `{"resource":"deploy","name":"shop","replicas":1}`
	s.settle()
	a.proposes("scale", scale)
	b.open("/").MustElement("#bell summary").MustClick()
	b.sees("#bell [data-diff]", "+  replicas: 1").press("#bell a", "asks to change prod").
		sees("main [data-diff]", "-  replicas: 0", "+  replicas: 1").press("main button", "Approve").
		sees("main", "Tell the agent to carry on")
	a.does("scale", scale, "Done")
	wantText(t, "replicas", s.behind("get", "deploy", "shop", "-o", "jsonpath={.spec.replicas}"), "1")

	b.open("/account/agents").sees("main", "Desk <Agent>", "1 grant", "Asked for approval").confirm("Revoke").
		sees("main", "is revoked")
	a.does("list_resources", listPods, "web")
	if given := s.admin.Events(audit.AgentConsent); consents != 2 || given[0].EndsAt.Sub(given[0].At) != time.Hour {
		t.Errorf("%d consents, the last %+v", consents, given[0])
	}
}

// oauthScene is a workspace and a client that registered as Cursor does, for OAuth by hand.
type oauthScene struct {
	t        *testing.T
	curfew   *harness.Curfew
	admin    *harness.Client
	clientID string
}

const (
	verifier    = "a-verifier-of-more-than-forty-three-characters"
	loopbackURI = "http://localhost:8787/callback"
)

func newOAuthScene(t *testing.T, options ...harness.Option) oauthScene {
	t.Parallel()
	s := oauthScene{t: t, curfew: harness.Start(t, options...)}
	s.curfew.Workspace("first")
	s.admin, s.clientID = s.curfew.Workspace("acme"), s.register()
	return s
}

func (s oauthScene) register() string {
	return harness.Decode[oauth.Client](s.curfew.Stranger().Create("/oauth/register",
		`{"client_name":"Cursor","redirect_uris":["cursor://app.example/oauth","https://app.example/back?from=curfew","`+
			loopbackURI+`"]}`)).ID
}

// authorise is the consent page's address, with some parameters changed: name, value, name, value.
func (s oauthScene) authorise(changes ...string) string {
	query := url.Values{
		"response_type": {"code"}, "client_id": {s.clientID}, "redirect_uri": {loopbackURI},
		"state": {"a&b"}, "resource": {s.curfew.URL() + agentPath},
		"code_challenge_method": {"S256"}, "code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)},
	}
	for i := 0; i < len(changes); i += 2 {
		query.Set(changes[i], changes[i+1])
	}
	return "/oauth/authorize?" + query.Encode()
}

func (s oauthScene) answer(page string, fields ...string) url.Values {
	s.t.Helper()
	back, err := url.Parse(s.admin.Submit(page, fields...).Want(http.StatusSeeOther).Header.Get("Location"))
	must(s.t, err)
	wantText(s.t, "state and issuer", back.Query().Get("state")+" "+back.Query().Get("iss"), "a&b "+s.curfew.URL())
	return back.Query()
}

func (s oauthScene) code() string {
	return s.answer(s.authorise(), "answer", "allow", "duration", "4h").Get("code")
}

// redeem takes fields that overrule the right ones.
func (s oauthScene) redeem(code string, fields ...string) harness.Response {
	return s.curfew.Stranger().Submit("/oauth/token",
		append(fields, "grant_type", "authorization_code", "code", code, "client_id", s.clientID,
			"code_verifier", verifier, "redirect_uri", loopbackURI)...)
}

func (s oauthScene) refresh(with oauth.Tokens) harness.Response {
	return s.curfew.Stranger().Submit("/oauth/token", "grant_type", "refresh_token",
		"refresh_token", with.Refresh, "client_id", s.clientID)
}

func tokensIn(r harness.Response) oauth.Tokens {
	return harness.Decode[oauth.Tokens](r.Want(http.StatusOK))
}

func TestACodeWorksOnceSoonAndForItsOwnClient(t *testing.T) {
	s := newOAuthScene(t)
	code := s.code()
	for _, wrong := range [][]string{{
		"code_verifier", "",
	}, {"code_verifier", verifier + "x"}, {"client_id", s.register()}, {"redirect_uri", "https://app.example/"}} {
		s.redeem(code, wrong...).Want(http.StatusBadRequest, "invalid_grant")
	}
	s.redeem(code, "resource", s.curfew.URL()+"/mcp/first/agent").Want(http.StatusBadRequest, "invalid_target")
	s.redeem(code, "grant_type", "password").Want(http.StatusBadRequest, "unsupported_grant_type")
	s.refresh(oauth.Tokens{Refresh: code}).Want(http.StatusBadRequest, "invalid_grant")
	tokens := tokensIn(s.redeem(code))
	ping(s.curfew, tokens.Access).Want(http.StatusOK)
	ping(s.curfew, tokens.Refresh).Want(http.StatusUnauthorized)

	s.redeem(code).Want(http.StatusBadRequest, "invalid_grant")
	ping(s.curfew, tokens.Access).Want(http.StatusUnauthorized)
	s.refresh(tokens).Want(http.StatusBadRequest, "invalid_grant")
	wantText(t, "the audit", s.admin.Events(audit.AgentRevoke)[0].Value, "code_reused")

	late := s.code()
	s.curfew.Clock.Advance(5 * time.Minute)
	s.redeem(late).Want(http.StatusBadRequest, "invalid_grant")
}

func TestTheAgentURLWorksAsItWasTyped(t *testing.T) {
	s := newOAuthScene(t)
	const typed = "/mcp/Acme/agent/"
	challenge := s.curfew.Stranger().Do(http.MethodPost, typed, `{}`).
		Want(http.StatusUnauthorized).Header.Get("WWW-Authenticate")
	wantText(t, "the challenge", challenge,
		`Bearer resource_metadata="`+s.curfew.URL()+"/.well-known/oauth-protected-resource"+typed+`"`)
	s.curfew.Stranger().Get("/.well-known/oauth-protected-resource"+typed).
		Want(http.StatusOK, `"resource":"`+s.curfew.URL()+typed+`"`)
	code := s.answer(s.authorise("resource", s.curfew.URL()+typed), "answer", "allow").Get("code")
	tokens := tokensIn(s.redeem(code, "resource", s.curfew.URL()+typed))
	s.curfew.WithToken(tokens.Access).Do(http.MethodPost, typed, `{"jsonrpc":"2.0","id":1,"method":"ping"}`).
		Want(http.StatusOK)
}

func TestRefreshTokensRotateAndNeverOutlastTheSession(t *testing.T) {
	s := newOAuthScene(t)
	first := tokensIn(s.redeem(s.code()))
	second := tokensIn(s.refresh(first))
	s.curfew.Clock.Advance(10 * time.Second)
	otherWindow := tokensIn(s.refresh(first))
	ping(s.curfew, tokensIn(s.refresh(second)).Access).Want(http.StatusOK)
	s.refresh(first).Want(http.StatusBadRequest, "invalid_grant")
	s.curfew.Clock.Advance(50 * time.Minute) // a window that was idle for long ends nothing
	s.refresh(first).Want(http.StatusBadRequest, "invalid_grant")
	ping(s.curfew, otherWindow.Access).Want(http.StatusOK)
	ping(s.curfew, tokensIn(s.refresh(otherWindow)).Access).Want(http.StatusOK)

	first = tokensIn(s.redeem(s.code()))
	s.curfew.Clock.Advance(3*time.Hour + 50*time.Minute)
	ping(s.curfew, first.Access).Want(http.StatusUnauthorized)
	last := tokensIn(s.refresh(first))
	if first.ExpiresIn != 3600 || last.ExpiresIn > 600 {
		t.Errorf("the tokens last %d s and %d s", first.ExpiresIn, last.ExpiresIn)
	}
	s.curfew.Clock.Advance(10 * time.Minute)
	ping(s.curfew, last.Access).Want(http.StatusUnauthorized)
	s.refresh(last).Want(http.StatusBadRequest, "invalid_grant")
}

func TestConsentGoesOnlyWhereTheClientRegisteredAndOnlyOnThePersonsTerms(t *testing.T) {
	s := newOAuthScene(t)
	s.admin.Page(s.authorise("redirect_uri", "http://localhost:50001/callback"),
		"a program on this computer", "localhost:50001")
	s.admin.Page(s.authorise("redirect_uri", "cursor://app.example/oauth", "resource", ""), "cursor://app.example/oauth")
	hosted := s.authorise("redirect_uri", "https://app.example/back?from=curfew")
	s.admin.Page(hosted, "goes to app.example", "chose its own name")
	denied := s.answer(hosted, "answer", "deny")
	wantText(t, "a no", denied.Get("error")+" "+denied.Get("from")+denied.Get("code"), "access_denied curfew")
	for _, wrong := range [][]string{
		{"redirect_uri", "https://elsewhere.example/back"}, {"redirect_uri", ""},
		{"client_id", "unknown"}, {"response_type", "token"},
		{"code_challenge_method", "plain"}, {"code_challenge", ""}, {"resource", s.curfew.URL() + "/mcp/acme"},
		{"resource", "https://elsewhere.example" + agentPath},
	} {
		s.admin.Visit(http.MethodGet, s.authorise(wrong...), nil).Want(http.StatusUnprocessableEntity)
		s.admin.Submit(s.authorise(wrong...), "answer", "allow").Want(http.StatusUnprocessableEntity)
	}
	elsewhere := s.authorise("resource", s.curfew.URL()+"/mcp/first/agent")
	wantWithin(t, "another workspace", s.admin.Visit(http.MethodGet, elsewhere, nil).Header.Get("Location"),
		"&tenant=first")
	s.admin.Submit(elsewhere, "answer", "allow").Want(http.StatusUnprocessableEntity)
	s.admin.Submit(s.authorise(), "answer", "allow", "duration", "25h").
		Want(http.StatusUnprocessableEntity, "24 h at most")
	s.admin.Get("/me/agent-sessions").Want(http.StatusOK, `"agent_sessions":[]`)

	s.answer(s.authorise("secrets", "true", "mode", "write", "duration", "24h"), "answer", "allow")
	made := harness.Decode[struct {
		Sessions []agent.Session `json:"agent_sessions"`
	}](s.admin.Get("/me/agent-sessions")).Sessions[0]
	wantText(t, "terms in the URL", fmt.Sprint(made.Secrets, " ", made.Mode, " ", made.EndsAt.Sub(made.StartsAt)),
		"false ask 8h0m0s")
	for _, path := range []string{"", "/mcp/acme"} {
		s.curfew.Stranger().Do(http.MethodGet, "/.well-known/oauth-protected-resource"+path, "").Want(http.StatusNotFound)
	}
}

func TestAClientMayBeAMetadataDocumentOnAnAllowedNetwork(t *testing.T) {
	site := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved.json" && r.URL.RawQuery == "" {
			http.Redirect(w, r, "/moved.json?here", http.StatusFound)
			return
		}
		id := "https://" + r.Host + strings.Replace(r.URL.Path, "impostor", "client", 1)
		fmt.Fprint(w, harness.JSON(oauth.Client{
			ID: id, Name: "Published", RedirectURIs: []string{"http://localhost/callback"},
		}))
	}))
	t.Cleanup(site.Close)
	roots := x509.NewCertPool()
	roots.AddCert(site.Certificate())
	s := newOAuthScene(t, func(c *server.Config) { c.Roots, c.AllowedNetworks = roots, []string{"127.0.0.1"} })
	s.clientID = site.URL + "/client.json"

	s.admin.Page(s.authorise(), "“Published”", "published by "+site.Listener.Addr().String())
	ping(s.curfew, tokensIn(s.redeem(s.code())).Access).Want(http.StatusOK)
	for _, path := range []string{"/impostor.json", "/moved.json", "/"} {
		s.admin.Visit(http.MethodGet, s.authorise("client_id", site.URL+path), nil).
			Want(http.StatusUnprocessableEntity, "could not read")
	}
	guarded := s.curfew.Replica(func(c *server.Config) { c.AllowedNetworks = nil })
	s.admin.On(guarded).Visit(http.MethodGet, s.authorise("resource", ""), nil).
		Want(http.StatusUnprocessableEntity, "could not read")
}

func TestRegistrationIsLimitedAndUnusedClientsAreForgotten(t *testing.T) {
	s := newOAuthScene(t)
	s.code()
	stranger, unused := s.curfew.Stranger(), s.register()
	stranger.Do(http.MethodPost, "/oauth/register", `{"redirect_uris":["javascript:alert(1)"]}`).
		Want(http.StatusBadRequest, "invalid_redirect_uri")
	stranger.Do(http.MethodPost, "/oauth/register", `{"redirect_uris":`).
		Want(http.StatusBadRequest, "invalid_client_metadata")
	for range 98 {
		s.register()
	}
	refused := stranger.Do(http.MethodPost, "/oauth/register", `{"redirect_uris":["`+loopbackURI+`"]}`).
		Want(http.StatusTooManyRequests)
	if refused.Header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}

	must(t, (&oauth.Service{DB: s.curfew.DB}).Purge(t.Context(), s.curfew.Clock.Now().Add(25*time.Hour)))
	s.admin.Page(s.authorise())
	s.admin.Visit(http.MethodGet, s.authorise("client_id", unused), nil).
		Want(http.StatusUnprocessableEntity, "has forgotten it")
	must(t, credential.Purge(t.Context(), s.curfew.DB, s.curfew.Clock.Now().Add(credential.AgentHistory)))
	s.admin.Get("/me/agent-sessions").Want(http.StatusOK, "Cursor")
	must(t, credential.Purge(t.Context(), s.curfew.DB, s.curfew.Clock.Now().Add(credential.AgentHistory+5*time.Hour)))
	s.admin.Get("/me/agent-sessions").Without("Cursor")
}
