// Package report answers an auditor's questions, on pages and in files for a spreadsheet.
package report

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/workflow/report/reportsql"
	"github.com/curfew/curfew/locales"
)

// Service makes the reports.
type Service struct {
	DB     *postgres.DB
	Events *audit.Service
}

// Question asks who could do what at any time from Since until just before Until. No Cluster means all.
type Question struct {
	Cluster      string
	Since, Until time.Time
}

func (q Question) check(by actor.Actor) error {
	if err := by.MayReadAll(); err != nil {
		return err
	}
	if !q.Until.After(q.Since) {
		return fault.Field("until", "audit.until_before_since")
	}
	return nil
}

// Access is a stretch of time for which one account held one grant.
type Access struct {
	Account     string     `json:"account"`
	Cluster     string     `json:"cluster"`
	Role        string     `json:"role"`
	ClusterRole string     `json:"cluster_role"`
	Namespace   string     `json:"namespace"`
	Group       string     `json:"group" doc:"Empty for a direct grant"`
	From        time.Time  `json:"from"`
	Until       *time.Time `json:"until" doc:"When it ended, was revoked or will end; null for none"`
	GrantedBy   string     `json:"granted_by"`
	MovedBy     string     `json:"moved_by" doc:"Whoever moved its end"`
	Reason      string     `json:"reason"`
	GrantID     uuid.UUID  `json:"grant_id"`
	Binding     string     `json:"binding,omitempty" doc:"In place of a grant: the binding, not made by Curfew, that gives the access"`

	key string
}

// Access answers a question by account, for admins and auditors. It reads the history of grants and
// memberships, which is kept for good, and includes deleted accounts, groups, roles and clusters.
func (s *Service) Access(
	ctx context.Context, by actor.Actor, q Question, page paging.Request,
) (paging.Page[Access], error) {
	after, err := page.After()
	if err != nil {
		return paging.Page[Access]{}, err
	}
	rows, err := s.read(ctx, by, q, after, page.Fetch())
	found := paging.Cut(page, rows, fromRow, func(a Access) string { return a.key })
	if err != nil || after != "" {
		return found, err
	}
	foreign, err := s.foreign(ctx, by, q)
	found.Items = append(foreign, found.Items...)
	return found, err
}

// foreign is the access that others' bindings give to the workspace's names. It comes before all that grants give.
func (s *Service) foreign(ctx context.Context, by actor.Actor, q Question) ([]Access, error) {
	rows, err := reportsql.New(s.DB).ForeignBindings(ctx, by.TenantID, input.Fold(q.Cluster), q.Until)
	return paging.Map(rows, func(row reportsql.ForeignBindingsRow) Access {
		return Access{
			Account: strings.TrimPrefix(row.Subject, binding.User(by.TenantSlug, "")), Cluster: row.Cluster,
			Role: row.RoleRef, ClusterRole: strings.TrimPrefix(row.RoleRef, "ClusterRole/"), Namespace: row.Namespace,
			From: row.FoundAt, Binding: row.Name, Reason: locales.English.T("cleanup.foreign", locales.Args{Name: row.Name}),
		}
	}), err
}

// exportBatch is how many rows of a file are in memory at a time.
const exportBatch = 5000

// AccessCSV is the whole of Access as a file. It holds no transaction while the client reads.
func (s *Service) AccessCSV(ctx context.Context, by actor.Actor, q Question) (File, error) {
	rows, err := s.read(ctx, by, q, "", exportBatch)
	if err != nil {
		return File{}, err
	}
	foreign, err := s.foreign(ctx, by, q)
	return CSV("access", func(write func(...string) error) error {
		err := write("account", "cluster", "role", "cluster_role", "namespace", "group",
			"from", "until", "granted_by", "moved_by", "reason", "grant_id")
		for err == nil && len(rows)+len(foreign) > 0 {
			for _, a := range append(foreign, paging.Map(rows, fromRow)...) {
				if err := write(a.Account, a.Cluster, a.Role, a.ClusterRole, a.Namespace, a.Group, Stamp(&a.From), Stamp(a.Until),
					a.GrantedBy, a.MovedBy, a.Reason, a.GrantID.String()); err != nil {
					return err
				}
			}
			if len(rows) == 0 {
				break
			}
			foreign = nil
			rows, err = s.read(ctx, by, q, rows[len(rows)-1].Key, exportBatch)
		}
		return err
	}), err
}

func (s *Service) read(
	ctx context.Context, by actor.Actor, q Question, after string, fetch int32,
) (rows []reportsql.AccessRow, err error) {
	if err := q.check(by); err != nil {
		return nil, err
	}
	err = postgres.WithCustomPlans(ctx, s.DB, func(tx pgx.Tx) (err error) {
		rows, err = reportsql.New(tx).Access(ctx, reportsql.AccessParams{
			TenantID: by.TenantID, Cluster: input.Fold(q.Cluster), Since: q.Since, Until: q.Until, After: after, Fetch: fetch,
		})
		return err
	})
	return rows, err
}

func fromRow(row reportsql.AccessRow) Access {
	a := Access{
		Account: row.Handle, Cluster: row.Cluster, Role: row.Role, ClusterRole: row.ClusterRole, Namespace: row.Namespace,
		Group: row.GroupName, From: row.HeldFrom, GrantedBy: row.GrantedByHandle, MovedBy: row.MovedBy,
		Reason: row.Reason, GrantID: row.GrantID, key: row.Key,
	}
	if row.Ends {
		a.Until = &row.HeldUntil
	}
	return a
}
