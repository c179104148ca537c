package recording

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/recording/recordingsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

const (
	maxQuery = 200 // characters
	// MaxFound is the most lines that a search within one recording gives.
	MaxFound = 100

	searchBatch = 1000
	// searchTime is when a search gives what it has, with a cursor. Recordings that have no index yet can make it slow.
	searchTime = 8 * time.Second
)

// Match is the line of a recording that has most of the words that were searched for.
type Match struct {
	Line int    `json:"line" doc:"Its number in the transcript, from 0"`
	AtMs int64  `json:"at_ms" doc:"Milliseconds into the recording"`
	Text string `json:"text"`
}

// query is the terms between the spaces of what was typed.
type query struct {
	terms  []string
	hashes []uint64 // of their runs of words
}

func readQuery(typed string) (query, error) {
	text, err := input.Text("q", typed, maxQuery)
	if err != nil {
		return query{}, err
	}
	text = strings.ToLower(text)
	q := query{terms: slices.Compact(slices.Sorted(strings.FieldsSeq(text)))}
	for run := range wordRuns(text) {
		q.hashes = append(q.hashes, hashOf(run))
	}
	if len(q.hashes) == 0 {
		return query{}, fault.Field("q", "recording.no_words")
	}
	return q, nil
}

func (q query) termsOn(line Line) (found []string) {
	text := strings.ToLower(line.Text)
	for _, term := range q.terms {
		if hasTerm(text, term) {
			found = append(found, term)
		}
	}
	return found
}

// Find gives the lines that have all the words of a query, and reports whether there are more.
func (t *Reader) Find(ctx context.Context, typed string) (lines []Line, more bool, err error) {
	q, err := readQuery(typed)
	if err != nil {
		return nil, false, err
	}
	return t.linesWhere(ctx, MaxFound, func(line Line) bool { return len(q.termsOn(line)) == len(q.terms) })
}

// bestMatch is nil unless the recording has every term somewhere.
func (t *Reader) bestMatch(ctx context.Context, q query) (*Match, error) {
	var best *Match
	most, seen := 0, map[string]bool{}
	for line, err := range t.lines(ctx) {
		if errors.Is(err, errDamaged) || most == len(q.terms) {
			break
		}
		if err != nil {
			return nil, err
		}
		found := q.termsOn(line)
		for _, term := range found {
			seen[term] = true
		}
		if len(found) > most {
			best, most = &Match{line.Number, line.At.Milliseconds(), line.Text}, len(found)
		}
	}
	if len(seen) < len(q.terms) {
		return nil, nil
	}
	return best, nil
}

// Search is List for the recordings that showed all the words of a query, in any case. It is audited, but without the
// words, since one may be a password that is being hunted for. A page may be short or empty and still have a next.
// A blank query lists them all, and is not audited.
func (s *Service) Search(
	ctx context.Context, by actor.Actor, now time.Time, filter Filter, typed string, page paging.Request,
) (paging.Page[Recording], error) {
	if strings.TrimSpace(typed) == "" {
		return s.List(ctx, by, filter, page)
	}
	q, err := readQuery(typed)
	if err != nil {
		return paging.Page[Recording]{}, err
	}
	params, err := listParams(by, filter, page)
	if err != nil {
		return paging.Page[Recording]{}, err
	}
	found, err := s.scan(ctx, q, params)
	if err != nil {
		return paging.Page[Recording]{}, err
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		return audit.Record(ctx, tx, by, now, audit.Event{
			Action: audit.RecordingSearch, Details: audit.Details{Value: strconv.Itoa(len(found.Items))},
		})
	})
	if err != nil {
		return paging.Page[Recording]{}, err
	}
	return found, nil
}

func (s *Service) scan(ctx context.Context, q query, params recordingsql.ListParams) (paging.Page[Recording], error) {
	found, wanted := paging.Page[Recording]{Items: []Recording{}}, int(params.Fetch)-1
	deadline := time.Now().Add(searchTime)
	for params.Fetch = searchBatch; ; {
		rows, err := s.list(ctx, params)
		if err != nil || len(rows) == 0 {
			return found, err
		}
		filters, err := s.sealedFilters(ctx, rows)
		if err != nil {
			return found, err
		}
		for _, row := range rows {
			if len(found.Items) == wanted || time.Now().After(deadline) {
				found.Next = paging.Cursor(paging.TimeKey(params.Before, params.BeforeID))
				return found, nil
			}
			recording := fromRow(row)
			recording.Match, err = s.match(ctx, q, row, filters[row.ID])
			if err != nil {
				return found, err
			}
			if recording.Match != nil {
				found.Items = append(found.Items, recording)
			}
			params.Before, params.BeforeID = row.StartedAt, row.ID
		}
	}
}

func (s *Service) sealedFilters(ctx context.Context, rows []recordingsql.Recording) (map[uuid.UUID][]byte, error) {
	ids := paging.Map(rows, func(row recordingsql.Recording) uuid.UUID { return row.ID })
	stored, err := recordingsql.New(s.DB).Words(ctx, ids)
	filters := make(map[uuid.UUID][]byte, len(stored))
	for _, words := range stored {
		filters[words.RecordingID] = words.Filter
	}
	return filters, err
}

// match reads a recording unless its filter rules it out. So removing or changing a filter hides nothing.
func (s *Service) match(ctx context.Context, q query, row recordingsql.Recording, sealedFilter []byte) (*Match, error) {
	key, err := openKey(s.Keys, row)
	if errors.Is(err, errDamaged) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if filter, err := key.Decrypt(wordsLabel, sealedFilter); err == nil && !wordFilter(filter).mayHoldAll(q.hashes) {
		return nil, nil
	}
	return (&Reader{fromRow(row), recordingsql.New(s.DB), key}).bestMatch(ctx, q)
}
