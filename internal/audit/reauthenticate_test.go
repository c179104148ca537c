package audit_test

import (
	"errors"
	"testing"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/invite"
	"github.com/curfew/curfew/internal/identity/token"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestSensitiveActsWaitForFreshProofAndOthersDoNot(t *testing.T) {
	w := world.New(t)
	ana, bea := w.Person("ana", actor.Member), w.Person("bea", actor.Admin)
	bot := world.Must(w.Accounts.CreateBot(w.Ctx, w.Admin, w.Now, account.BotDraft{Kind: "bot", Name: "ci"}))
	plain, strong, approvers := w.Group("plain"), w.Group("strong"), w.Group("approvers")
	rules, tokens := &rule.Service{DB: w.DB}, &token.Service{DB: w.DB}
	clusterAdminRule := func(group uuid.UUID) rule.Draft {
		return rule.Draft{
			GroupID: group, Cluster: "prod", Role: "cluster-admin", Namespace: "*", AtOnce: "1h", PerDay: "1h",
			ApproverGroupID: &approvers,
		}
	}
	world.Must(rules.Create(w.Ctx, w.Admin, w.Now, clusterAdminRule(strong)))
	grantOf := func(role, duration string) func(actor.Actor) error {
		return func(by actor.Actor) error {
			draft := world.Draft(duration)
			draft.AccountID, draft.Role = &ana.ID, role
			return failure(w.Grants.Store(w.Ctx, by, w.Now, draft))
		}
	}
	join := func(group uuid.UUID) func(actor.Actor) error {
		return func(by actor.Actor) error { return w.Groups.Add(w.Ctx, by, w.Now, group, ana.ID) }
	}
	update := func(id uuid.UUID, to account.Changes) func(actor.Actor) error {
		return func(by actor.Actor) error { return failure(w.Accounts.Update(w.Ctx, by, w.Now, id, to)) }
	}
	inviteTo := func(email string, group uuid.UUID) func(actor.Actor) error {
		return func(by actor.Actor) error {
			return failure((&invite.Service{DB: w.DB, Mail: &mail.Service{}}).CreateMany(w.Ctx, by, w.Now,
				invite.Draft{Email: email, Role: "member", GroupIDs: []uuid.UUID{group}}))
		}
	}
	stale := w.Admin
	stale.SignInID = uuid.New()
	for _, act := range []struct {
		name      string
		sensitive bool
		do        func(by actor.Actor) error
	}{
		{"a month of developer", false, grantOf("developer", "30d")},
		{"more than a month", true, grantOf("developer", "31d")},
		{"an hour of cluster-admin", true, grantOf("cluster-admin", "1h")},
		{"joining an ordinary group", false, join(plain)},
		{"joining one that can take cluster-admin", true, join(strong)},
		{"joining those who approve that", true, join(approvers)},
		{"inviting to an ordinary group", false, inviteTo("cy@acme.example", plain)},
		{"inviting to the other", true, inviteTo("di@acme.example", strong)},
		{"a rule for cluster-admin", true, func(by actor.Actor) error {
			return failure(rules.Create(w.Ctx, by, w.Now, clusterAdminRule(plain)))
		}},
		{"one's own kubeconfig", false, func(by actor.Actor) error {
			return failure(tokens.Kubeconfig(w.Ctx, by, w.Now, token.Terms{}))
		}},
		{"a bot's kubeconfig", true, func(by actor.Actor) error {
			return failure(tokens.BotKubeconfig(w.Ctx, by, w.Now, bot.ID, token.Terms{}))
		}},
		{"a bot's agent session", true, func(by actor.Actor) error {
			return failure((&agent.Service{DB: w.DB}).CreateForBot(w.Ctx, by, w.Now, bot.ID, agent.Draft{Name: "a"}))
		}},
		{"making an auditor", false, update(ana.ID, account.Changes{Role: new("auditor")})},
		{"making an admin", true, update(ana.ID, account.Changes{Role: new("admin")})},
		{"demoting one", true, update(ana.ID, account.Changes{Role: new("member")})},
		{"disabling one", false, update(bea.ID, account.Changes{Disabled: new(true)})},
		{"enabling one", true, update(bea.ID, account.Changes{Disabled: new(false)})},
	} {
		err := act.do(stale)
		world.Equal(t, act.name+" asks again", errors.Is(err, fault.ErrReauthenticate), act.sensitive)
		if act.sensitive {
			err = act.do(stale.Proved(w.Now.Add(-actor.ProofLife)))
		}
		world.Equal(t, act.name+" then fails", err, nil)
	}
}

func failure[T any](_ T, err error) error { return err }
