package knowledge

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/knowledge/knowledgesql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
)

// CreateSource adds a source and starts its first sync. Admins only. A name that a source or a folder of uploads
// already has is a Conflict.
func (s *Service) CreateSource(ctx context.Context, by actor.Actor, now time.Time, in SourceInput) (Source, error) {
	if err := by.MayManage(); err != nil {
		return Source{}, err
	}
	source := knowledgesql.Source{ID: uuid.New()}
	if err := s.fill(&source, in); err != nil {
		return Source{}, err
	}
	err := s.change(ctx, by.TenantID, func(c *change) error {
		if err := c.claimFolder(ctx, source.Name); err != nil {
			return err
		}
		err := c.InsertSource(ctx, knowledgesql.InsertSourceParams{
			ID: source.ID, TenantID: by.TenantID, Name: source.Name, GitUrl: source.GitUrl, Branch: source.Branch,
			Path: source.Path, Token: source.Token, CreatedAt: now, NextSyncAt: now.Add(SyncEvery),
		})
		if err != nil {
			return err
		}
		return s.askForSync(ctx, c.tx, by, now, audit.SourceCreate, source.ID, source.GitUrl)
	})
	if err != nil {
		return Source{}, err
	}
	return s.Source(ctx, by, source.ID)
}

// UpdateSource changes a source and syncs it again. A new name moves its documents at once. Admins only; it fails
// as CreateSource does, or with NotFound.
func (s *Service) UpdateSource(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, in SourceInput,
) (Source, error) {
	if err := by.MayManage(); err != nil {
		return Source{}, err
	}
	err := s.change(ctx, by.TenantID, func(c *change) error {
		source, err := c.GetSource(ctx, by.TenantID, id)
		if err != nil {
			return fault.Missing(err)
		}
		before := source.Name
		if err := s.fill(&source, in); err != nil {
			return err
		}
		if source.Name != before {
			if err := c.claimFolder(ctx, source.Name); err != nil {
				return err
			}
			if err := c.MoveDocuments(ctx, source.Name, c.generation, &id); err != nil {
				return err
			}
		}
		err = c.UpdateSource(ctx, knowledgesql.UpdateSourceParams{
			ID: id, Name: source.Name, GitUrl: source.GitUrl, Branch: source.Branch, Path: source.Path, Token: source.Token,
		})
		if err != nil {
			return err
		}
		return s.askForSync(ctx, c.tx, by, now, audit.SourceUpdate, id, source.GitUrl)
	})
	if err != nil {
		return Source{}, err
	}
	return s.Source(ctx, by, id)
}

// SyncNow starts a sync that reads every file again. Admins only. It fails with NotFound.
func (s *Service) SyncNow(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) (Source, error) {
	if err := by.MayManage(); err != nil {
		return Source{}, err
	}
	if err := s.DB.Tx(ctx, func(tx pgx.Tx) error {
		return s.askForSync(ctx, tx, by, now, audit.SourceSync, id, "")
	}); err != nil {
		return Source{}, err
	}
	return s.Source(ctx, by, id)
}

// DeleteSource removes a source and its documents. Admins only. It fails with NotFound.
func (s *Service) DeleteSource(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.change(ctx, by.TenantID, func(c *change) error {
		source, err := c.GetSource(ctx, by.TenantID, id)
		if err != nil {
			return fault.Missing(err)
		}
		passages, err := c.DeleteSourceDocuments(ctx, &id)
		if err != nil {
			return err
		}
		c.added -= passages
		if err := c.DeleteSource(ctx, id); err != nil {
			return err
		}
		return audit.Record(ctx, c.tx, by, now, audit.Event{
			Action: audit.SourceDelete, Details: audit.Details{Name: source.Name, TargetID: &id},
		})
	})
}

func (s *Service) askForSync(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, action audit.Action, id uuid.UUID, address string,
) error {
	name, err := knowledgesql.New(tx).AskForSync(ctx, by.TenantID, id, new(now.Add(syncLease)))
	if err != nil {
		return fault.Missing(err)
	}
	if _, err := s.Jobs.InsertTx(ctx, tx, SyncJob{TenantID: by.TenantID, SourceID: id}, nil); err != nil {
		return fmt.Errorf("queue a sync: %w", err)
	}
	return audit.Record(ctx, tx, by, now, audit.Event{
		Action: action, Details: audit.Details{Name: name, TargetID: &id, Value: address},
	})
}

func (c *change) claimFolder(ctx context.Context, name string) error {
	taken, err := c.SourceNamed(ctx, c.tenantID, name)
	if err != nil {
		return err
	}
	within, err := c.ListDocuments(ctx, knowledgesql.ListDocumentsParams{
		TenantID: c.tenantID, Prefix: name + "/", Most: 1,
	})
	if taken || len(within) > 0 {
		return fault.New(fault.Conflict, "knowledge.source.name_taken", fault.Args{Name: name}).On("name")
	}
	return err
}
