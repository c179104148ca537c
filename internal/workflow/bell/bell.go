// Package bell gathers what the bell shows an account.
package bell

import (
	"context"
	"time"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/audit/sink"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/identity/sso"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/identity/token"
	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/outbox/alert"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/metrics"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/workflow/request"
	"github.com/curfew/curfew/internal/workflow/review"
)

// Service asks each subject for its part.
type Service struct {
	DB        *postgres.DB
	Grants    *grant.Service
	Requests  *request.Service
	Agents    *agent.Service
	Tokens    *token.Service
	Knowledge *knowledge.Service
	Clusters  *cluster.Service
}

// Contents are the things that need the account's attention.
type Contents struct {
	Grants    []grant.Grant             `json:"grants" doc:"Those that end within 24 hours and are not covered, soonest first"`
	Requests  []request.Request         `json:"requests" doc:"Those that the account may decide, and its own that wait or whose outcome it has not seen"`
	Approvals []agent.Approval          `json:"approvals" doc:"The writes of its agents that wait for it, oldest first"`
	Tokens    []token.Token             `json:"tokens" doc:"Those about to expire, soonest first"`
	ConfirmBy *time.Time                `json:"confirm_by,omitempty" doc:"Set when access stops soon unless the person signs on again"`
	Sources   []knowledge.FailingSource `json:"sources" doc:"For admins: the git sources that have failed for an hour"`
	Clusters  []cluster.Alert           `json:"clusters" doc:"For admins: the clusters that need a look"`

	Reviews    []review.Due       `json:"reviews" doc:"Those in which the account has items to decide"`
	Alerts     []alert.Alert      `json:"alerts" doc:"For admins: emergencies that are not signed off, and what other admins did"`
	Lowerings  []tenant.Lowering  `json:"retention_lowerings" doc:"For admins and auditors"`
	Unsound    *seal.Verification `json:"failed_verification,omitempty" doc:"For admins and auditors: the audit log does not verify"`
	SinkOutage *sink.Outage       `json:"failing_sink,omitempty" doc:"For admins and auditors"`
}

// Count is the number on the bell.
func (c Contents) Count() int {
	count := len(c.Grants) + len(c.Requests) + len(c.Approvals) + len(c.Tokens) + len(c.Sources) + len(c.Clusters)
	if c.ConfirmBy != nil {
		count++
	}
	if c.Unsound != nil {
		count++
	}
	if c.SinkOutage != nil {
		count++
	}
	return count + len(c.Lowerings) + len(c.Alerts) + len(c.Reviews)
}

// Read gives the actor's own bell.
func (s *Service) Read(ctx context.Context, by actor.Actor, now time.Time) (c Contents, err error) {
	held, err := s.Grants.Held(ctx, by, now, by.ID)
	if err != nil {
		return Contents{}, err
	}
	c.Grants = grant.ApplyNoticeRule(held, now, notice.Bell)
	metrics.BellNotices.Add(float64(len(c.Grants)))
	c.Requests, err = s.Requests.Bell(ctx, by, now)
	if err != nil {
		return Contents{}, err
	}
	c.Approvals, err = s.Agents.PendingApprovals(ctx, by, now)
	if err != nil {
		return Contents{}, err
	}
	c.Tokens, err = s.Tokens.Expiring(ctx, by, now)
	if err != nil {
		return Contents{}, err
	}
	c.ConfirmBy, err = sso.Due(ctx, s.DB, by.ID, now)
	if err != nil {
		return Contents{}, err
	}
	c.Sources, err = s.Knowledge.FailingSources(ctx, by, now)
	if err != nil {
		return Contents{}, err
	}
	if err := s.readEvidence(ctx, by, now, &c); err != nil {
		return Contents{}, err
	}
	c.Alerts, err = alert.Bell(ctx, s.DB, by)
	if err != nil {
		return Contents{}, err
	}
	c.Reviews, err = review.Waiting(ctx, s.DB, by)
	if err != nil {
		return Contents{}, err
	}
	c.Clusters, err = s.Clusters.Alerts(ctx, by, now)
	return c, err
}

func (s *Service) readEvidence(ctx context.Context, by actor.Actor, now time.Time, c *Contents) error {
	c.Lowerings = []tenant.Lowering{}
	if !by.CanReadAll() {
		return nil
	}
	last, err := seal.LastVerification(ctx, s.DB, by)
	if err != nil {
		return err
	} else if last != nil && last.Finding != nil {
		c.Unsound = last
	}
	c.SinkOutage, err = sink.Failing(ctx, s.DB, by, now)
	if err != nil {
		return err
	}
	c.Lowerings, err = tenant.Lowerings(ctx, s.DB, by.TenantID, now)
	return err
}
