package main

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/identity/token"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/connector"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
)

// sample is what a visitor needs to enter the sample workspace. Everyone in it has the same password.
type sample struct {
	admin                account.Account
	password, kubeconfig string
	ticket               connector.Ticket // for the second cluster
}

// fillWorkspace goes through the same rules as the pages do, at times in the past, so that some
// grants are near their end.
func fillWorkspace(ctx context.Context, curfew *server.Server, kube *kubecluster.Cluster) (s sample, err error) {
	db, now := curfew.DB, time.Now().UTC().Truncate(time.Second)
	founded := now.Add(-10 * input.Day)
	conns := &upstream.Pool{DB: db, Keys: curfew.Keys, Tunnel: curfew.Hub.Route}
	defer conns.Close()
	bindings := &binding.Service{DB: db, Conns: conns}

	s.password = strings.ToLower(rand.Text()[:16])
	s.admin, err = (&tenant.Service{DB: db, Keys: curfew.Keys}).Create(ctx, founded, tenant.Draft{
		Slug: "sample", Workspace: "Sample workspace", AdminEmail: "ana@example.com",
		Newcomer: account.Newcomer{Name: "Ana", Password: s.password},
	})
	if err != nil {
		return s, err
	}
	ana, sam, bot, onCall := actorOf(s.admin), account.Account{}, account.Account{}, group.Group{}
	if err := db.Tx(ctx, func(tx pgx.Tx) (err error) {
		sam, err = account.AddPerson(ctx, tx, ana.TenantID, founded, "sam@example.com", actor.Admin,
			account.Person{Name: "Sam", PasswordHash: secret.HashPassword(s.password), TimeZone: "UTC"})
		return err
	}); err != nil {
		return s, err
	}
	bot, err = (&account.Service{DB: db}).CreateBot(ctx, ana, founded, account.BotDraft{
		Kind: "bot", Name: "deploy",
	})
	if err != nil {
		return s, err
	}
	groups := &group.Service{DB: db}
	onCall, err = groups.Create(ctx, ana, founded, "on-call")
	if err != nil {
		return s, err
	}
	if err := errors.Join(groups.Add(ctx, actorOf(sam), founded, onCall.ID, ana.ID),
		groups.Add(ctx, ana, founded, onCall.ID, sam.ID)); err != nil {
		return s, err
	}

	credential, err := kube.GatewayToken(ctx)
	if err != nil {
		return s, err
	}
	clusters := &cluster.Service{DB: db, Conns: conns, Bindings: bindings, Connectors: cluster.Connectors{
		GatewayURL: curfew.KubeURL(), GatewayCA: curfew.Authority.PEM(),
	}}
	if _, err := clusters.Create(ctx, ana, now, cluster.Draft{
		Name: "prod", Kubeconfig: kubecluster.Kubeconfig(kube.URL, kube.CA, credential),
	}); err != nil {
		return s, err
	}
	for _, g := range []struct {
		by                      actor.Actor
		account, group          *uuid.UUID
		role, namespace, reason string
		length, left            time.Duration
	}{
		{ana, nil, &onCall.ID, "viewer", "*", "This week's rota", 7 * input.Day, 20 * time.Hour},
		{ana, &bot.ID, nil, "developer", "apps", "Release pipeline", 30 * input.Day, 21 * input.Day},
		{actorOf(sam), &ana.ID, nil, "developer", "apps", "Checkout latency", 8 * time.Hour, 42 * time.Minute},
		{actorOf(sam), &ana.ID, nil, "developer", "payments", "Ledger migration", time.Hour, -2 * time.Hour},
		{ana, &sam.ID, nil, "admin", "payments", "Ledger migration", 8 * time.Hour, 5 * time.Hour},
	} {
		end := now.Add(g.left)
		if _, err := (&grant.Service{DB: db, Bindings: bindings}).Create(ctx, g.by, end.Add(-g.length), grant.Draft{
			AccountID: g.account, GroupID: g.group, Cluster: "prod", Role: g.role, Namespace: g.namespace, Reason: g.reason,
			End: grant.End{EndsAt: &end},
		}); err != nil {
			return s, err
		}
	}
	if _, err := (&rule.Service{DB: db, Bindings: bindings}).Create(ctx, ana, founded, rule.Draft{
		GroupID: onCall.ID, Cluster: "prod", Role: "developer", Namespace: "apps", AtOnce: "2h", PerDay: "8h",
	}); err != nil {
		return s, err
	}
	_, s.ticket, err = clusters.CreateForConnector(ctx, ana, now, cluster.Draft{Name: "private"})
	if err != nil {
		return s, err
	}
	if _, err := (&grant.Service{DB: db, Bindings: bindings}).Create(ctx, actorOf(sam), now, grant.Draft{
		AccountID: &ana.ID, Cluster: "private", Role: "viewer", Namespace: "apps", End: grant.End{Duration: "3d"},
	}); err != nil {
		return s, err
	}
	kubeconfig, err := (&token.Service{
		DB: db, GatewayURL: curfew.KubeURL(), GatewayCA: curfew.Authority.PEM(),
	}).Kubeconfig(ctx, ana, now, token.Terms{})
	s.kubeconfig = string(kubeconfig)
	return s, err
}

func actorOf(admin account.Account) actor.Actor {
	return actor.Actor{
		TenantID: admin.TenantID, TenantSlug: "sample", ID: admin.ID,
		Kind: actor.Person, Role: actor.Admin, Handle: admin.Email,
	}
}
