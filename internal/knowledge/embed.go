package knowledge

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/knowledge/embedding"
	"github.com/curfew/curfew/internal/knowledge/index"
	"github.com/curfew/curfew/internal/knowledge/knowledgesql"
)

const (
	embedBatch   = 32
	batchTimeout = 2 * time.Minute
	queryTimeout = 2 * time.Second
	// After a failure, searches go by words alone for this long, so that each does not wait to fail again.
	embeddingsRest = 30 * time.Second
)

// model marks the vectors that can be compared with a query's. It is empty when there is no service.
func (s *Service) model() string {
	if s.Embeddings == nil {
		return ""
	}
	return cmp.Or(s.Embeddings.Model, "default")
}

func (s *Service) embedQuery(ctx context.Context, now time.Time, query string) index.Vector {
	if failed := s.embeddingsFailed.Load(); failed != nil && now.Sub(*failed) < embeddingsRest {
		return index.Vector{}
	}
	limited, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	vectors, err := s.Embeddings.Embed(limited, []string{query})
	if err == nil {
		return index.NewVector(index.Quantize(vectors[0]))
	}
	if ctx.Err() == nil && !errors.Is(err, embedding.ErrRejected) {
		s.embeddingsFailed.Store(&now)
		s.Log.WarnContext(ctx, "searching by words alone for a while", "error", err)
	}
	return index.Vector{}
}

func (s *Service) embedLater(ctx context.Context, tx pgx.Tx) error {
	if s.Embeddings == nil {
		return nil
	}
	_, err := s.Jobs.InsertTx(ctx, tx, EmbedJob{}, nil)
	return err
}

// EmbedPending gives vectors to the documents that lack them, in every workspace. It keeps what it has done if it
// fails.
func (s *Service) EmbedPending(ctx context.Context) error {
	for s.Embeddings != nil {
		documents, err := knowledgesql.New(s.DB).DocumentsToEmbed(ctx, s.model())
		if err != nil || len(documents) == 0 {
			return err
		}
		for _, document := range documents {
			if err := s.embedDocument(ctx, document.TenantID, document.ID); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Service) embedDocument(ctx context.Context, tenantID, id uuid.UUID) error {
	q := knowledgesql.New(s.DB)
	for {
		passages, err := q.PassagesToEmbed(ctx, id, s.model(), embedBatch)
		if err != nil {
			return err
		}
		if len(passages) == 0 {
			return s.change(ctx, tenantID, func(c *change) error { return c.MarkEmbedded(ctx, id, s.model(), c.generation) })
		}
		ordinals, texts := make([]int32, len(passages)), make([]string, len(passages))
		for i, passage := range passages {
			ordinals[i], texts[i] = passage.Ordinal, passage.Context+"\n\n"+passage.Text
		}
		vectors, err := s.embedTexts(ctx, texts)
		if err != nil {
			return err
		}
		if err := q.StoreEmbeddings(ctx, s.model(), id, ordinals, vectors); err != nil {
			return err
		}
	}
}

// embedTexts leaves a text that the service rejects without a vector, so that it does not hold up the others.
func (s *Service) embedTexts(ctx context.Context, texts []string) ([][]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	stored := make([][]byte, len(texts))
	vectors, err := s.Embeddings.Embed(ctx, texts)
	switch {
	case !errors.Is(err, embedding.ErrRejected):
		for i, vector := range vectors {
			stored[i] = index.Quantize(vector)
		}
		return stored, err
	case len(texts) == 1:
		// A service that is set up wrongly rejects everything, and then the text is not to blame.
		_, err := s.Embeddings.Embed(ctx, []string{"curfew"})
		return stored, err
	}
	first, err := s.embedTexts(ctx, texts[:len(texts)/2])
	if err != nil {
		return nil, err
	}
	second, err := s.embedTexts(ctx, texts[len(texts)/2:])
	return append(first, second...), err
}
