package knowledge

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/knowledge/index"
	"github.com/curfew/curfew/internal/knowledge/knowledgesql"
	"github.com/curfew/curfew/internal/platform/fault"
)

const (
	loadTimeout  = 10 * time.Minute
	loadPassages = 1000 // read at a time
)

var errLoading = &fault.Error{Kind: fault.Unavailable, Message: "knowledge.loading", RetryAfter: 5 * time.Second}

// indexCopy is this replica's index of one workspace.
type indexCopy struct {
	*index.Index
	generation atomic.Int64  // everything up to it is in the index
	turn       chan struct{} // held while catching up
}

// Warm loads every workspace's index, so that no first search has to wait for it.
func (s *Service) Warm(ctx context.Context) {
	tenants, err := knowledgesql.New(s.DB).WorkspacesWithDocuments(ctx)
	for _, tenantID := range tenants {
		held := &s.workspace(tenantID).index
		select {
		case held.turn <- struct{}{}:
			err = errors.Join(err, s.catchUp(ctx, tenantID, held))
			<-held.turn
		default:
		}
	}
	if err != nil && ctx.Err() == nil {
		s.Log.WarnContext(ctx, "cannot load the search index yet", "error", err)
	}
}

// current gives an index that has every write committed before the call, on whichever replica.
func (s *Service) current(ctx context.Context, tenantID uuid.UUID) (*index.Index, error) {
	wanted, err := knowledgesql.New(s.DB).Generation(ctx, tenantID)
	held := &s.workspace(tenantID).index
	if err != nil || held.generation.Load() >= wanted {
		return held.Index, err
	}
	select {
	case held.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, errLoading
	}
	// The load outlives a caller that gives up, or a large one would never finish.
	done := make(chan error, 1)
	go func() {
		defer func() { <-held.turn }()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), loadTimeout)
		defer cancel()
		done <- s.catchUp(ctx, tenantID, held)
	}()
	select {
	case err := <-done:
		return held.Index, err
	case <-ctx.Done():
		return nil, errLoading
	}
}

func (s *Service) catchUp(ctx context.Context, tenantID uuid.UUID, held *indexCopy) error {
	return s.snapshot(ctx, func(q *knowledgesql.Queries) error {
		generation, err := q.Generation(ctx, tenantID)
		if err != nil || generation == held.generation.Load() {
			return err
		}
		changed, err := q.ChangedDocuments(ctx, tenantID, held.generation.Load())
		if err != nil {
			return err
		}
		for len(changed) > 0 {
			n := 0
			for passages := int32(0); n < len(changed) && passages < loadPassages; n++ {
				passages += changed[n].Passages
			}
			if err := s.load(ctx, q, held.Index, changed[:n]); err != nil {
				return err
			}
			changed = changed[n:]
		}
		if err := dropDeleted(ctx, q, tenantID, held.Index); err != nil {
			return err
		}
		held.generation.Store(generation)
		return nil
	})
}

func (s *Service) load(
	ctx context.Context, q *knowledgesql.Queries, into *index.Index, documents []knowledgesql.ChangedDocumentsRow,
) error {
	ids := make([]uuid.UUID, len(documents))
	for i, document := range documents {
		ids[i] = document.ID
	}
	rows, err := q.PassagesToIndex(ctx, s.model(), ids)
	if err != nil {
		return err
	}
	passages := map[uuid.UUID][]index.Passage{}
	for _, row := range rows {
		passages[row.DocumentID] = append(passages[row.DocumentID], index.Passage{
			Context: row.Context, Text: row.Text, Vector: index.NewVector(row.Embedding),
		})
	}
	for _, document := range documents {
		into.Put(index.Document{ID: document.ID, Path: document.Path}, passages[document.ID])
	}
	return nil
}

// dropDeleted removes from the index what is no longer stored. The index has every stored document by now, so
// nothing was deleted if the two counts are equal.
func dropDeleted(ctx context.Context, q *knowledgesql.Queries, tenantID uuid.UUID, from *index.Index) error {
	count, err := q.CountDocuments(ctx, tenantID)
	if err != nil || int(count) == from.Documents() {
		return err
	}
	ids, err := q.DocumentIDs(ctx, tenantID)
	if err == nil {
		from.Retain(ids)
	}
	return err
}
