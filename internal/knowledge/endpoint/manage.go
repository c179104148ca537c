package endpoint

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/knowledge/endpoint/endpointsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

const (
	maxName        = 100
	maxDescription = 500
)

// Create gives the new endpoint and its key, which cannot be had again. Admins only.
func (s *Service) Create(
	ctx context.Context, by actor.Actor, now time.Time, name, description string,
) (Endpoint, string, error) {
	if err := by.MayManage(); err != nil {
		return Endpoint{}, "", err
	}
	name, nameErr := input.Line("name", name, maxName)
	description, descriptionErr := input.Text("description", description, maxDescription)
	if err := errors.Join(nameErr, descriptionErr); err != nil {
		return Endpoint{}, "", err
	}
	key, err := newKey()
	if err != nil {
		return Endpoint{}, "", err
	}
	made, err := s.write(ctx, by, now, audit.EndpointCreate, func(q *endpointsql.Queries) (endpointsql.Endpoint, error) {
		return q.Insert(ctx, endpointsql.InsertParams{
			ID: uuid.New(), TenantID: by.TenantID, Name: name, Description: description,
			KeyPrefix: key.prefix, KeySelector: key.selector, KeyHash: key.hash, CreatedAt: now, KeyedBy: by.AccountID(),
		})
	})
	return made, key.text, err
}

// Rotate gives a new key; the old one fails from its next call, on every replica. Admins only. It fails with NotFound.
func (s *Service) Rotate(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) (Endpoint, string, error) {
	if err := by.MayManage(); err != nil {
		return Endpoint{}, "", err
	}
	key, err := newKey()
	if err != nil {
		return Endpoint{}, "", err
	}
	rotated, err := s.write(ctx, by, now, audit.EndpointRotate,
		func(q *endpointsql.Queries) (endpointsql.Endpoint, error) {
			return q.SetKey(ctx, endpointsql.SetKeyParams{
				TenantID: by.TenantID, ID: id, KeyPrefix: key.prefix, KeySelector: key.selector,
				KeyHash: key.hash, KeyedBy: by.AccountID(),
			})
		})
	return rotated, key.text, err
}

// Changes leaves what is nil as it is.
type Changes struct {
	Name        *string `json:"name,omitempty"`
	Description *string `json:"description,omitempty"`
	Status      *string `json:"status,omitempty" doc:"active or disabled"`
}

// Update renames, describes, disables or enables. Admins only. It fails with NotFound.
func (s *Service) Update(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, changes Changes,
) (Endpoint, error) {
	if err := by.MayManage(); err != nil {
		return Endpoint{}, err
	}
	update, action := endpointsql.UpdateParams{TenantID: by.TenantID, ID: id}, audit.EndpointUpdate
	var problems []error
	if changes.Name != nil {
		name, err := input.Line("name", *changes.Name, maxName)
		update.Name, problems = &name, append(problems, err)
	}
	if changes.Description != nil {
		description, err := input.Text("description", *changes.Description, maxDescription)
		update.Description, problems = &description, append(problems, err)
	}
	if changes.Status != nil {
		status, err := input.Choice("status", *changes.Status, Active, Disabled)
		update.Status, problems, action = new(string(status)), append(problems, err), audit.EndpointEnable
		if status == Disabled {
			action = audit.EndpointDisable
		}
	}
	if err := errors.Join(problems...); err != nil {
		return Endpoint{}, err
	}
	return s.write(ctx, by, now, action, func(q *endpointsql.Queries) (endpointsql.Endpoint, error) {
		return q.Update(ctx, update)
	})
}

// Delete ends an endpoint for good. Its calls stay in the analytics. Admins only. It fails with NotFound.
func (s *Service) Delete(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	_, err := s.write(ctx, by, now, audit.EndpointDelete, func(q *endpointsql.Queries) (endpointsql.Endpoint, error) {
		return q.Delete(ctx, by.TenantID, id)
	})
	return err
}

func (s *Service) write(ctx context.Context, by actor.Actor, now time.Time, action audit.Action,
	query func(*endpointsql.Queries) (endpointsql.Endpoint, error),
) (written Endpoint, err error) {
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		row, err := query(endpointsql.New(tx))
		if err != nil {
			return fault.Missing(err)
		}
		written = s.endpointOf(by, row)
		return audit.Record(ctx, tx, by, now, audit.Event{
			Action: action, Details: audit.Details{Name: row.Name, TargetID: &row.ID},
		})
	})
	return written, err
}
