package credential_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"regexp"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"golang.org/x/oauth2"

	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/wire"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/slackmock"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// The table. Each event has a row, and in it a cell for each kind of credential.
var events = []struct {
	name  string
	cause credential.Cause
	ends  map[credential.Kind]bool
	do    func(*holder)
}{
	{"disabled, then enabled again", credential.Disabled, row(true, true, true, true, true, true), func(h *holder) {
		h.admin.Do(http.MethodPatch, h.path, `{"disabled":true}`).Want(http.StatusOK)
		h.admin.Do(http.MethodPatch, h.path, `{"disabled":false}`).Want(http.StatusOK)
	}},
	{"deleted", credential.Disabled, row(true, true, true, true, true, true), func(h *holder) { h.admin.Delete(h.path) }},
	{"password changed", credential.NewPassword, row(true, true, false, true, true, true), func(h *holder) {
		h.Do(http.MethodPost, "/me/password", `{"current_password":"`+harness.Password+
			`","new_password":"another long one"}`).Want(http.StatusOK)
	}},
	{"password set by a link", credential.NewPassword, row(true, true, false, true, true, true), func(h *holder) {
		h.Do(http.MethodPost, "/auth/password/reset", `{"token":"`+h.passwordLink()+`","password":"another long one"}`).
			Want(http.StatusOK)
	}},
	{"second factors reset", credential.FactorsReset, row(true, true, true, true, false, true), func(h *holder) {
		world.Must(h.curfew.DB.Exec(h.t.Context(), "INSERT INTO authenticators VALUES ($1, 'x')", h.Account.ID))
		h.admin.Delete(h.path + "/factors")
	}},
	{"revoke all", credential.RevokeAll, row(false, true, true, true, false, true), func(h *holder) {
		h.Delete("/me/tokens")
	}},
	{"revoke all, by an admin", credential.RevokeAll, row(false, true, true, true, false, true), func(h *holder) {
		h.admin.Delete(h.path + "/tokens")
	}},
	{"sign-on required", credential.SignOnRequired, row(true, true, false, false, true, true), func(h *holder) {
		h.setUpSignOn("UPDATE sso_providers SET tested_at = now()")
		h.admin.Do(http.MethodPatch, "/tenants/me/sso", `{"required":true}`).Want(http.StatusOK)
	}},
	{"provider removed after a lapse", credential.SignOnLapsed, row(true, true, true, true, true, true), func(h *holder) {
		h.setUpSignOn(`INSERT INTO sso_identities (account_id, tenant_id, issuer, confirmed_at, check_at)
			SELECT id, tenant_id, '', now() - interval '2 days', now() FROM accounts WHERE role = 'member'`)
		h.admin.Delete("/tenants/me/sso")
	}},
	{"address changed", credential.NewAddress, row(false, false, false, false, true, false), func(h *holder) {
		directory := h.curfew.WithToken(harness.Decode[struct{ Token string }](
			h.admin.Create("/tenants/me/scim/token", "")).Token)
		directory.Do(http.MethodPut, "/scim/v2/acme/Users/"+h.Account.ID.String(), `{"userName":"new@acme.example"}`).
			Want(http.StatusOK, "new@acme.example")
	}},
	{"cluster deleted", "", row(false, false, true, false, false, false), func(h *holder) {
		h.admin.Delete("/tenants/me/clusters/" + h.cluster.String())
		h.Get("/me/tokens").Want(http.StatusOK, `"tokens":[]`)
	}},
}

func row(browser, terminal, token, agent, link, slack bool) map[credential.Kind]bool {
	return map[credential.Kind]bool{
		credential.BrowserSignIn: browser, credential.TerminalSignIn: terminal, credential.Token: token,
		credential.AgentSession: agent, credential.PasswordLink: link, credential.SlackLink: slack,
	}
}

// issuers give a holder a credential of each kind, and return how to try it.
var issuers = map[credential.Kind]func(*holder) (works func() bool){
	credential.BrowserSignIn: func(h *holder) func() bool {
		other := h.curfew.SignIn(h.Account)
		return func() bool { return other.Do(http.MethodGet, "/me", "").Status == http.StatusOK }
	},
	credential.TerminalSignIn: func(h *holder) func() bool {
		verifier := oauth2.GenerateVerifier()
		begun := harness.Decode[wire.DeviceAuthorization](h.Create("/auth/cli",
			harness.JSON(wire.LoginRequest{Challenge: oauth2.S256ChallengeFromVerifier(verifier)})))
		h.Submit("/cli/answer", "code", begun.UserCode, "allow", "true").Want(http.StatusSeeOther)
		keys := harness.Decode[wire.TerminalTokens](h.Do(http.MethodPost, "/auth/cli/collect",
			harness.JSON(wire.LoginClaim{ID: begun.ID, Verifier: verifier})))
		return func() bool {
			return h.Do(http.MethodPost, "/auth/cli/refresh",
				`{"refresh_token":"`+keys.RefreshToken+`"}`).Status == http.StatusOK
		}
	},
	credential.Token: func(h *holder) func() bool {
		bearer := regexp.MustCompile(`curfew_kube_\S+`).FindString(h.Create("/me/kubeconfig", "").Body)
		return func() bool {
			caller, _, _, err := h.curfew.Gateway.Identify(h.t.Context(), bearer)
			if err == nil {
				_, err = h.curfew.Gateway.Open(caller, httptest.NewRequest(http.MethodGet, "/api/v1/pods", nil))
			}
			refusal, _ := errors.AsType[*gateway.Refusal](err)
			return refusal.Reason == gateway.NoGrant // the token passed, and only a grant is missing
		}
	},
	credential.AgentSession: func(h *holder) func() bool {
		agent := h.curfew.WithToken(
			harness.Decode[struct{ Token string }](h.Create("/me/agent-sessions", `{"name":"a"}`)).Token,
		)
		return func() bool {
			return agent.Do(http.MethodPost, "/mcp/acme/agent",
				`{"jsonrpc":"2.0","id":1,"method":"ping"}`).Status == http.StatusOK
		}
	},
	credential.SlackLink: func(h *holder) func() bool {
		h.admin.Do(http.MethodPut, "/tenants/me/slack", slackmock.Setting).Want(http.StatusOK)
		ctx, db := h.t.Context(), h.curfew.DB
		if err := db.Tx(ctx, func(tx pgx.Tx) error {
			return credential.StoreSlackLink(ctx, tx, credential.NewSlackLink{
				AccountID: h.Account.ID, TenantID: h.Account.TenantID, TeamID: slackmock.TeamID, UserID: "U1",
			})
		}); err != nil {
			h.t.Fatal(err)
		}
		return func() bool {
			_, err := credential.LiveSlackLink(ctx, db, time.Now(), h.Account.TenantID, "U1")
			return err == nil
		}
	},
	credential.PasswordLink: func(h *holder) func() bool {
		link := h.passwordLink()
		return func() bool { return h.Visit(http.MethodGet, "/password/"+link, nil).Status == http.StatusOK }
	},
}

func TestEachEventEndsTheKindsInItsRowAndNoOthers(t *testing.T) {
	tried := map[credential.Cause]bool{}
	for _, event := range events {
		tried[event.cause] = true
		t.Run(event.name, func(t *testing.T) {
			t.Parallel()
			h, works := newHolder(t), map[credential.Kind]func() bool{}
			for _, kind := range credential.Kinds {
				if _, has := event.ends[kind]; !has || issuers[kind] == nil {
					t.Fatalf("the table has no column for %q", kind)
				}
				works[kind] = issuers[kind](h)
				world.Equal(t, string(kind)+" works at first", works[kind](), true)
			}
			event.do(h)
			for kind, ends := range event.ends {
				world.Equal(t, string(kind)+" has ended", !works[kind](), ends)
			}
		})
	}
	for cause := range credential.Causes {
		world.Equal(t, "the table has a row for "+string(cause), tried[cause], true)
	}
}

// holder is a member of a workspace with one cluster.
type holder struct {
	*harness.Client
	t       *testing.T
	curfew  *harness.Curfew
	admin   *harness.Client
	path    string
	cluster uuid.UUID
}

func newHolder(t *testing.T) *holder {
	slack := slackmock.Start()
	t.Cleanup(slack.Close)
	h := &holder{t: t, curfew: harness.Start(t, slack.Configure)}
	h.admin = h.curfew.Workspace("acme")
	h.Client = h.admin.Colleague("ana@acme.example", actor.Member)
	h.path, h.cluster = "/tenants/me/accounts/"+h.Account.ID.String(), world.AddCluster(t,
		h.curfew.DB, h.Account.TenantID, "prod")
	return h
}

func (h *holder) passwordLink() string {
	return path.Base(harness.Decode[struct{ URL string }](h.admin.Create(h.path+"/password-link", "")).URL)
}

// setUpSignOn saves a provider, and has a statement stand in for what a trip to it would leave.
func (h *holder) setUpSignOn(statement string) {
	h.admin.Do(http.MethodPut, "/tenants/me/sso", `{"issuer":"https://sso.invalid","client_id":"a","client_secret":"b"}`).
		Want(http.StatusOK)
	world.Must(h.curfew.DB.Exec(h.t.Context(), statement))
}
