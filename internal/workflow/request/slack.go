package request

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/outbox/slackapp"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/workflow/request/requestsql"
)

// postToSlack queues a copy of the request for each of some readers, and for its rules' channels or else the app's.
func postToSlack(
	ctx context.Context, tx pgx.Tx, now time.Time, r Request, rules []rule.Rule, readers []uuid.UUID,
) error {
	app, err := slackapp.Load(ctx, tx, r.tenantID, now)
	if err != nil || app == nil {
		return err
	}
	var copies []slackapp.Message
	for _, governing := range rules {
		if governing.SlackChannel != "" && governing.Emergency == r.Emergency {
			copies = append(copies, slackapp.Message{Channel: governing.SlackChannel})
		}
	}
	if copies == nil && app.Channel != "" {
		copies = append(copies, slackapp.Message{Channel: app.Channel})
	}
	for _, id := range readers {
		if id != r.AccountID || r.agentSessionID != nil {
			copies = append(copies, slackapp.Message{AccountID: &id})
		}
	}
	for _, m := range copies {
		m.TenantID, m.Kind, m.AboutID = r.tenantID, slackapp.Request, &r.ID
		if err := slackapp.Queue(ctx, tx, now, m); err != nil {
			return err
		}
	}
	return nil
}

// closeInSlack updates the copies of a request that was just closed, and tells its requester. Of what a rule gave at
// once, only an emergency is posted.
func closeInSlack(ctx context.Context, tx pgx.Tx, now time.Time, r Request, by *rule.Rule) error {
	switch {
	case by != nil && by.Emergency:
		admins, err := requestsql.New(tx).Admins(ctx, r.tenantID)
		if err != nil {
			return err
		}
		readers := paging.Map(admins, func(a requestsql.AdminsRow) uuid.UUID { return a.ID })
		return postToSlack(ctx, tx, now, r, []rule.Rule{*by}, readers)
	case by != nil:
		return nil
	}
	if err := slackapp.Revise(ctx, tx, r.ID); err != nil || r.seen {
		return err
	}
	return slackapp.Queue(ctx, tx, now, slackapp.Message{
		TenantID: r.tenantID, Kind: slackapp.Outcome, AccountID: &r.AccountID, AboutID: &r.ID,
	})
}

// Sensitive reports whether whoever approves all of the pending request must first prove who they are.
func (r Request) Sensitive(now time.Time) bool {
	event := audit.Event{Action: audit.RequestApproval, Sensitivity: r.sensitivity(now, time.Duration(r.Duration))}
	return audit.IsSensitive(event)
}
