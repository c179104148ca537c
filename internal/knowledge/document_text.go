package knowledge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/knowledge/knowledgesql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// pieceBytes is the size of every stored piece of a text but its last. Changing it needs a migration.
const pieceBytes = 256 << 10

var errReplaced = errors.New("the document was replaced or deleted while it was being read")

func (c *change) storeText(ctx context.Context, id uuid.UUID, text string) error {
	for start := 0; start < len(text); start += pieceBytes {
		piece := text[start:min(start+pieceBytes, len(text))]
		if err := c.InsertPiece(ctx, id, int32(start), []byte(piece)); err != nil {
			return err
		}
	}
	return nil
}

// copyText writes a range of a stored text, one piece at a time.
func copyText(ctx context.Context, q *knowledgesql.Queries, w io.Writer, id uuid.UUID, from, to int) error {
	for start := from / pieceBytes * pieceBytes; start < to; start += pieceBytes {
		piece, err := q.Piece(ctx, id, int32(start))
		if postgres.IsMissing(err) {
			return errReplaced
		} else if err != nil {
			return err
		}
		if _, err := w.Write(piece[max(from-start, 0):min(to-start, len(piece))]); err != nil {
			return fmt.Errorf("send a document's text: %w", err)
		}
	}
	return nil
}

func readText(ctx context.Context, q *knowledgesql.Queries, id uuid.UUID, from, to int) (string, error) {
	var text strings.Builder
	text.Grow(to - from)
	err := copyText(ctx, q, &text, id, from, to)
	return text.String(), err
}

// Whole is a document whose text has not been read yet.
type Whole struct {
	Document
	// WriteText holds no connection while it waits for w. It fails if the document is replaced before it is done.
	WriteText func(w io.Writer) error
}

// Open gives any account a document, to read all of its text. It fails with NotFound.
func (s *Service) Open(ctx context.Context, by actor.Actor, path string) (Whole, error) {
	q := knowledgesql.New(s.DB)
	row, document, err := findDocument(ctx, q, by.TenantID, path)
	return Whole{document, func(w io.Writer) error { return copyText(ctx, q, w, row.ID, 0, int(row.TextBytes)) }}, err
}
