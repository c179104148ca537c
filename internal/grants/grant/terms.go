package grant

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant/grantsql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Limits of a grant.
const (
	MinLength = 10 * time.Second
	MaxReason = 1000
	lastYear  = 9000 // leaves room for any zone within RFC 3339's four digits
)

// Target is what a grant opens: a role on a scope of a cluster.
type Target struct {
	ClusterID uuid.UUID
	binding.Need
}

// Resolve looks up a cluster and a role by name, and holds off their deletion until tx ends.
// It reports every field that is wrong, and refuses what is above the cluster's ceiling.
func Resolve(
	ctx context.Context, tx grantsql.DBTX, tenantID uuid.UUID, cluster, role, namespace string,
) (Target, error) {
	q := grantsql.New(tx)
	site, clusterErr := q.ClusterByName(ctx, tenantID, input.Fold(cluster))
	if postgres.IsMissing(clusterErr) {
		clusterErr = unknown("cluster", "grant.unknown_cluster", cluster)
	} else if clusterErr != nil {
		return Target{}, clusterErr
	}
	found, roleErr := q.RoleByName(ctx, tenantID, input.Fold(role))
	if postgres.IsMissing(roleErr) {
		roleErr = unknown("role", "grant.unknown_role", role)
	} else if roleErr != nil {
		return Target{}, roleErr
	}
	scope, scopeErr := input.Scope("namespace", namespace)
	target := Target{site.ID, binding.Need{RoleID: found.ID, ClusterRole: found.ClusterRole, Namespace: scope}}
	limit, err := ceiling.Read(site.Ceiling)
	return target, cmp.Or(errors.Join(clusterErr, roleErr, scopeErr, err), limit.Check(found.ClusterRole, scope))
}

func unknown(field, message, name string) error {
	if input.Fold(name) == "" {
		return fault.Field(field, "input.required")
	}
	return fault.Field(field, message, fault.Args{Name: input.Excerpt(name)})
}

// End is when a grant ends, given in exactly one of three ways.
type End struct {
	Duration  string     `json:"duration,omitempty" example:"8h" doc:"From now: 90s, 8h, 1h30m, 3d"`
	EndsAt    *time.Time `json:"ends_at,omitempty"`
	Permanent bool       `json:"permanent,omitempty"`
}

// resolve gives the end, nil for none. It must lie at least shortest after now.
func (e End) resolve(now time.Time, shortest time.Duration) (*time.Time, error) {
	timed := strings.TrimSpace(e.Duration) != ""
	field, end := "ends_at", now
	switch {
	case e.Permanent && !timed && e.EndsAt == nil:
		return nil, nil
	case e.Permanent || timed == (e.EndsAt != nil):
		return nil, fault.Field("duration", "grant.one_end")
	case timed:
		length, err := input.Duration("duration", e.Duration)
		if err != nil {
			return nil, err
		}
		field, end = "duration", now.Add(length)
	default:
		end = e.EndsAt.UTC().Truncate(time.Microsecond)
	}
	switch {
	case !end.After(now):
		return nil, fault.Field(field, "grant.end_in_past")
	case end.Sub(now) < shortest:
		return nil, fault.Field(field, "grant.too_short", fault.Args{Duration: input.FormatDuration(shortest)})
	case end.Year() > lastYear:
		return nil, fault.Field(field, "grant.too_far")
	}
	return &end, nil
}
