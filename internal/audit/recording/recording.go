// Package recording keeps what shells showed, compressed and encrypted, and plays it back.
package recording

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/recording/recordingsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

// Mode is a workspace's choice of what to record.
type Mode string

// The modes.
const (
	Off    Mode = "off"
	Output Mode = "output"
	All    Mode = "all"
)

// Service keeps the recordings.
type Service struct {
	DB   *postgres.DB
	Keys *secret.Keyring

	held atomic.Int64 // the bytes that wait to be stored
}

// Recording describes one.
type Recording struct {
	ID        uuid.UUID  `json:"id" doc:"Also that of the audit event which opened the shell"`
	AccountID uuid.UUID  `json:"account_id"`
	Account   string     `json:"account"`
	Cluster   string     `json:"cluster"`
	Namespace string     `json:"namespace"`
	Pod       string     `json:"pod"`
	Command   []string   `json:"command" doc:"Empty for an attach"`
	StartedAt time.Time  `json:"started_at"`
	EndedAt   *time.Time `json:"ended_at" doc:"Null while the shell is open"`
	ExitCode  *int32     `json:"exit_code" doc:"Null unless the cluster told it"`
	Truncated bool       `json:"truncated" doc:"It does not hold everything: it reached a limit, or was cut short"`
	CutShort  bool       `json:"cut_short" doc:"Its last seconds may be missing, because they could not be stored"`
	Terminal  bool       `json:"terminal"`
	WithInput bool       `json:"with_input"`

	InputBytes   int64  `json:"input_bytes"`
	InputSHA256  string `json:"input_sha256,omitempty" doc:"Of all the input, if it is kept and there was no terminal"`
	OutputBytes  int64  `json:"output_bytes" doc:"Of standard output"`
	OutputSHA256 string `json:"output_sha256,omitempty" doc:"Of all standard output, if there was no terminal"`

	Match *Match `json:"match,omitempty" doc:"In a search"`

	Length time.Duration `json:"-"`
}

func fromRow(r recordingsql.Recording) Recording {
	return Recording{
		ID: r.ID, AccountID: r.AccountID, Account: r.Account, Cluster: r.Cluster, Namespace: r.Namespace, Pod: r.Pod,
		Command: r.Command, StartedAt: r.StartedAt, EndedAt: r.EndedAt, ExitCode: r.ExitCode,
		Truncated: r.CutShort || r.Clipped, CutShort: r.CutShort, Terminal: r.Terminal, WithInput: r.WithInput,
		InputBytes: r.InputBytes, InputSHA256: r.InputSha256, OutputBytes: r.OutputBytes, OutputSHA256: r.OutputSha256,
		Length: time.Duration(r.LengthMs) * time.Millisecond,
	}
}

// Filter narrows a list. A zero field matches everything.
type Filter struct {
	AccountIDs []uuid.UUID
	Cluster    string
	GrantID    uuid.UUID // a grant that was live
}

// List gives admins and auditors the workspace's recordings, and anyone else their own, newest first.
func (s *Service) List(
	ctx context.Context, by actor.Actor, filter Filter, page paging.Request,
) (paging.Page[Recording], error) {
	params, err := listParams(by, filter, page)
	if err != nil {
		return paging.Page[Recording]{}, err
	}
	rows, err := s.list(ctx, params)
	return paging.Cut(page, rows, fromRow, func(r Recording) string { return paging.TimeKey(r.StartedAt, r.ID) }), err
}

func listParams(by actor.Actor, filter Filter, page paging.Request) (recordingsql.ListParams, error) {
	before, beforeID, err := page.Before()
	params := recordingsql.ListParams{
		TenantID: by.TenantID, AccountIds: append([]uuid.UUID{}, filter.AccountIDs...), Cluster: input.Fold(filter.Cluster),
		Before: before, BeforeID: beforeID, Fetch: page.Fetch(),
	}
	if !by.CanReadAll() {
		params.AccountIds = []uuid.UUID{by.ID}
	}
	if filter.GrantID != uuid.Nil {
		params.GrantID = &filter.GrantID
	}
	return params, err
}

func (s *Service) list(ctx context.Context, params recordingsql.ListParams) (rows []recordingsql.Recording, err error) {
	err = postgres.WithCustomPlans(ctx, s.DB, func(tx pgx.Tx) (err error) {
		rows, err = recordingsql.New(tx).List(ctx, params)
		return err
	})
	return rows, err
}

// auditViewsEvery is how long someone may move about in a recording before that is audited again.
const auditViewsEvery = 10 * time.Minute

// Open gives admins, auditors and its own account a recording to read, once that is in the audit. A download is always
// audited, and a view once in ten minutes.
func (s *Service) Open(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, download bool,
) (*Reader, error) {
	q := recordingsql.New(s.DB)
	row, err := q.Get(ctx, by.TenantID, id)
	if err != nil {
		return nil, fault.Missing(err)
	} else if !by.CanReadAll() && row.AccountID != by.ID {
		return nil, fault.ErrNotFound
	}
	key, err := openKey(s.Keys, row)
	if err != nil {
		return nil, err
	}
	opened := audit.Event{Action: audit.RecordingOpen, AccountID: &row.AccountID,
		Cluster: row.Cluster, Details: audit.Details{
			TargetID: &id, Account: row.Account, Namespace: row.Namespace, Name: row.Pod, Value: "download",
		}}
	audited := false
	if !download {
		opened.Value = "view"
		audited, err = q.OpenedLately(ctx, by.ID, now.Add(-auditViewsEvery), by.TenantID, id.String())
	}
	if err == nil && !audited {
		err = s.DB.Tx(ctx, func(tx pgx.Tx) error { return audit.Record(ctx, tx, by, now, opened) })
	}
	return &Reader{fromRow(row), q, key}, err
}

// Intact reports whether a recording is there, has the digest that its shell's end gives, and can be decrypted. The
// digest leaves the recording's key out, because rotating the secret key changes how that is stored.
func Intact(
	ctx context.Context, db postgres.Querier, keys *secret.Keyring, tenantID, id uuid.UUID, digest string,
) (bool, error) {
	q := recordingsql.New(db)
	row, err := q.Get(ctx, tenantID, id)
	if postgres.IsMissing(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	_, damaged := openKey(keys, row)
	found, err := q.Digest(ctx, id)
	return damaged == nil && found == digest, err
}

// CountBefore counts a workspace's recordings that ended before a time.
func CountBefore(ctx context.Context, db postgres.Querier, tenantID uuid.UUID, at time.Time) (int64, error) {
	return recordingsql.New(db).CountBefore(ctx, tenantID, at)
}

// Purge deletes those recordings. The chain must have been told first, or it will miss them.
func Purge(ctx context.Context, db postgres.Querier, tenantID uuid.UUID, before time.Time) (err error) {
	for deleted := int64(1); deleted > 0 && err == nil; {
		deleted, err = recordingsql.New(db).Purge(ctx, tenantID, before)
	}
	return err
}
