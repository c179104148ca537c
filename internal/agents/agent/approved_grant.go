package agent

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/agents/agent/agentsql"
)

// Gain is a grant that an approved request gave an account, or that a review put in place of another.
type Gain struct {
	AccountID, GrantID uuid.UUID
	AskedBy            *uuid.UUID // the session whose agent asked, if one did
	Extends            *uuid.UUID // the grant on which it is more time, if any
}

// AddApprovedGrant lets the agent that asked for a grant use it, and those that used the one it continues. It is the
// only way in which a session's grants grow. Pass the approval's transaction.
func AddApprovedGrant(ctx context.Context, tx pgx.Tx, now time.Time, gain Gain) error {
	return agentsql.New(tx).Follow(ctx, agentsql.FollowParams{
		GivenID: gain.GrantID, AccountID: gain.AccountID, Now: now, AskerID: gain.AskedBy, OldID: gain.Extends,
	})
}
