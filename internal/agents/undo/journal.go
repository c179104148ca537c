// Package undo keeps each object as it was before an agent wrote to it, and puts it back.
package undo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/agents/kubetool"
	"github.com/curfew/curfew/internal/agents/undo/undosql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

const (
	// Kept is how long a write can be undone.
	Kept = 7 * input.Day

	// One session's limits. A write counts once for each object.
	maxWrites = 2000
	maxBytes  = 256 << 20
)

// Service keeps the writes.
type Service struct {
	DB   *postgres.DB
	Keys *secret.Keyring
	// Transport reaches a cluster as the actor, under their live grants.
	Transport func(by actor.Actor, clusterID uuid.UUID) http.RoundTripper

	catalogs kubetool.Catalogs
}

// The sealed parts of a row.
const (
	tracePart   = "trace"
	earlierPart = "earlier"
	laterPart   = "later"
)

func label(part string, id uuid.UUID) string { return "agent write " + part + " " + id.String() }

func encrypt[T any](keys *secret.Keyring, part string, id uuid.UUID, value T) ([]byte, error) {
	plain, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("encode a write's %s: %w", part, err)
	}
	return keys.Encrypt(label(part, id), plain), nil
}

func decrypt[T any](keys *secret.Keyring, part string, id uuid.UUID, sealed []byte) (value T, err error) {
	plain, err := keys.Decrypt(label(part, id), sealed)
	if err == nil {
		err = json.Unmarshal(plain, &value)
	}
	if err != nil {
		return value, fmt.Errorf("open a write's %s: %w", part, err)
	}
	return value, nil
}

// Journal stores the writes of one tool call.
func (s *Service) Journal(session agent.Session, reach agent.Reach, now time.Time) kubetool.Journal {
	return func(ctx context.Context, w kubetool.Write) (func(context.Context, *kubetool.Write) error, error) {
		row := undosql.InsertParams{
			ID: uuid.New(), SessionID: session.ID, ClusterID: reach.ClusterID, Cluster: reach.Cluster, At: now,
		}
		return func(ctx context.Context, made *kubetool.Write) error { return s.conclude(ctx, row.ID, made) },
			s.begin(ctx, row, w)
	}
}

func (s *Service) begin(ctx context.Context, row undosql.InsertParams, w kubetool.Write) error {
	q := undosql.New(s.DB)
	if used, err := q.Usage(ctx, row.SessionID); err != nil {
		return err
	} else if used.Writes >= maxWrites || used.Bytes >= maxBytes {
		return fault.New(fault.TooLarge, "undo.full", fault.Args{
			Count: maxWrites, Value: strconv.Itoa(maxBytes>>20) + " MiB",
		})
	}
	var traceErr, earlierErr, laterErr error
	row.Trace, traceErr = encrypt(s.Keys, tracePart, row.ID, w.Trace)
	row.Earlier, earlierErr = encrypt(s.Keys, earlierPart, row.ID, w.Before)
	row.Later, laterErr = encrypt(s.Keys, laterPart, row.ID, w.After)
	if err := errors.Join(traceErr, earlierErr, laterErr); err != nil {
		return err
	}
	return q.Insert(ctx, row)
}

func (s *Service) conclude(ctx context.Context, id uuid.UUID, made *kubetool.Write) error {
	if made == nil {
		return undosql.New(s.DB).Drop(ctx, id)
	}
	trace, traceErr := encrypt(s.Keys, tracePart, id, made.Trace)
	later, laterErr := encrypt(s.Keys, laterPart, id, made.After)
	if err := errors.Join(traceErr, laterErr); err != nil {
		return err
	}
	return undosql.New(s.DB).Confirm(ctx, id, trace, later)
}

// Purge forgets the writes that are older than Kept.
func Purge(ctx context.Context, db postgres.Querier, now time.Time) error {
	return undosql.New(db).Purge(ctx, now.Add(-Kept))
}
