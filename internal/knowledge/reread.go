package knowledge

import (
	"context"
	"crypto/sha256"

	"github.com/curfew/curfew/internal/knowledge/extract"
	"github.com/curfew/curfew/internal/knowledge/knowledgesql"
	"github.com/curfew/curfew/internal/platform/fault"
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
				return s.change(ctx, row.TenantID, func(c *change) error { return c.reread(ctx, row.Path) })
			})
			if err != nil {
				return err
			}
		}
	}
}

func (c *change) reread(ctx context.Context, path string) error {
	row, _, err := findDocument(ctx, c.Queries, c.tenantID, path)
	if fault.Is(err, fault.NotFound) {
		return nil
	} else if err != nil || row.Reader >= extract.Version {
		return err
	}
	text, err := readText(ctx, c.Queries, row.ID, 0, int(row.TextBytes))
	if err != nil {
		return err
	}
	document, err := extract.Read(ctx, path, []byte(text))
	if err != nil {
		// The new reader finds nothing to search in it, which is no reason to lose it.
		return c.KeepAsRead(ctx, row.ID, extract.Version)
	}
	_, err = c.store(ctx, row.SyncedAt, nil, file{
		Document: document, path: path, sum: [sha256.Size]byte(row.Sha256), size: int(row.Size),
	})
	return err
}
