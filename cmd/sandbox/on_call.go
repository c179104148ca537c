package main

import (
	"context"
	"net/netip"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/schedule"
	"github.com/curfew/curfew/internal/outbox/slackapp"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/netguard"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/oncallmock"
	"github.com/curfew/curfew/internal/test/testkit/slackmock"
)

// addOnCall connects the stand-in for Slack, and adds Leo, whose shift begins in a minute. His rule gives 10 minutes at
// once, and more takes both Ana and Sam.
func addOnCall(
	ctx context.Context, curfew *server.Server, s sample, slack *slackmock.Server, rota *oncallmock.Server,
) error {
	db, ana, now := curfew.DB, actorOf(s.admin), time.Now().UTC().Truncate(time.Second)
	if err := db.Tx(ctx, func(tx pgx.Tx) error {
		_, err := account.AddPerson(ctx, tx, ana.TenantID, now, "leo@example.com", actor.Member,
			account.Person{Name: "Leo", PasswordHash: secret.HashPassword(s.password), TimeZone: "UTC"})
		return err
	}); err != nil {
		return err
	}
	payments, err := (&group.Service{DB: db}).Create(ctx, ana, now, "payments-on-call")
	if err != nil {
		return err
	}
	start := now.Add(time.Minute)
	rota.Set(
		oncallmock.Shift{Email: "leo@example.com", Start: start, End: start.Add(8 * time.Hour)},
		oncallmock.Shift{Email: "sam@example.com", Start: start.Add(8 * time.Hour), End: start.Add(input.Day)},
		oncallmock.Shift{Email: "leo@example.com", Start: start.Add(input.Day), End: start.Add(2 * input.Day)},
		oncallmock.Shift{Email: "kim@example.com", Start: start.Add(2 * input.Day), End: start.Add(3 * input.Day)},
	)
	schedules := &schedule.Service{
		DB: db, Keys: curfew.Keys, Client: rota.Client(),
		Network: netguard.Policy{Allowed: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}},
	}
	feed := schedule.Draft{ICalURL: rota.URL + oncallmock.FeedPath, Margin: "0"}
	if _, err := schedules.Set(ctx, ana, now, payments.ID, feed); err != nil {
		return err
	}
	if _, err := (&rule.Service{DB: db}).Create(ctx, ana, now, rule.Draft{
		GroupID: payments.ID, Cluster: "prod", Role: "developer", Namespace: "payments", AtOnce: "10m", PerDay: "10m",
		Approvals: new(2), ReasonPattern: "INC-[0-9]+",
	}); err != nil {
		return err
	}
	for _, email := range []string{"ana@example.com", "sam@example.com", "leo@example.com"} {
		slack.AddUser(email, false)
	}
	apps := &slackapp.Service{DB: db, Keys: curfew.Keys, URL: slack.URL + "/api/", Client: slack.Client()}
	_, err = apps.Set(ctx, ana, now,
		slackapp.Setting{BotToken: slackmock.BotToken, AppToken: slackmock.AppToken, Channel: slackmock.Channel})
	return err
}
