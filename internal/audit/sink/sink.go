// Package sink posts a workspace's sealed events to a collector, in order and at least once.
package sink

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"golang.org/x/net/http/httpguts"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/audit/sink/sinksql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/netguard"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

const (
	maxHeaders     = 20
	maxHeaderValue = 8192
)

// Service keeps each workspace's one sink.
type Service struct {
	DB      *postgres.DB
	Keys    *secret.Keyring
	Network netguard.Policy
	Client  *http.Client // made by Network
	Log     *slog.Logger
	Now     func() time.Time
}

// Target is a sink as an admin gives it.
type Target struct {
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers,omitempty" doc:"Sent with each post, and never shown again"`
}

// Sink is what may be shown of one. Its URL may hold a secret, so only the host is.
type Sink struct {
	Host        string     `json:"host"`
	HeaderNames []string   `json:"header_names"`
	Behind      int64      `json:"behind" doc:"Events that it has not taken yet, sealed or not"`
	LagSeconds  int64      `json:"lag_seconds" doc:"The age of the first of those"`
	DeliveredAt *time.Time `json:"delivered_at,omitempty"`
	LastError   string     `json:"last_error,omitempty" doc:"Why the last post failed, if it did"`
	FailedAt    *time.Time `json:"failed_at,omitempty"`
}

// Outage is a sink whose posts have all failed for some minutes.
type Outage struct {
	Host      string    `json:"host"`
	Since     time.Time `json:"since"`
	LastError string    `json:"last_error"`
}

// outageAfter lets a collector restart without ringing anyone's bell.
const outageAfter = 2 * time.Minute

// Failing gives admins and auditors the outage of the workspace's sink. It is nil if there is none, and for anyone
// else.
func Failing(ctx context.Context, db postgres.Querier, by actor.Actor, now time.Time) (*Outage, error) {
	if !by.CanReadAll() {
		return nil, nil
	}
	row, err := sinksql.New(db).Get(ctx, by.TenantID)
	if err != nil && !postgres.IsMissing(err) {
		return nil, err
	}
	since := failingSince(row)
	if since == nil || now.Sub(*since) < outageAfter {
		return nil, nil
	}
	return &Outage{Host: row.Host, Since: *since, LastError: row.Failure}, nil
}

func failingSince(row sinksql.AuditSink) *time.Time {
	if row.FailedAt == nil {
		return nil
	}
	return row.FailingSince
}

func label(tenantID uuid.UUID) string { return "audit sink " + tenantID.String() }

func (s *Service) open(row sinksql.AuditSink) (to Target, err error) {
	plain, err := s.Keys.Decrypt(label(row.TenantID), row.Target)
	if err != nil {
		return to, fmt.Errorf("open the sink's address: %w", err)
	}
	return to, json.Unmarshal(plain, &to)
}

// Get gives admins and auditors the workspace's sink, or nil.
func (s *Service) Get(ctx context.Context, by actor.Actor) (*Sink, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	row, err := sinksql.New(s.DB).Get(ctx, by.TenantID)
	if postgres.IsMissing(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	to, openErr := s.open(row)
	size, sizeErr := seal.Size(ctx, s.DB, by.TenantID)
	next, nextErr := seal.Read(ctx, s.DB, by.TenantID, row.Sent, 1)
	unsealed, waited, unsealedErr := seal.Unsealed(ctx, s.DB, by.TenantID)
	shown := &Sink{
		Host: row.Host, HeaderNames: append([]string{}, slices.Sorted(maps.Keys(to.Headers))...),
		Behind: size - row.Sent + unsealed, LagSeconds: int64(waited / time.Second),
		DeliveredAt: row.DeliveredAt, LastError: row.Failure, FailedAt: row.FailedAt,
	}
	for _, e := range next.Events {
		shown.LagSeconds = int64(max(s.Now().Sub(e.At), 0) / time.Second)
	}
	return shown, errors.Join(openErr, sizeErr, nextErr, unsealedErr)
}

// Set adds or replaces the sink. A new URL gets the whole log, and the same URL goes on where it was. Admins only.
func (s *Service) Set(ctx context.Context, by actor.Actor, now time.Time, to Target) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	address, addressErr := s.Network.ReadURL("url", to.URL)
	headers, headersErr := readHeaders(to.Headers)
	if err := errors.Join(addressErr, headersErr); err != nil {
		return err
	}
	plain, err := json.Marshal(Target{address.String(), headers})
	if err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		row := sinksql.SetParams{
			TenantID: by.TenantID, ID: uuid.New(), Target: s.Keys.Encrypt(label(by.TenantID), plain), Host: address.Host,
		}
		before, err := sinksql.New(tx).Get(ctx, by.TenantID)
		if err != nil && !postgres.IsMissing(err) {
			return err
		}
		was, _ := s.open(before) // one that is missing or cannot be opened has no URL
		if was.URL == address.String() {
			row.Sent = before.Sent
		}
		if err := sinksql.New(tx).Set(ctx, row); err != nil {
			return err
		}
		event := audit.Event{Action: audit.SinkSet, Details: audit.Details{Name: address.Host}}
		if was.URL != "" && was.URL != address.String() {
			return s.retire(ctx, tx, by, now, before, event)
		}
		return audit.Record(ctx, tx, by, now, event)
	})
}

// Amend is Set for a form, which cannot show what is stored: an empty URL and nil headers stay as they are. Stored
// headers never follow the sink to another server, since whoever changes the address may not know them. Admins only.
func (s *Service) Amend(ctx context.Context, by actor.Actor, now time.Time, to Target) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	row, err := sinksql.New(s.DB).Get(ctx, by.TenantID)
	if postgres.IsMissing(err) {
		return s.Set(ctx, by, now, to)
	}
	if err != nil {
		return err
	}
	stored, _ := s.open(row) // one that cannot be opened has nothing to keep
	to.URL = cmp.Or(strings.TrimSpace(to.URL), stored.URL)
	if to.Headers == nil && len(stored.Headers) > 0 {
		address, err := s.Network.ReadURL("url", to.URL)
		if err != nil {
			return err
		}
		if address.Host != row.Host || !strings.HasPrefix(stored.URL, address.Scheme+"://") {
			return fault.Field("headers", "sink.header_again")
		}
		to.Headers = stored.Headers
	}
	return s.Set(ctx, by, now, to)
}

// readHeaders quotes nothing in its refusal, since a secret may have been typed in a name's place.
func readHeaders(typed map[string]string) (map[string]string, error) {
	headers := map[string]string{}
	for name, value := range typed {
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if len(typed) > maxHeaders || len(name)+len(value) > maxHeaderValue || value == "" ||
			!httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fault.Field("headers", "sink.bad_headers", fault.Args{Count: maxHeaders})
		}
		headers[http.CanonicalHeaderKey(name)] = value
	}
	return headers, nil
}

// Delete removes the sink. Admins only.
func (s *Service) Delete(ctx context.Context, by actor.Actor, now time.Time) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		former, err := sinksql.New(tx).Delete(ctx, by.TenantID)
		if err != nil {
			return fault.Missing(err)
		}
		return s.retire(ctx, tx, by, now, former,
			audit.Event{Action: audit.SinkDelete, Details: audit.Details{Name: former.Host}})
	})
}

// CountFailing counts the sinks, in the whole install, whose last post failed.
func CountFailing(ctx context.Context, db postgres.Querier) (int64, error) {
	return sinksql.New(db).CountFailing(ctx)
}
