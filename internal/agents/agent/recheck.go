package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/agents/agent/agentsql"
	"github.com/curfew/curfew/internal/agents/kubetool"
	"github.com/curfew/curfew/internal/grants/grant"
)

// recheckTime bounds how long a page waits for the cluster. The write itself is checked again in any case.
const recheckTime = 3 * time.Second

// premises are what an approval was asked for under.
type premises struct {
	ClusterID uuid.UUID               `json:"cluster_id"`
	Objects   []kubetool.Precondition `json:"objects"`
}

func premisesLabel(id uuid.UUID) string { return "agent approval premises " + id.String() }

// recheck asks the cluster whether an open approval could still be used, and marks it Outdated if not.
func (s *Service) recheck(ctx context.Context, now time.Time, row *agentsql.AgentApproval, session Session) error {
	if standing := verdict(*row, session, now); standing != Pending && standing != Approved || row.Premises == nil {
		return nil
	}
	plain, err := s.Keys.Decrypt(premisesLabel(row.ID), row.Premises)
	var stored premises
	if err == nil {
		err = json.Unmarshal(plain, &stored)
	}
	if err != nil {
		return fmt.Errorf("open an approval's premises: %w", err)
	}
	limited, cancel := context.WithTimeout(ctx, recheckTime)
	defer cancel()
	cluster := kubetool.Client{Transport: s.Transport(session, stored.ClusterID)}
	if !cluster.PreconditionFails(limited, stored.Objects) {
		return nil
	}
	// The agent may have used it just now, which would be why its object has changed.
	marked, err := agentsql.New(s.DB).Decide(ctx, row.ID, string(Outdated), row.ExpiresAt, row.Status)
	if marked > 0 {
		row.Status = string(Outdated)
	}
	return err
}

// recheckIfGrantsStopped spares a list, which the bell polls, the calls to the cluster while no grant has stopped.
func (s *Service) recheckIfGrantsStopped(
	ctx context.Context, now time.Time, row *agentsql.AgentApproval, session Session,
) error {
	held, err := grant.Holdings(ctx, s.DB, session.Holder.TenantID, session.AccountID, now, row.CreatedAt)
	stopped := func(g grant.Grant) bool { return session.Uses(g.ID) && g.Status != grant.Active }
	if err != nil || !slices.ContainsFunc(held, stopped) {
		return err
	}
	return s.recheck(ctx, now, row, session)
}
