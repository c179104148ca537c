package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/knowledge/embedding"
	"github.com/curfew/curfew/internal/knowledge/index"
	"github.com/curfew/curfew/internal/knowledge/knowledgesql"
)

const (
	embedBatch       = 32
	shortestEmbedded = 100 // characters; a text that is refused is halved until it is this short
	batchTimeout     = 2 * time.Minute
	queryTimeout     = 2 * time.Second
	// After a failure, searches go by words alone for this long, so that each does not wait to fail again.
	embeddingsRest = 30 * time.Second
)

// model marks the vectors that can be compared with a query's. It is empty when there is no service.
func (s *Service) model() string {
	if s.Embeddings == nil {
		return ""
	}
	_, prefix := s.Embeddings.Prefixes()
	return prefix + cmp.Or(s.Embeddings.Model, "default")
}

func (s *Service) embedQuery(ctx context.Context, now time.Time, query string) index.Vector {
	failed := s.embeddingsFailed.Load()
	if failed != nil && now.Sub(*failed) < embeddingsRest {
		return index.Vector{}
	}
	limited, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	prefix, _ := s.Embeddings.Prefixes()
	vectors, err := s.Embeddings.Embed(limited, []string{prefix + query})
	if err == nil {
		return index.NewVector(index.Quantize(vectors[0]))
	}
	if ctx.Err() == nil && !s.textIsToBlame(limited, err) && s.embeddingsFailed.CompareAndSwap(failed, &now) {
		s.Log.WarnContext(ctx, "searching by words alone for a while", "error", err)
		if limited.Err() != nil {
			go s.warmUp(context.WithoutCancel(ctx))
		}
	}
	return index.Vector{}
}

// warmUp waits for a service to load its model. Ollama unloads an idle one, and stops loading if its caller leaves.
func (s *Service) warmUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	_, _ = s.Embeddings.Embed(ctx, []string{"curfew"}) // the next query shows whether it worked
}

func (s *Service) embedLater(ctx context.Context, tx pgx.Tx) error {
	if s.Embeddings == nil {
		return nil
	}
	if _, err := s.Jobs.InsertTx(ctx, tx, EmbedJob{}, nil); err != nil {
		return fmt.Errorf("queue the embedding of passages: %w", err)
	}
	return nil
}

// QueueEmbedding starts a job for the passages that still have no vector.
func (s *Service) QueueEmbedding(ctx context.Context) error {
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error { return s.embedLater(ctx, tx) })
}

// EmbedPending gives vectors to the documents that lack them. The workspaces take turns, a batch at a time.
// It keeps what it has done if it fails.
func (s *Service) EmbedPending(ctx context.Context) error {
	for s.Embeddings != nil {
		documents, err := knowledgesql.New(s.DB).DocumentsToEmbed(ctx, s.model())
		if err != nil || len(documents) == 0 {
			return err
		}
		for _, document := range documents {
			if err := s.embedNextBatch(ctx, document.TenantID, document.ID); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Service) embedNextBatch(ctx context.Context, tenantID, id uuid.UUID) error {
	q := knowledgesql.New(s.DB)
	passages, err := q.PassagesToEmbed(ctx, id, s.model(), embedBatch)
	if err != nil {
		return err
	}
	ordinals, texts := make([]int32, len(passages)), make([]string, len(passages))
	_, prefix := s.Embeddings.Prefixes()
	for i, passage := range passages {
		ordinals[i], texts[i] = passage.Ordinal, prefix+passage.Context+"\n\n"+passage.Text
	}
	vectors, err := s.embedTexts(ctx, texts)
	if err != nil {
		return fmt.Errorf("embed passages: %w", err)
	}
	if err := q.StoreEmbeddings(ctx, s.model(), id, ordinals, vectors); err != nil || len(passages) == embedBatch {
		return err
	}
	return s.change(ctx, tenantID, func(c *change) error { return c.MarkEmbedded(ctx, id, s.model(), c.generation) })
}

// embedTexts finds the text that the service refuses by halving the batch, and then tries ever shorter beginnings
// of that text. If all are refused it gets no vector, and is still found by its words.
func (s *Service) embedTexts(ctx context.Context, texts []string) ([][]byte, error) {
	stored := make([][]byte, len(texts))
	if len(texts) == 0 {
		return stored, nil
	}
	limited, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	vectors, err := s.Embeddings.Embed(limited, texts)
	if !s.textIsToBlame(limited, err) {
		for i, vector := range vectors {
			stored[i] = index.Quantize(vector)
		}
		return stored, err
	}
	if len(texts) == 1 {
		if text := []rune(texts[0]); len(text) > shortestEmbedded {
			return s.embedTexts(ctx, []string{string(text[:len(text)/2])})
		}
		return stored, nil
	}
	first, err := s.embedTexts(ctx, texts[:len(texts)/2])
	if err != nil {
		return nil, err
	}
	second, err := s.embedTexts(ctx, texts[len(texts)/2:])
	return append(first, second...), err
}

// textIsToBlame tells a refused text from a broken service, which refuses a harmless word too.
func (s *Service) textIsToBlame(ctx context.Context, err error) bool {
	if !errors.Is(err, embedding.ErrRejected) {
		return false
	}
	_, err = s.Embeddings.Embed(ctx, []string{"curfew"})
	return err == nil
}
