package knowledge

import (
	"context"
	"encoding/hex"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/knowledge/extract"
	"github.com/curfew/curfew/internal/knowledge/knowledgesql"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
)

// Document is a stored file.
type Document struct {
	Path     string         `json:"path"`
	Title    string         `json:"title"`
	Format   extract.Format `json:"format" enum:"markdown,text,html,pdf,docx"`
	SHA256   string         `json:"sha256" doc:"Of the file as it was sent, in hex"`
	Size     int            `json:"size" doc:"In bytes"`
	Passages int            `json:"passages"`
	SourceID *uuid.UUID     `json:"source_id" doc:"Null for an upload"`
	SyncedAt time.Time      `json:"synced_at"`
}

func documentOf(row knowledgesql.ListDocumentsRow) Document {
	return Document{
		Path: row.Path, Title: row.Title, Format: extract.Format(row.Format), SHA256: hex.EncodeToString(row.Sha256),
		Size: int(row.Size), Passages: int(row.Passages), SourceID: row.SourceID, SyncedAt: row.SyncedAt,
	}
}

// List gives any account the documents whose paths begin with prefix, in order of path.
func (s *Service) List(
	ctx context.Context, by actor.Actor, prefix string, page paging.Request,
) (paging.Page[Document], error) {
	after, err := page.After()
	if err != nil {
		return paging.Page[Document]{}, err
	}
	rows, err := knowledgesql.New(s.DB).ListDocuments(ctx, by.TenantID, after, prefix, page.Fetch())
	return paging.Cut(page, rows, documentOf, func(d Document) string { return d.Path }), err
}

// Count tells any account how many documents the workspace has.
func (s *Service) Count(ctx context.Context, by actor.Actor) (int, error) {
	count, err := knowledgesql.New(s.DB).CountDocuments(ctx, by.TenantID)
	return int(count), err
}

// Reading is a document's text, and a run of its passages that is short enough for a page.
type Reading struct {
	Document
	Text   string
	From   int // the ordinal of the first passage in Window
	Window []extract.Passage
}

// WindowSize is the most passages in a Reading.
const WindowSize = 200

// Read gives any account a document, with the window that holds the given passage. It fails with NotFound.
func (s *Service) Read(ctx context.Context, by actor.Actor, path string, passage int) (reading Reading, err error) {
	if path, err = CleanPath(path); err != nil {
		return Reading{}, fault.ErrNotFound
	}
	err = s.snapshot(ctx, func(q *knowledgesql.Queries) error {
		row, err := q.GetDocument(ctx, by.TenantID, path)
		if err != nil {
			return fault.Missing(err)
		}
		reading.Document, reading.Text = documentOf(knowledgesql.ListDocumentsRow{
			Path: row.Path, SourceID: row.SourceID, Format: row.Format, Title: row.Title, Sha256: row.Sha256,
			Size: row.Size, Passages: row.Passages, SyncedAt: row.SyncedAt,
		}), row.Text
		reading.From = max(0, min(passage, reading.Passages-1)) / WindowSize * WindowSize
		rows, err := q.PassageRange(ctx, row.ID, int32(reading.From), WindowSize)
		reading.Window = paging.Map(rows, func(p knowledgesql.PassageRangeRow) extract.Passage {
			return extract.Passage{
				Text: p.Text, Start: int(p.Start), Location: location(p.Heading, p.Unit, p.FirstUnit, p.LastUnit),
			}
		})
		return err
	})
	return reading, err
}

func location(heading, unit string, first, last int32) extract.Location {
	return extract.Location{Heading: heading, Unit: extract.Unit(unit), First: int(first), Last: int(last)}
}
