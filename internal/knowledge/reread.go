package knowledge

import (
	"context"
	"crypto/sha256"
	"errors"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/knowledge/extract"
	"github.com/curfew/curfew/internal/knowledge/knowledgesql"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Reread cuts into passages again the uploaded Markdown that an earlier release read. Markdown is the one format
// with structure whose stored text is the file itself, so the others have to be uploaded again.
func (s *Service) Reread(ctx context.Context) error {
	for {
		old, err := knowledgesql.New(s.DB).DocumentsToReread(ctx, extract.Version)
		if err != nil || len(old) == 0 {
			return err
		}
		for _, row := range old {
			err := s.withUploadSlot(ctx, row.TenantID, int64(row.Size), func() error {
				return s.reread(ctx, row.TenantID, row.Path)
			})
			if err != nil {
				return err
			}
		}
	}
}

// reread parses outside the transaction, which PostgreSQL would end for its silence.
func (s *Service) reread(ctx context.Context, tenantID uuid.UUID, path string) error {
	q := knowledgesql.New(s.DB)
	row, _, err := findDocument(ctx, q, tenantID, path)
	if fault.Is(err, fault.NotFound) {
		return nil
	} else if err != nil || row.Reader >= extract.Version {
		return err
	}
	text, err := readText(ctx, q, row.ID, 0, int(row.TextBytes))
	if errors.Is(err, errReplaced) {
		return nil
	} else if err != nil {
		return err
	}
	document, err := extract.Read(ctx, path, []byte(text))
	if err != nil {
		// The new reader finds nothing to search in it, which is no reason to lose it.
		return q.KeepAsRead(ctx, row.ID, extract.Version)
	}
	return s.change(ctx, tenantID, func(c *change) error {
		current, err := c.GetDocument(ctx, tenantID, path)
		if postgres.IsMissing(err) {
			return nil
		} else if err != nil || current.ID != row.ID {
			return err
		}
		_, err = c.store(ctx, current.SyncedAt, nil, file{
			Document: document, path: path, sum: [sha256.Size]byte(row.Sha256), size: int(row.Size),
		})
		return err
	})
}
