package trust_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/identity/trust"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/netguard"
	"github.com/curfew/curfew/internal/platform/wire"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// scene is a bot that trusts the main branches of repository 42 at a small issuer.
type scene struct {
	*world.World
	trusts  *trust.Service
	bot     account.Account
	trust   trust.Trust
	issuer  *httptest.Server
	key     atomic.Pointer[ecdsa.PrivateKey]
	fetches atomic.Int32
}

func newScene(t *testing.T) *scene {
	s := &scene{World: world.New(t)}
	s.rotate()
	s.issuer = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		s.fetches.Add(1)
		key := world.Must(json.Marshal(jose.JSONWebKey{Key: s.key.Load().Public()}))
		const unknownKey = `{"kty":"OKP","crv":"Ed448","x":"AAAA"}`
		fmt.Fprintf(w, `{"jwks_uri":%q,"keys":[%s,%s]}`, s.issuer.URL+"/keys", unknownKey, key)
	}))
	t.Cleanup(s.issuer.Close)
	network := netguard.Policy{Allowed: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}}
	s.trusts = &trust.Service{DB: s.DB, Network: network, Client: network.Client(nil), PublicURL: "https://curfew"}
	s.bot = world.Must((&account.Service{DB: s.DB}).CreateBot(s.Ctx, s.Admin, s.Now, account.BotDraft{
		Kind: "bot", Name: "deploy",
	}))
	s.trust = world.Must(s.trusts.Create(s.Ctx, s.Admin, s.Now, s.bot.ID, trust.Draft{
		Issuer: s.issuer.URL + "/", Claims: trust.Claims{"repository_id": "42", "ref": "refs/heads/main*"},
	}))
	return s
}

func (s *scene) rotate() { s.key.Store(world.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))) }

// sign makes a good token, but for the claims in changes, which is the end of a JSON object.
func (s *scene) sign(key *ecdsa.PrivateKey, changes string) string {
	signer := world.Must(jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: key}, nil))
	return world.Must(world.Must(signer.Sign(fmt.Appendf(nil, `{"iss":%q,"aud":["https://curfew"],"exp":%d,
		"repository_id":42,"repository":"acme/app","ref":"refs/heads/main","run_id":"7"%s}`,
		s.issuer.URL, s.Now.Unix()+300, changes))).CompactSerialize())
}

func (s *scene) exchange(idToken string) (wire.PipelineToken, error) {
	return s.trusts.Exchange(s.Ctx, s.Now, "127.0.0.1", wire.TokenExchange{
		Tenant: s.Admin.TenantSlug, Bot: "deploy", IDToken: idToken,
	})
}

// verdict is "taken", or the refusal that the bot's page shows.
func (s *scene) verdict(idToken string) string {
	_, err := s.exchange(idToken)
	if err == nil {
		return "taken"
	}
	s.Refused(err, fault.Unauthenticated)
	refusal := world.Must(s.trusts.List(s.Ctx, s.Admin, s.bot.ID)).LastRefusal
	return strings.TrimSpace(string(refusal.Cause) + " " + refusal.Claim)
}

func TestARefusalNamesTheClaimThatDidNotMatch(t *testing.T) {
	s := newScene(t)
	for changes, want := range map[string]string{
		``: "taken", `,"ref":"refs/heads/main-2"`: "taken", `,"ref":"refs/heads/dev"`: "claim ref",
		`,"ref":null`: "claim ref", `,"repository_id":"421"`: "claim repository_id", `,"aud":"other"`: "claim aud",
		`,"exp":1`: "claim exp", `,"exp":null`: "claim exp", `,"nbf":99999999999`: "claim nbf",
		`,"iss":"https://other.invalid"`: "claim iss", `,"ref":"\u0000"`: "claim ref",
	} {
		world.Equal(t, changes, s.verdict(s.sign(s.key.Load(), changes)), want)
	}
	world.Equal(t, "no token", s.verdict("hello"), "unreadable")
	world.Equal(t, "refusals audited", len(s.Events(audit.TrustRefuse)), 10)
}

func TestOnlyJobsThatOutsidersCannotStartMatchUnlessTheTrustSaysSo(t *testing.T) {
	s := newScene(t)
	s.Do(s.trusts.Delete(s.Ctx, s.Admin, s.Now, s.bot.ID, s.trust.ID))
	const gitLab = `,"project_path":"acme/app","ref":"v1","environment":"prod","ref_protected":`
	for _, c := range []struct{ claims, token, want string }{
		{"ref=refs/heads/main", `,"event_name":"push"`, "taken"},
		{"ref=refs/heads/main", `,"event_name":"pull_request_target"`, "claim event_name"},
		{"repository_id=42", `,"event_name":"issue_comment"`, "claim event_name"},
		{"event_name=workflow_run", `,"event_name":"workflow_run"`, "taken"},
		{"ref=v*", gitLab + `"true"`, "taken"},
		{"ref=v*", gitLab + `"false"`, "claim ref_protected"},
		{"ref=v*\nref_protected=*", gitLab + `"false"`, "taken"},
		{"environment=prod", gitLab + `"false"`, "claim ref_protected"},
		{"environment=prod", gitLab + `"false","environment_protected":"true"`, "taken"},
	} {
		made := world.Must(s.trusts.Create(s.Ctx, s.Admin, s.Now, s.bot.ID, trust.Draft{
			Issuer: s.issuer.URL, Claims: world.Must(trust.ReadClaims(c.claims)),
		}))
		world.Equal(t, c.claims+c.token, s.verdict(s.sign(s.key.Load(), c.token)), c.want)
		s.Do(s.trusts.Delete(s.Ctx, s.Admin, s.Now, s.bot.ID, made.ID))
	}
}

func TestAStoredTrustOfASharedIssuerThatNamesNoOwnerTakesNothing(t *testing.T) {
	s := newScene(t)
	s.trusts.Client = nil // nothing is fetched for it
	world.Must(s.DB.Exec(s.Ctx, `UPDATE trusts SET issuer = 'https://agent.buildkite.com'`))
	got := s.verdict(s.sign(s.key.Load(), `,"iss":"https://agent.buildkite.com"`))
	world.Equal(t, "verdict", got, "no_owner organization_slug")
}

func TestKeysRotateAndOutlastAnIssuerThatIsDown(t *testing.T) {
	s := newScene(t)
	old := s.key.Load()
	world.Equal(t, "at first", s.verdict(s.sign(old, "")), "taken")
	s.rotate()
	world.Equal(t, "a new key", s.verdict(s.sign(s.key.Load(), "")), "taken")
	for range 20 {
		world.Equal(t, "a withdrawn key", s.verdict(s.sign(old, "")), "signature")
	}
	world.Equal(t, "documents fetched", s.fetches.Load(), 10)
	s.issuer.Close()
	s.Pass(time.Hour)
	world.Equal(t, "down for an hour", s.verdict(s.sign(s.key.Load(), "")), "taken")
	s.Pass(24 * time.Hour)
	world.Equal(t, "down for a day", s.verdict(s.sign(s.key.Load(), "")), "keys")
}

func TestDeletingATrustEndsItsTokens(t *testing.T) {
	s := newScene(t)
	pass, signIns := world.Must(s.exchange(s.sign(s.key.Load(), ""))), &signin.Service{DB: s.DB}
	caller := world.Must(signIns.Bearer(s.Ctx, s.Now, signin.Client{}, pass.Token))
	world.Equal(t, "run", caller.Run.String(), "acme/app refs/heads/main #7")
	s.Do(s.trusts.Delete(s.Ctx, s.Admin, s.Now, s.bot.ID, s.trust.ID))
	_, err := signIns.Bearer(s.Ctx, s.Now, signin.Client{}, pass.Token)
	s.Refused(err, fault.Unauthenticated)
}

func TestATrustThatWouldLetStrangersInIsRefused(t *testing.T) {
	s := newScene(t)
	for issuer, cases := range map[string]map[string]bool{
		"https://ci.invalid": {"": false, "sub=*": false, "aud=x": false, "sub=": false, "sub=a*b": false, "sub=a*": true},
		trust.GitHub + "/": {
			"ref=refs/heads/main": false, "repository_id=4*": false, "repository=acme*": false, "sub=repo:*": false,
			"  repository_id = 42  ": true, "repository=acme/*": true, "sub=repo:acme/app:*": true,
			"repository_id=42\nref=main": false, "repository_id=42\nref=refs/tags/v*": true,
		},
		"https://agent.buildkite.com": {
			"pipeline_slug=deploy": false, "sub=organization:acme*": false, "sub=organization:acme:*": true,
		},
		"https://app.terraform.io": {"terraform_workspace_name=prod": false, "terraform_organization_id=org-1": true},
		"https://GitLab.com":       {"ref=main": false, "namespace_path=acme*": false, "project_id=1\r\nref=main": true},
	} {
		for text, want := range cases {
			_, err := s.trusts.Create(s.Ctx, s.Admin, s.Now, s.bot.ID, trust.Draft{
				Issuer: issuer, Claims: world.Must(trust.ReadClaims(text)),
			})
			world.Equal(t, issuer+" "+text+" is refused", fault.Is(err, fault.Invalid), !want)
		}
	}
	s.trusts.Network = netguard.Policy{}
	_, err := s.trusts.Create(s.Ctx, s.Admin, s.Now, s.bot.ID, trust.Draft{
		Issuer: strings.Replace(s.issuer.URL, "http:", "https:", 1), Claims: trust.Claims{"sub": "a"},
	})
	s.Refused(err, fault.Invalid)
}
