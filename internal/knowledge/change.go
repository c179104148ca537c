package knowledge

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/knowledge/extract"
	"github.com/curfew/curfew/internal/knowledge/index"
	"github.com/curfew/curfew/internal/knowledge/knowledgesql"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
)

var errFull = fault.New(fault.TooLarge, "knowledge.full")

// file is a document that has been read and is yet to be stored.
type file struct {
	extract.Document
	path string
	sum  [sha256.Size]byte
	size int
}

func readFile(ctx context.Context, path string, data []byte) (file, error) {
	document, err := extract.Read(ctx, path, data)
	if err != nil {
		return file{}, refusal(path, err)
	}
	return file{Document: document, path: path, sum: sha256.Sum256(data), size: len(data)}, nil
}

// change is a transaction that writes to a workspace's documents. It begins by raising the workspace's generation,
// and the lock on that row keeps every other writer waiting until it ends.
type change struct {
	*knowledgesql.Queries
	tx         pgx.Tx
	tenantID   uuid.UUID
	generation int64
	added      int64 // passages, less those removed
}

func (s *Service) change(ctx context.Context, tenantID uuid.UUID, apply func(*change) error) error {
	return s.DB.Tx(ctx, func(tx pgx.Tx) (err error) {
		c := &change{Queries: knowledgesql.New(tx), tx: tx, tenantID: tenantID}
		c.generation, err = c.Advance(ctx, tenantID)
		if err != nil {
			return err
		}
		if err := apply(c); err != nil || c.added == 0 {
			return err
		}
		total, err := c.AddPassageCount(ctx, c.added, tenantID)
		if err == nil && total > index.MaxPassages {
			return errFull
		}
		return err
	})
}

// store adds or replaces a document. Each version gets a new id, so that a search which matched the old version is
// never answered with the new one's text.
func (c *change) store(ctx context.Context, now time.Time, sourceID *uuid.UUID, f file) (replaced bool, err error) {
	same, err := c.TouchDocument(ctx, knowledgesql.TouchDocumentParams{
		TenantID: c.tenantID, Path: f.path, Sha256: f.sum[:], Reader: extract.Version, SyncedAt: now,
	})
	if err != nil || same > 0 {
		return true, err
	}
	unread, err := json.Marshal(f.Unread)
	if err != nil {
		return false, fmt.Errorf("encode what was not read: %w", err)
	}
	replaced, err = c.remove(ctx, f.path)
	if err != nil {
		return false, err
	}
	id := uuid.Must(uuid.NewV7())
	err = c.InsertDocument(ctx, knowledgesql.InsertDocumentParams{
		ID: id, TenantID: c.tenantID, SourceID: sourceID, Path: f.path, Format: string(f.Format), Title: f.Title,
		Sha256: f.sum[:], Size: int32(f.size), Passages: int32(len(f.Passages)),
		Generation: c.generation, SyncedAt: now, Reader: extract.Version, Unread: unread,
	})
	if err != nil {
		return false, err
	}
	if err := c.storeText(ctx, id, f.Text); err != nil {
		return false, err
	}
	rows := make([]knowledgesql.InsertPassagesParams, len(f.Passages))
	for i, p := range f.Passages {
		rows[i] = knowledgesql.InsertPassagesParams{
			TenantID: c.tenantID, DocumentID: id, Ordinal: int32(i), Start: int32(p.Start), Context: p.Context, Text: p.Text,
			Heading: p.Location.Heading, Unit: string(p.Location.Unit), Opening: p.Opening,
			FirstUnit: int32(p.Location.First), LastUnit: int32(p.Location.Last),
		}
	}
	added, err := c.InsertPassages(ctx, rows)
	c.added += added
	return replaced, err
}

func (c *change) remove(ctx context.Context, path string) (existed bool, err error) {
	passages, err := c.DeleteDocument(ctx, c.tenantID, path)
	if postgres.IsMissing(err) {
		return false, nil
	}
	c.added -= int64(passages)
	return true, err
}

// snapshot runs reads that must agree with each other. It locks no row, so it may stay silent for longer than other
// transactions may, as it does while a large document is indexed.
func (s *Service) snapshot(ctx context.Context, read func(*knowledgesql.Queries) error) error {
	options := pgx.TxOptions{
		BeginQuery: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; " +
			"SET LOCAL idle_in_transaction_session_timeout = '2min'",
	}
	return pgx.BeginTxFunc(ctx, s.DB.Pool, options, func(tx pgx.Tx) error { return read(knowledgesql.New(tx)) })
}
