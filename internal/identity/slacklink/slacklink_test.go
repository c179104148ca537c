package slacklink_test

import (
	"net/http"
	"net/url"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/identity/slacklink"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const issueCode = "INSERT INTO slack_codes VALUES ($1, $2, 'T1', $3, $3, $4)"

func TestAClickNeedsTheFactorThatTheWorkspaceRequires(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	links, ana, bo := &slacklink.Service{DB: w.DB}, w.Person("ana", actor.Member), w.Person("bo", actor.Admin)
	world.Must(w.DB.Exec(w.Ctx, "INSERT INTO slack_apps SELECT id, id, '', '', 'T1', '', '', 'en', now() FROM tenants"))
	for _, person := range []actor.Actor{ana, bo, w.Admin} {
		world.Must(w.DB.Exec(w.Ctx, issueCode, secret.Hash(person.Handle), person.TenantID, person.Handle,
			w.Now.Add(time.Minute)))
		world.Must(links.Confirm(w.Ctx, person, w.Now, person.Handle))
	}
	click := func(person actor.Actor) error {
		_, _, err := links.Identify(w.Ctx, w.Now, person.TenantID, person.Handle)
		return err
	}
	w.AddAuthenticator(w.Admin)
	w.Do(w.Configure(tenant.Settings{RequireSecondFactor: new(tenant.OfAdmins)}))
	w.Do(click(ana))
	w.Do(click(w.Admin))
	w.Told(click(bo), signin.ErrSetUpFactor.Message)

	world.Must(w.DB.Exec(w.Ctx, `
		INSERT INTO sso_providers SELECT id, id, '', '', '', '', '{}', '{}', false, '', 24 FROM tenants;
		INSERT INTO sso_identities SELECT id, tenant_id, '', 'bo', now(), NULL, now() FROM accounts WHERE name = 'bo'`))
	w.Do(click(bo)) // his factors are now the provider's business
}

var hiddenField = regexp.MustCompile(`<input type="hidden" name="([^"]+)" value="([^"]*)"`)

// hiddenFields are what a page's last form sends by itself.
func hiddenFields(page harness.Response) url.Values {
	form := url.Values{}
	for _, field := range hiddenField.FindAllStringSubmatch(page.Body, -1) {
		form.Set(field[1], field[2])
	}
	return form
}

func TestTheCodeLastsThroughTheQuestionForAPassword(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	ana := curfew.Workspace("acme").Stale()
	world.Must(curfew.DB.Exec(t.Context(), issueCode, secret.Hash("c0de"), ana.Account.TenantID, "U1",
		curfew.Clock.Now().Add(time.Hour)))
	question := ana.Visit(http.MethodPost, "/account/slack", hiddenFields(ana.Page("/account/slack?code=c0de"))).
		Want(http.StatusUnauthorized)
	answer := hiddenFields(question)
	answer.Set("password", harness.Password)
	ana.Visit(http.MethodPost, "/account/slack", answer).Want(http.StatusSeeOther)
	world.Equal(t, "her Slack user", world.Must(credential.SlackLinkOf(t.Context(), curfew.DB, ana.Account.ID)), "U1")
}
