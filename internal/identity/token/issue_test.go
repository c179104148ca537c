package token_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/identity/token"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

type scene struct {
	*world.World
	tokens *token.Service
	ana    actor.Actor
	botID  uuid.UUID
}

func newScene(t *testing.T) scene {
	t.Parallel()
	w := world.New(t)
	bot := world.Must(w.Accounts.CreateBot(w.Ctx, w.Admin, w.Now, account.BotDraft{Kind: "bot", Name: "CI"}))
	return scene{w, &token.Service{DB: w.DB, GatewayURL: "https://kube.example"}, w.Person("ana", actor.Member), bot.ID}
}

func (s scene) issue() token.Issued {
	return world.Must(s.tokens.BotAPIToken(s.Ctx, s.Admin, s.Now, s.botID, token.Terms{}))
}

func (s scene) bearer(bearer string) (signin.Caller, error) {
	return s.SignIns().Bearer(s.Ctx, s.Now, signin.Client{}, bearer)
}

func (s scene) kubeconfig() *clientcmdapi.Config {
	return world.Must(clientcmd.Load(world.Must(s.tokens.Kubeconfig(s.Ctx, s.ana, s.Now, token.Terms{}))))
}

func (s scene) hers() []token.Token {
	return world.Must(s.tokens.List(s.Ctx, s.ana, s.Now, s.ana.ID, paging.Request{})).Items
}

func TestOnlyAnAdminIssuesAPITokensAndOnlyToBots(t *testing.T) {
	s := newScene(t)
	_, err := s.tokens.BotAPIToken(s.Ctx, s.ana, s.Now, s.botID, token.Terms{})
	s.Refused(err, fault.Forbidden)
	_, err = s.tokens.BotAPIToken(s.Ctx, s.Workspace("other"), s.Now, s.botID, token.Terms{})
	s.Refused(err, fault.NotFound)
	_, err = s.tokens.BotAPIToken(s.Ctx, s.Admin, s.Now, s.ana.ID, token.Terms{})
	world.Equal(t, "a person is told why", strings.Contains(fmt.Sprint(err), "bots only"), true)

	bot := world.Must(s.bearer(s.issue().Token))
	world.Equal(t, "the caller", bot.Handle, "bot:ci")
	_, err = s.tokens.Kubeconfig(s.Ctx, bot.Actor, s.Now, token.Terms{})
	s.Refused(err, fault.Forbidden)
}

func TestRevokingATokenLeavesTheOthers(t *testing.T) {
	s := newScene(t)
	old, current := s.issue(), s.issue()
	s.Do(s.tokens.Revoke(s.Ctx, s.Admin, s.Now, s.botID, old.ID))
	_, err := s.bearer(old.Token)
	s.Refused(err, fault.Unauthenticated)
	world.Must(s.bearer(current.Token))
}

func TestABotsOwnerIsToldTwoWeeksBeforeItsTokenExpires(t *testing.T) {
	s := newScene(t)
	s.issue()
	world.Must(s.Accounts.Update(s.Ctx, s.Admin, s.Now, s.botID, account.Changes{OwnerID: &s.ana.ID}))
	told := func(who actor.Actor) int { return len(world.Must(s.tokens.Expiring(s.Ctx, who, s.Now))) }
	s.Pass(16*input.Day - time.Minute)
	world.Equal(t, "a minute earlier", told(s.ana), 0)
	s.Pass(time.Minute)
	world.Equal(t, "the owner", told(s.ana), 1)
	world.Equal(t, "the admin who issued it", told(s.Admin), 0)
}

func TestAKubeconfigHasAContextAndATokenForEachClusterAndOpensNoAPI(t *testing.T) {
	s := newScene(t)
	world.AddCluster(t, s.DB, s.Admin.TenantID, "dev")
	s.Grant(s.ana, "1h")
	config := s.kubeconfig()
	prod, dev := config.Contexts["prod"], config.Contexts["dev"]
	forProd := config.AuthInfos[prod.AuthInfo].Token
	world.Equal(t, "the current context", config.CurrentContext, "prod")
	world.Equal(t, "its namespace", prod.Namespace, "apps")
	world.Equal(t, "the clusters share a token", forProd == config.AuthInfos[dev.AuthInfo].Token, false)
	_, err := s.bearer(forProd)
	s.Refused(err, fault.Unauthenticated)
}

func TestAShorterLifetimeIsForTokensFromThenOn(t *testing.T) {
	s := newScene(t)
	s.kubeconfig()
	s.Refused(s.Configure(tenant.Settings{TokenLifetimeDays: new(0)}), fault.Invalid)
	s.Do(s.Configure(tenant.Settings{TokenLifetimeDays: new(2)}))
	s.kubeconfig()
	world.Equal(t, "her tokens", len(s.hers()), 2)
	s.Pass(2 * input.Day)
	left := s.hers()
	if len(left) != 1 || left[0].ExpiresAt.Sub(s.Now) != 28*input.Day {
		t.Errorf("two days later she has %+v", left)
	}
}
