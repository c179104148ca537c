package seal

import (
	"bytes"
	"context"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/audit/seal/sealsql"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/locales"
)

// Flaw is a way in which a log differs from what was sealed. Each has a sentence, seal.flaw.<name>.
type Flaw string

// The flaws.
const (
	EventChanged      Flaw = "event_changed"
	EventMissing      Flaw = "event_missing"
	EventAdded        Flaw = "event_added"
	RecordingChanged  Flaw = "recording_changed"
	SealChanged       Flaw = "seal_changed"
	SealMissing       Flaw = "seal_missing"
	KeyChanged        Flaw = "key_changed"
	CutShort          Flaw = "cut_short"
	Rewritten         Flaw = "rewritten"
	ForeignCheckpoint Flaw = "foreign_checkpoint"
)

// Finding is the first place where a log differs.
type Finding struct {
	Flaw    Flaw      `json:"flaw"`
	Seal    int64     `json:"seal,omitempty"`
	EventID uuid.UUID `json:"event_id,omitzero"`
	At      time.Time `json:"at,omitzero"`
}

// In words the finding.
func (f *Finding) In(language locales.Language) string {
	return language.T("seal.flaw."+string(f.Flaw), locales.Args{
		Name: f.EventID.String(), Time: f.At.UTC().Format(time.RFC3339), Value: strconv.FormatInt(f.Seal, 10),
	})
}

func (f *Finding) Error() string { return f.In(locales.English) }

// Report is what a log that verifies holds.
type Report struct {
	Events     int64 // that are sealed
	Earlier    int64 // of those, the ones that are older than seals
	Late       int64 // of the rest, the ones that were sealed over an hour after their time
	Waiting    int64
	Recordings int64
	Horizon    Horizon
	// CheckpointExpired is set if retention has removed the checkpoint's seal, so that it proves nothing any more.
	CheckpointExpired bool
}

// Verify checks a workspace's log as of one moment, and against a checkpoint unless that is "". A log that differs
// gives a *Finding.
func (s *Service) Verify(ctx context.Context, tenantID uuid.UUID, checkpoint string) (Report, error) {
	v := verifier{keys: s.Keys, tenantID: tenantID, answeredLater: map[uuid.UUID]*Finding{}}
	err := pgx.BeginTxFunc(ctx, s.DB.Pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly},
		func(tx pgx.Tx) error {
			v.tx, v.q = tx, sealsql.New(tx)
			if err := v.begin(ctx, checkpoint); err != nil {
				return err
			}
			for page, err := range pages(ctx, v.q, tenantID, 0, 2*batch) {
				if err == nil {
					err = v.checkPage(ctx, page)
				}
				if err != nil {
					return err
				}
			}
			return v.end(ctx)
		})
	return v.Report, err
}

type verifier struct {
	Report
	tx       pgx.Tx
	q        *sealsql.Queries
	keys     *secret.Keyring
	tenantID uuid.UUID
	key      key
	kept     head // the checkpoint
	last     head
	// answeredLater holds the requests that were sealed without the answer that they now have, until its seal comes.
	answeredLater map[uuid.UUID]*Finding
}

func (v *verifier) begin(ctx context.Context, checkpoint string) error {
	chain, err := v.q.Chain(ctx, v.tenantID)
	if err != nil && !postgres.IsMissing(err) {
		return err
	}
	newest, err := v.q.Last(ctx, v.tenantID)
	if postgres.IsMissing(err) && chain.Signer == nil && checkpoint == "" {
		return nil
	} else if err != nil && !postgres.IsMissing(err) {
		return err
	}
	v.key, err = openKey(v.keys, v.tenantID, chain.Signer)
	if err != nil {
		return &Finding{Flaw: KeyChanged}
	}
	if h, err := v.key.open(newest.Note); err == nil { // or else the walk comes to it
		v.Horizon = h.Horizon
	}
	if checkpoint != "" {
		v.kept, err = v.key.open(checkpoint)
		if err != nil {
			return &Finding{Flaw: ForeignCheckpoint}
		}
	}
	return nil
}

func (v *verifier) checkPage(ctx context.Context, page []sealsql.AuditSeal) error {
	var ids []uuid.UUID
	for _, row := range page {
		ids = append(ids, row.EventIds...)
	}
	rows, err := audit.Rows(ctx, v.tx, v.tenantID, ids)
	if err != nil {
		return err
	}
	for _, row := range page {
		if err := v.checkSeal(row); err != nil {
			return err
		}
		for i, id := range row.EventIds {
			if err := v.checkEvent(ctx, id, entryAt(row.Digests, i), rows[id]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *verifier) checkSeal(row sealsql.AuditSeal) error {
	h, err := v.key.open(row.Note)
	first := v.last.number == 0
	switch {
	case err != nil || !wellFormed(row) || h.number != row.Number || h.size != row.Size,
		!bytes.Equal(h.hash, link(row.Previous, row.EventIds, row.Digests)):
		return &Finding{Flaw: SealChanged, Seal: row.Number}
	case first && h.number > 1 && !h.latest.Before(v.Horizon.Events), !first && h.number != v.last.number+1:
		return &Finding{Flaw: SealMissing, Seal: h.number - 1}
	case !first && !bytes.Equal(row.Previous, v.last.hash):
		return &Finding{Flaw: SealChanged, Seal: row.Number}
	case h.number == v.kept.number && !bytes.Equal(h.hash, v.kept.hash):
		return &Finding{Flaw: Rewritten, Seal: h.number}
	case first:
		v.CheckpointExpired = v.kept.number > 0 && v.kept.number < h.number
	}
	v.last = h
	return nil
}

func (v *verifier) checkEvent(ctx context.Context, id uuid.UUID, e entry, row *audit.Row) error {
	found := func(flaw Flaw) *Finding { return &Finding{flaw, v.last.number, id, e.at()} }
	switch {
	case row == nil && e.at().Before(v.Horizon.Events):
		return nil
	case row == nil:
		return found(EventMissing)
	case !e.matches(row), row.Status != nil && !e.answered() && audit.Action(row.Action) != audit.KubeRequest:
		return found(EventChanged)
	case row.Status == nil && len(row.Answer) > len("{}"):
		return found(EventChanged)
	case v.answeredLater[id] != nil && e.answered():
		delete(v.answeredLater, id)
		return nil
	case row.Status != nil && !e.answered():
		v.answeredLater[id] = found(EventChanged)
	}
	v.Events++
	if e.earlier() {
		v.Earlier++
	} else if v.last.sealedAt.Sub(e.at()) > time.Hour {
		v.Late++
	}
	if audit.Action(row.Action) != audit.ShellEnd || e.at().Before(v.Horizon.Recordings) {
		return nil
	}
	ended, err := audit.FromRow(*row)
	if err != nil || ended.RecordingSHA256 == "" || ended.TargetID == nil {
		return err
	}
	v.Recordings++
	intact, err := recording.Intact(ctx, v.tx, v.keys, v.tenantID, *ended.TargetID, ended.RecordingSHA256)
	if err == nil && !intact {
		return &Finding{RecordingChanged, v.last.number, *ended.TargetID, e.at()}
	}
	return err
}

func (v *verifier) end(ctx context.Context) error {
	if v.kept.number > v.last.number {
		return &Finding{Flaw: CutShort, Seal: v.last.number}
	}
	for id, finding := range v.answeredLater {
		if waits, err := v.q.AnswerWaits(ctx, v.tenantID, id); err != nil {
			return err
		} else if !waits {
			return finding
		}
	}
	count, err := v.q.CountEvents(ctx, v.tenantID)
	v.Waiting = count.Waiting - int64(len(v.answeredLater))
	if err != nil || count.Stored == v.Events+v.Waiting {
		return err
	}
	stray, err := v.q.Stray(ctx, v.tenantID)
	if err == nil {
		return &Finding{Flaw: EventAdded, EventID: stray.ID, At: stray.At}
	} else if postgres.IsMissing(err) {
		return nil
	}
	return err
}
