package knowledge

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/knowledge/knowledgesql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
)

// SourceStatus says how a source's last sync went.
type SourceStatus string

// A source is Syncing only while an admin waits for it. Routine syncs do not show.
const (
	Syncing SourceStatus = "syncing"
	Synced  SourceStatus = "synced"
	Failed  SourceStatus = "failed"
)

// Source is a folder of a git repository whose documents live under its name.
type Source struct {
	ID           uuid.UUID    `json:"id"`
	Name         string       `json:"name"`
	GitURL       string       `json:"git_url"`
	Branch       string       `json:"branch" doc:"Empty for the repository's default"`
	Path         string       `json:"path"`
	HasToken     bool         `json:"has_token"`
	Status       SourceStatus `json:"status" enum:"syncing,synced,failed"`
	Commit       string       `json:"commit"`
	Documents    int          `json:"documents"`
	SyncedAt     *time.Time   `json:"synced_at" doc:"The last sync that worked"`
	FailingSince *time.Time   `json:"failing_since"`
	CreatedAt    time.Time    `json:"created_at"`

	Failure     string       `json:"-"` // a message id
	FailedFiles []FailedFile `json:"-"`
}

// FailedFile is one that the last sync could not read. Its earlier version, if any, is still served.
type FailedFile struct {
	Path    string `json:"path"`
	Message string `json:"message"`
	Kept    string `json:"kept,omitempty"` // the path that its earlier version has, if the file was renamed
}

// Fault words the failure.
func (f FailedFile) Fault() *fault.Error {
	return fault.New(fault.Invalid, f.Message, fault.Args{Name: f.Path})
}

// Sources lists them by name, for admins and auditors.
func (s *Service) Sources(ctx context.Context, by actor.Actor) ([]Source, error) {
	return s.sources(ctx, by, nil)
}

// Source gives one, to admins and auditors. It fails with NotFound.
func (s *Service) Source(ctx context.Context, by actor.Actor, id uuid.UUID) (Source, error) {
	sources, err := s.sources(ctx, by, &id)
	if err != nil {
		return Source{}, err
	}
	if len(sources) == 0 {
		return Source{}, fault.ErrNotFound
	}
	return sources[0], nil
}

func (s *Service) sources(ctx context.Context, by actor.Actor, id *uuid.UUID) ([]Source, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	rows, err := knowledgesql.New(s.DB).ListSources(ctx, by.TenantID, id)
	sources := make([]Source, len(rows))
	for i, row := range rows {
		r := row.Source
		sources[i] = Source{
			ID: r.ID, Name: r.Name, GitURL: r.GitUrl, Branch: r.Branch, Path: r.Path,
			HasToken: r.Token != nil, Status: statusOf(r),
			Commit: r.CommitID, Documents: int(row.Documents), SyncedAt: r.SyncedAt, FailingSince: r.FailingSince,
			CreatedAt: r.CreatedAt, Failure: r.Failure,
		}
		if err := json.Unmarshal(r.FailedFiles, &sources[i].FailedFiles); err != nil {
			return nil, fmt.Errorf("decode the files that failed: %w", err)
		}
	}
	return sources, err
}

func statusOf(source knowledgesql.Source) SourceStatus {
	switch {
	case source.Pending:
		return Syncing
	case source.FailingSince != nil:
		return Failed
	}
	return Synced
}

// FailingSource is one that has not synced for an hour.
type FailingSource struct {
	ID      uuid.UUID `json:"id"`
	Name    string    `json:"name"`
	Since   time.Time `json:"failing_since"`
	Failure string    `json:"-"` // a message id
}

// FailingSources is for the bell. It is empty for all but admins.
func (s *Service) FailingSources(ctx context.Context, by actor.Actor, now time.Time) ([]FailingSource, error) {
	failing := []FailingSource{}
	if !by.IsAdmin() {
		return failing, nil
	}
	rows, err := knowledgesql.New(s.DB).FailingSources(ctx, by.TenantID, new(now.Add(-time.Hour)))
	for _, row := range rows {
		failing = append(failing, FailingSource{ID: row.ID, Name: row.Name, Since: *row.FailingSince, Failure: row.Failure})
	}
	return failing, err
}
