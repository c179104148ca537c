package audit

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit/auditsql"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Row is an event as it is stored, which is what a seal covers.
type Row = auditsql.AuditRow

// Answer is all that can be added to a cluster request once it is stored, besides its status.
type Answer struct {
	Reason  string `json:"reason"`
	AuditID string `json:"audit_id"`
	Name    string `json:"name"` // of what a create made
	DryRun  bool   `json:"dry_run"`

	TokenSecret bool `json:"token_secret"`
}

// Add fills in what the request did not say.
func (d *Details) Add(a Answer) {
	d.Reason, d.AuditID, d.Name = cmp.Or(d.Reason, a.Reason), cmp.Or(a.AuditID, d.AuditID), cmp.Or(d.Name, a.Name)
	d.DryRun = d.DryRun || a.DryRun
	d.TokenSecret = d.TokenSecret || a.TokenSecret
}

// FromRow reads a stored event.
func FromRow(row Row) (Event, error) {
	e := Event{
		ID: row.ID, TenantID: row.TenantID, At: row.At, Action: Action(row.Action), Actor: row.Actor, ActorID: row.ActorID,
		Address: row.Address, TokenID: row.TokenID, AccountID: row.AccountID, Cluster: row.Cluster,
	}
	err := json.Unmarshal(row.Details, &e.Details)
	if row.GrantIds != nil {
		e.Grants = row.GrantIds
	}
	if row.Status != nil {
		e.Status = int(*row.Status)
	}
	if err == nil && row.Status != nil && len(row.Answer) > len("{}") {
		var answer Answer
		err = json.Unmarshal(row.Answer, &answer)
		e.Add(answer)
	}
	if err != nil {
		return e, fmt.Errorf("read the audit event %s: %w", row.ID, err)
	}
	e.Operation = e.operation()
	return e, nil
}

// Rows finds a workspace's stored events by their ids.
func Rows(ctx context.Context, db postgres.Querier, tenantID uuid.UUID, ids []uuid.UUID) (map[uuid.UUID]*Row, error) {
	rows, err := auditsql.New(db).ByID(ctx, ids)
	found := make(map[uuid.UUID]*Row, len(rows))
	for i := range rows {
		if rows[i].TenantID == tenantID {
			found[rows[i].ID] = &rows[i]
		}
	}
	return found, err
}

// Unsealed is an event that is ready for its seal.
type Unsealed struct {
	*Row
	Earlier bool // a release without seals wrote it
}

// TakeUnsealed takes up to limit events off a workspace's queue, oldest first. It reports whether more may wait.
func TakeUnsealed(
	ctx context.Context, tx postgres.Querier, tenantID uuid.UUID, limit int,
) (taken []Unsealed, more bool, err error) {
	queued, err := auditsql.New(tx).TakeUnsealed(ctx, tenantID, int32(limit))
	if err != nil || len(queued) == 0 {
		return nil, false, err
	}
	slices.SortFunc(queued, func(a, b auditsql.TakeUnsealedRow) int { return bytes.Compare(a.EventID[:], b.EventID[:]) })
	rows, err := Rows(ctx, tx, tenantID, paging.Map(queued, func(u auditsql.TakeUnsealedRow) uuid.UUID {
		return u.EventID
	}))
	for _, u := range queued {
		// An event that has been answered since it was queued is in the queue a second time.
		if row := rows[u.EventID]; row != nil && u.Answered == (row.Status != nil) {
			taken = append(taken, Unsealed{row, u.Earlier})
		}
	}
	return taken, len(queued) == limit, err
}
