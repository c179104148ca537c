package token_test

import (
	"os"
	"testing"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/identity/token"
	"github.com/curfew/curfew/internal/identity/trust"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestWhatABotsTokenMakesForItselfEndsWithIt(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	tokens, signIns := &token.Service{DB: w.DB}, &signin.Service{DB: w.DB}
	agents := &agent.Service{DB: w.DB}
	bot := world.Must(w.Accounts.CreateBot(w.Ctx, w.Admin, w.Now, account.BotDraft{Kind: "bot", Name: "ci"}))
	world.Must(w.Accounts.Update(w.Ctx, w.Admin, w.Now, bot.ID, account.Changes{Role: new("admin")}))
	bearerOf := func(issued token.Issued) (actor.Actor, error) {
		caller, err := signIns.Bearer(w.Ctx, w.Now, signin.Client{}, issued.Token)
		return caller.Actor, err
	}
	first := world.Must(tokens.BotAPIToken(w.Ctx, w.Admin, w.Now, bot.ID, token.Terms{Duration: "1h"}))
	child := world.Must(tokens.BotAPIToken(w.Ctx, world.Must(bearerOf(first)), w.Now, bot.ID, token.Terms{}))
	asChild := world.Must(bearerOf(child))
	grandchild := world.Must(tokens.BotAPIToken(w.Ctx, asChild, w.Now, bot.ID, token.Terms{}))
	world.Must(tokens.BotKubeconfig(w.Ctx, asChild, w.Now, bot.ID, token.Terms{}))
	session := world.Must(agents.CreateForBot(w.Ctx, asChild, w.Now, bot.ID, agent.Draft{Name: "helper"}))
	world.Equal(t, "the token's expiry", grandchild.ExpiresAt.Equal(first.ExpiresAt), true)
	world.Equal(t, "the session's end", session.Session.EndsAt.Equal(first.ExpiresAt), true)
	_, err := (&trust.Service{DB: w.DB}).Create(w.Ctx, asChild, w.Now, bot.ID, trust.Draft{
		Issuer: "https://ci.example.com", Audience: "curfew", Claims: trust.Claims{"sub": "anyone"},
	})
	w.Refused(err, fault.Forbidden)

	w.Do(tokens.Revoke(w.Ctx, w.Admin, w.Now, bot.ID, first.ID))
	_, err = bearerOf(grandchild)
	w.Refused(err, fault.Unauthenticated)
	var live int
	w.Do(w.DB.QueryRow(w.Ctx, `SELECT (SELECT count(*) FROM tokens WHERE revoked_at IS NULL) +
		(SELECT count(*) FROM agent_sessions WHERE revoked_at IS NULL)`).Scan(&live))
	world.Equal(t, "credentials left", live, 0)
}
