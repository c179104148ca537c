package knowledge

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"golang.org/x/text/unicode/norm"

	"github.com/curfew/curfew/internal/knowledge/extract"
	"github.com/curfew/curfew/internal/knowledge/index"
	"github.com/curfew/curfew/internal/knowledge/knowledgesql"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// Limits on a search.
const (
	MaxQuery    = 2000
	DefaultTopK = 5
	MaxTopK     = 50
)

// Result is a passage and where it came from.
type Result struct {
	Text       string    `json:"text"`
	SourceFile string    `json:"source_file" doc:"The document's path"`
	Location   string    `json:"location" doc:"The heading and the lines, paragraphs or page"`
	SyncedAt   time.Time `json:"synced_at"`
	Similarity float64   `json:"similarity" minimum:"0" maximum:"1"`

	Place   extract.Location `json:"-"` // Location, for a page to word in its own language
	Ordinal int              `json:"-"`
	Opening string           `json:"-"` // as in extract.Passage
	Query   string           `json:"-"` // as it was searched for, with its typing mistakes corrected
}

// Search gives the topK best passages, best first. Whoever has proved to belong to the workspace may call it: an
// account or an endpoint's key. A bad query or topK is Invalid. Neither the query nor a result is stored or logged.
func (s *Service) Search(
	ctx context.Context, now time.Time, tenantID uuid.UUID, query string, topK int,
) ([]Result, error) {
	query, err := cleanQuery(query)
	if err := errors.Join(err, input.Between("top_k", topK, 1, MaxTopK)); err != nil {
		return nil, err
	}
	var vector index.Vector
	for attempt := 0; ; attempt++ {
		held, err := s.current(ctx, tenantID)
		if err != nil {
			return nil, err
		}
		if attempt == 0 && held.HasVectors() {
			vector = s.embedQuery(ctx, now, query)
		}
		corrected := held.Correct(query)
		hits := held.Search(corrected, vector, topK)
		results, err := s.resultsOf(ctx, tenantID, hits)
		for i := range results {
			results[i].Query = corrected
		}
		// A hit has no text if its document was replaced or deleted a moment ago.
		if err != nil || len(results) == len(hits) || attempt == 3 {
			return results, err
		}
	}
}

func cleanQuery(query string) (string, error) {
	query = strings.TrimSpace(norm.NFC.String(query))
	switch {
	case query == "":
		return "", fault.Field("query", "knowledge.query_empty")
	case utf8.RuneCountInString(query) > MaxQuery:
		return "", fault.Field("query", "input.too_long", fault.Args{Count: MaxQuery})
	}
	return query, nil
}

func (s *Service) resultsOf(ctx context.Context, tenantID uuid.UUID, hits []index.Hit) ([]Result, error) {
	results := make([]Result, 0, len(hits))
	if len(hits) == 0 {
		return results, nil
	}
	ids, ordinals := make([]uuid.UUID, len(hits)), make([]int32, len(hits))
	for i, hit := range hits {
		ids[i], ordinals[i] = hit.ID, int32(hit.Ordinal)
	}
	rows, err := knowledgesql.New(s.DB).PassagesFound(ctx, ids, ordinals, tenantID)
	for _, hit := range hits {
		i := slices.IndexFunc(rows, func(row knowledgesql.PassagesFoundRow) bool {
			return row.DocumentID == hit.ID && int(row.Ordinal) == hit.Ordinal
		})
		if i < 0 {
			continue
		}
		row := rows[i]
		place := location(row.Heading, row.Unit, row.FirstUnit, row.LastUnit)
		results = append(results, Result{
			Text: row.Text, SourceFile: row.Path, Location: place.String(), SyncedAt: row.SyncedAt,
			Similarity: hit.Similarity, Place: place, Ordinal: hit.Ordinal, Opening: row.Opening,
		})
	}
	return results, err
}
