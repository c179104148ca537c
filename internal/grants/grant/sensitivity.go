package grant

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant/grantsql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/platform/input"
)

// longestTemporary is the longest access that does not count as permanent when it comes to guarding it.
const longestTemporary = 30 * input.Day

// CountsAsPermanent reports whether access from start, or from now if that is later, has no end or one too far away to
// matter.
func CountsAsPermanent(start time.Time, end *time.Time, now time.Time) bool {
	return end == nil || end.Sub(latest(start, now)) > longestTemporary
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// sensitivity describes an act that gives more of the grant.
func (g Grant) sensitivity(now time.Time) audit.Sensitivity {
	clusterAdmin, permanent := g.ClusterRole == binding.ClusterAdmin, CountsAsPermanent(g.StartsAt, g.EndsAt, now)
	return audit.Sensitivity{
		Widens: true, ClusterAdmin: clusterAdmin, Permanent: permanent, PermanentAdmin: clusterAdmin && permanent,
	}
}

// Later reports whether end comes after before, where nil is never.
func Later(end, before *time.Time) bool { return before != nil && (end == nil || end.After(*before)) }

// SensitivityOfJoining says what joining some groups gives: their grants that are not over, what their rules give at
// once, and the right to approve requests. It is for a caller that has decided who may.
func SensitivityOfJoining(
	ctx context.Context, db grantsql.DBTX, tenantID uuid.UUID, now time.Time, groupIDs ...uuid.UUID,
) (audit.Sensitivity, error) {
	row, err := grantsql.New(db).Benefits(ctx, now, int64(longestTemporary.Seconds()), tenantID, groupIDs)
	return audit.Sensitivity{
		Widens: row.Access, ClusterAdmin: row.ClusterAdmin, Permanent: row.Permanent, PermanentAdmin: row.PermanentAdmin,
	}, err
}
