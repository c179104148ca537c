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
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Limits of a grant.
const (
	MinLength = 10 * time.Second
	MaxReason = 1000
	// MaxLead is how far ahead a grant or a membership may start.
	MaxLead  = 366 * input.Day
	lastYear = 9000 // leaves room for any zone within RFC 3339's four digits
)

// Target is what a grant opens: a role on a scope of a cluster, or of the clusters that a selector matches.
type Target struct {
	ClusterID uuid.UUID // zero with a selector
	Selector  string
	binding.Need
}

// TargetOf makes a Target of the columns that grants, rules and requests share.
func TargetOf(clusterID *uuid.UUID, selector string, need binding.Need) Target {
	return Target{*cmp.Or(clusterID, &uuid.Nil), selector, need}
}

// NamedCluster is the cluster as the database keeps it: nil with a selector.
func (t Target) NamedCluster() *uuid.UUID {
	if t.Selector != "" {
		return nil
	}
	return &t.ClusterID
}

// Wide reports whether the target has a selector or a list.
func (t Target) Wide() bool { return t.Selector != "" || scope.IsList(t.Namespace) }

// Access is a Target by names. It has a Cluster or a Selector, and a Namespace or Namespaces.
type Access struct {
	Cluster, Selector, Role, Namespace string
	Namespaces                         []string
}

// Typed is the Access of a form, a command or an answer, where one field holds a namespace or a list. A selector takes
// the cluster's place.
func Typed(cluster, selector, role, namespaces string) Access {
	a := Access{Cluster: cluster, Role: role, Namespace: namespaces}
	if strings.TrimSpace(selector) != "" {
		a.Cluster, a.Selector = "", selector
	}
	if text := strings.TrimSpace(namespaces); scope.IsList(text) || strings.HasPrefix(text, "!") {
		a.Namespace, a.Namespaces = "", append([]string{}, scope.Split(text)...)
	}
	return a
}

// Wide reports whether the access has a selector or a list.
func (a Access) Wide() bool { return a.Selector != "" || a.Namespaces != nil }

// Scope reads the namespace or the list.
func (a Access) Scope() (string, error) {
	if a.Namespaces == nil {
		return input.Scope("namespace", a.Namespace)
	} else if a.Namespace != "" {
		return "", fault.Field("namespaces", "scope.namespace_or_list")
	}
	return scope.List("namespaces", a.Namespaces)
}

// Read gives the selector and the scope of the access as they are stored, in a Target that has no ids.
func (a Access) Read() (target Target, err error) {
	var selectorErr, scopeErr error
	if a.Selector != "" && a.Cluster != "" {
		selectorErr = fault.Field("cluster_selector", "scope.cluster_or_selector")
	} else if a.Selector != "" {
		target.Selector, selectorErr = scope.Selector("cluster_selector", a.Selector)
	}
	target.Namespace, scopeErr = a.Scope()
	return target, errors.Join(selectorErr, scopeErr)
}

// Resolve looks up a cluster and a role by name, and holds off their deletion until tx ends. It reports every field
// that is wrong, and refuses what is above a named cluster's ceiling. A selector may match no cluster yet.
func Resolve(ctx context.Context, tx grantsql.DBTX, tenantID uuid.UUID, access Access) (Target, error) {
	q := grantsql.New(tx)
	// Deleting a cluster waits for this. A lock on its row would also hold up its health checks and its connectors.
	if err := q.HoldLabels(ctx, tenantID); err != nil {
		return Target{}, err
	}
	var cluster grantsql.ClusterByNameRow
	var clusterErr error
	if access.Selector == "" {
		cluster, clusterErr = q.ClusterByName(ctx, tenantID, input.Fold(access.Cluster))
	}
	if postgres.IsMissing(clusterErr) {
		clusterErr = unknown("cluster", "grant.unknown_cluster", access.Cluster)
	} else if clusterErr != nil {
		return Target{}, clusterErr
	}
	found, roleErr := q.RoleByName(ctx, tenantID, input.Fold(access.Role))
	if postgres.IsMissing(roleErr) {
		roleErr = unknownRole(ctx, q, tenantID, access.Role)
	} else if roleErr != nil {
		return Target{}, roleErr
	}
	target, readErr := access.Read()
	target.ClusterID, target.RoleID, target.ClusterRole = cluster.ID, found.ID, found.ClusterRole
	limit, err := ceiling.Read(cluster.Ceiling)
	if err := errors.Join(clusterErr, roleErr, readErr, err); err != nil {
		return target, err
	}
	return target, binding.CheckCeiling(limit, target.Need)
}

func unknownRole(ctx context.Context, q *grantsql.Queries, tenantID uuid.UUID, typed string) error {
	names, err := q.RoleNames(ctx, tenantID)
	if err != nil {
		return err
	} else if input.Fold(typed) == "" {
		return unknown("role", "", typed)
	}
	return fault.Field("role", "grant.unknown_role", fault.Args{
		Name: input.Excerpt(typed), Value: strings.Join(names, ", "),
	})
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

// Start reads a start that was asked for, and gives nil for now. One that has only just passed is now, since the
// caller's clock may be behind.
func Start(asked *time.Time, now time.Time, lead time.Duration) (*time.Time, error) {
	switch {
	case asked == nil:
		return nil, nil
	case now.Sub(*asked) > time.Minute:
		return nil, fault.Field("starts_at", "schedule.start_in_past")
	case !asked.After(now):
		return nil, nil
	case asked.Sub(now) > lead:
		return nil, fault.Field("starts_at", "schedule.start_too_far", fault.Args{Count: int(lead / input.Day)})
	}
	return new(asked.UTC().Truncate(time.Microsecond)), nil
}

// After gives the end of something that starts at start, or now if that is nil. No end is nil.
func (e End) After(start *time.Time, now time.Time) (*time.Time, error) {
	if start != nil && e.EndsAt != nil && !e.EndsAt.After(*start) {
		return nil, fault.Field("ends_at", "grant.end_before_start")
	}
	return e.resolve(*cmp.Or(start, &now), MinLength)
}
