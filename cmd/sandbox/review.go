package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
	"github.com/curfew/curfew/internal/workflow/review"
)

// startReview gives Sam's team more access than it has used for two months, and asks Ana, who owns it, to review that.
// The calls are made up, since a sandbox has no past.
func startReview(
	ctx context.Context, curfew *server.Server, grants *grant.Service, ana actor.Actor, password string,
) error {
	const days = 60
	db, now := curfew.DB, time.Now()
	began, groups := now.Add(-days*input.Day), &group.Service{DB: db}
	sam, err := account.LoadByHandle(ctx, db, ana.TenantID, "sam@example.com")
	if err != nil {
		return err
	}
	team, err := groups.Create(ctx, ana, began, "checkout")
	if err != nil {
		return err
	}
	if err := errors.Join(groups.Add(ctx, ana, began, team.ID, sam.ID),
		groups.SetOwners(ctx, ana, began, team.ID, []uuid.UUID{ana.ID})); err != nil {
		return err
	}
	if err := addOwnerAndAuditor(ctx, db, ana, password); err != nil {
		return err
	}
	wide, err := grants.Create(ctx, ana, began, grant.Draft{
		GroupID: &team.ID, Cluster: "prod", Role: "admin", Namespace: "*", Reason: "Launch of the new checkout",
		End: grant.End{Permanent: true},
	})
	for day := 1; day < days && err == nil; day++ {
		call := audit.Details{Verb: "list", Resource: "pods", Namespace: "apps", Grants: []uuid.UUID{wide.ID}}
		if day%5 == 0 {
			call.Verb, call.APIGroup, call.Resource, call.Name = "patch", "apps", "deployments", "checkout"
		}
		err = audit.Record(ctx, db, actorOf(sam), began.Add(time.Duration(day)*input.Day),
			audit.Event{Action: audit.KubeRequest, Cluster: "prod", Status: http.StatusOK, Details: call})
	}
	if err != nil {
		return err
	}
	_, err = (&review.Service{DB: db}).Start(ctx, actorOf(sam), now,
		review.Terms{Name: "This quarter", DueAt: now.Add(review.UsualLength)})
	return err
}

// addOwnerAndAuditor has Leo own the group that both admins are in, since neither may review it, and adds someone to
// read the result.
func addOwnerAndAuditor(ctx context.Context, db *postgres.DB, ana actor.Actor, password string) error {
	groups := &group.Service{DB: db}
	onCall, err := groups.Find(ctx, ana, "", "on-call")
	if err != nil {
		return err
	}
	leo, err := account.LoadByHandle(ctx, db, ana.TenantID, "leo@example.com")
	if err != nil {
		return err
	}
	if err := groups.SetOwners(ctx, ana, time.Now(), onCall.ID, []uuid.UUID{leo.ID}); err != nil {
		return err
	}
	return db.Tx(ctx, func(tx pgx.Tx) error {
		_, err := account.AddPerson(ctx, tx, ana.TenantID, time.Now(), "eva@example.com", actor.Auditor,
			account.Person{Name: "Eva", PasswordHash: secret.HashPassword(password), TimeZone: "UTC"})
		return err
	})
}

// showCleanup has Ana let a friend in under a short grant and give it back, so that a receipt ends in "nothing
// remains".
func showCleanup(ctx context.Context, grants *grant.Service, ana actor.Actor, shell *kubecluster.Shell) error {
	short, err := grants.Create(ctx, actor.System(ana.TenantID), time.Now(), grant.Draft{
		AccountID: &ana.ID, Cluster: "prod", Role: "admin", Namespace: "payments", Reason: "Pair on the ledger",
		End: grant.End{Duration: "1h"},
	})
	if err != nil {
		return err
	}
	if out, err := shell.Kubectl(ctx, "-n", "payments", "create", "rolebinding", "pairing", "--clusterrole=view",
		"--user=lee").CombinedOutput(); err != nil {
		return fmt.Errorf("make the sample binding: %w\n%s", err, out)
	}
	return grants.GiveBack(ctx, ana, time.Now(), short.ID)
}
