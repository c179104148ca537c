package sso

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/google/uuid"
	"golang.org/x/oauth2"

	"github.com/curfew/curfew/internal/identity/sso/ssosql"
	"github.com/curfew/curfew/internal/platform/netguard"
)

const (
	// providerTimeout covers all the calls of one sign-in or one confirmation.
	providerTimeout = 20 * time.Second
	maxAnswer       = 1 << 20
	google          = "https://accounts.google.com"
)

// relyingParty is Curfew as the client of one provider, for one exchange.
type relyingParty struct {
	ctx      context.Context // carries the guarded client, which is how both libraries take it
	settings ssosql.SsoProvider
	provider *oidc.Provider
	oauth    oauth2.Config
	issuer   string // as the provider writes it
	// lastFailed tells keys that could not be fetched from a bad signature, which the library's error does not.
	lastFailed atomic.Bool
}

type discovery struct {
	Issuer      string   `json:"issuer"`
	Keys        string   `json:"jwks_uri"`
	Scopes      []string `json:"scopes_supported"`
	AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
}

// bounded keeps every call encrypted, whatever the discovery document names, and every answer small.
type bounded struct {
	http.RoundTripper
	failed *atomic.Bool
}

func (b bounded) RoundTrip(r *http.Request) (*http.Response, error) {
	if !secure(r.URL) {
		return nil, errors.New("not an https address")
	}
	response, err := b.RoundTripper.RoundTrip(r)
	b.failed.Store(err != nil || response.StatusCode != http.StatusOK)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswer)
	}
	return response, err
}

// discover reads the provider's discovery document. Nothing is cached: sign-ins are rare, and keys change.
func (s *Service) discover(ctx context.Context, settings ssosql.SsoProvider) (*relyingParty, error) {
	client := *s.Client
	p := &relyingParty{ctx: oidc.ClientContext(ctx, &client), settings: settings}
	client.Transport, client.Timeout = bounded{client.Transport, &p.lastFailed}, providerTimeout
	var err error
	p.provider, err = oidc.NewProvider(p.ctx, settings.Issuer)
	if other, ok := errors.AsType[*oidc.IssuerMismatchError](err); ok && other.Discovered == settings.Issuer+"/" {
		p.provider, err = oidc.NewProvider(p.ctx, other.Discovered)
	} else if ok {
		return nil, refuse(wrongIssuer, other.Discovered)
	}
	if _, failed := errors.AsType[*url.Error](err); failed {
		return nil, outage(err)
	}
	var found discovery
	if err != nil || p.provider.Claims(&found) != nil {
		return nil, refuse(notAProvider, "")
	}
	if page, err := url.Parse(p.provider.Endpoint().AuthURL); err != nil || !secure(page) || found.Keys == "" {
		return nil, refuse(notAProvider, "")
	}
	secret, err := s.SignIns.Keys.Decrypt(secretLabel(settings.TenantID), settings.ClientSecret)
	p.issuer, p.oauth = found.Issuer, oauth2.Config{
		ClientID: settings.ClientID, ClientSecret: string(secret),
		Endpoint: p.provider.Endpoint(), Scopes: found.scopesFor(settings),
	}
	// Left to guess, the library would send each refused code or refresh token a second time.
	p.oauth.Endpoint.AuthStyle = oauth2.AuthStyleInHeader
	if len(found.AuthMethods) > 0 &&
		!slices.Contains(found.AuthMethods, "client_secret_basic") {
		p.oauth.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	return p, err
}

// scopesFor asks for no optional scope that the provider does not list, since several refuse the whole request then.
func (d discovery) scopesFor(settings ssosql.SsoProvider) []string {
	scopes := slices.Clone(settings.Scopes)
	if len(scopes) == 0 {
		scopes = []string{"email", "profile"}
		if slices.Contains(d.Scopes, oidc.ScopeOfflineAccess) {
			scopes = append(scopes, oidc.ScopeOfflineAccess)
		}
		if settings.GroupsClaim != "" && slices.Contains(d.Scopes, "groups") {
			scopes = append(scopes, "groups")
		}
	}
	return append([]string{
		oidc.ScopeOpenID,
	}, slices.DeleteFunc(scopes, func(scope string) bool { return scope == oidc.ScopeOpenID })...)
}

func (p *relyingParty) authURL(f flow) string {
	options := []oauth2.AuthCodeOption{oidc.Nonce(f.Nonce), oauth2.S256ChallengeOption(f.Verifier)}
	if f.Prover != uuid.Nil {
		options = append(options, oauth2.SetAuthURLParam("max_age", strconv.Itoa(int(maxAuthAge.Seconds()))))
	}
	if p.issuer == google { // which has its own way to ask for a refresh token
		options = append(options, oauth2.AccessTypeOffline, oauth2.ApprovalForce)
	}
	return p.oauth.AuthCodeURL(f.State, options...)
}

func outage(err error) error {
	if errors.Is(err, netguard.ErrNotPublic) {
		return refuse(notPublic, "")
	} else if failed, ok := errors.AsType[*url.Error](err); ok {
		return refuse(unreachable, failed.Err.Error())
	}
	return refuse(unreachable, "unreadable answer")
}

// tokenFailure tells a provider that said no from one that could not say.
func tokenFailure(err error) error {
	answer, ok := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case !ok:
		return outage(err)
	case answer.Response.StatusCode >= http.StatusInternalServerError ||
		answer.Response.StatusCode == http.StatusTooManyRequests || answer.ErrorCode == "":
		return refuse(unreachable, "HTTP "+strconv.Itoa(answer.Response.StatusCode))
	}
	return refuse(grantRefused, errorCode(answer.ErrorCode))
}

// errorCode lets through only what looks like one, since it is shown on Curfew's own page.
func errorCode(code string) string {
	if len(code) > 50 || strings.Trim(code, "abcdefghijklmnopqrstuvwxyz_") != "" {
		code = ""
	}
	return cmp.Or(code, "error")
}

// verify checks an ID token. The library checks its signature; the rest is done here so that each has its own
// reason. Its times are the provider's, and so are set against the machine's clock.
func (p *relyingParty) verify(raw string) (*oidc.IDToken, error) {
	token, err := p.provider.VerifierContext(p.ctx, &oidc.Config{SkipClientIDCheck: true, SkipIssuerCheck: true}).
		Verify(p.ctx, raw)
	if _, late := errors.AsType[*oidc.TokenExpiredError](err); late {
		return nil, refuse(expired, "")
	} else if err != nil && (p.lastFailed.Load() || p.ctx.Err() != nil) {
		return nil, refuse(unreachable, "no signing keys")
	} else if err != nil {
		return nil, refuse(unsigned, "")
	}
	var extra struct {
		Party string `json:"azp"`
	}
	switch {
	case token.Issuer != p.issuer && (p.issuer != google || "https://"+token.Issuer != google):
		return nil, refuse(wrongIssuer, token.Issuer)
	case !slices.Contains(token.Audience, p.oauth.ClientID), token.Claims(&extra) != nil,
		extra.Party != "" && extra.Party != p.oauth.ClientID:
		return nil, refuse(wrongAudience, "")
	case token.Subject == "" || len(token.Subject) > 255:
		return nil, refuse(wrongSubject, "")
	}
	return token, nil
}

// complete fills in from userinfo what the ID token left out.
func (p *relyingParty) complete(c Claims, token *oauth2.Token) (Claims, error) {
	if p.provider.UserInfoEndpoint() == "" {
		return c, nil
	}
	info, err := p.provider.UserInfo(p.ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return c, outage(err)
	}
	more, err := readClaims(info, p.settings.GroupsClaim)
	if err != nil || info.Subject != c.Subject {
		return c, refuse(wrongSubject, "")
	}
	return c.with(more), nil
}
