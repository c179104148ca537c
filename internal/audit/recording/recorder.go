package recording

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/recording/recordingsql"
	"github.com/curfew/curfew/internal/platform/secret"
)

const (
	// MaxTerminal is the most that a terminal's recording holds. The shell is then closed.
	MaxTerminal = 100 << 20
	// MaxPiped is how much is kept, each way, of a command without a terminal.
	MaxPiped = 1 << 20

	pieceSize      = 256 << 10 // a shell that fills one waits until it is stored
	storeEvery     = time.Second
	storeLimit     = 5 * time.Second
	heartbeatEvery = 4 * time.Second // well within the 15 seconds after which a recording is taken for abandoned
)

// The reasons for which a shell must be cut.
var (
	ErrFull      = errors.New("the recording is full")
	ErrBacklog   = errors.New("too much of the recording waits for the database")
	ErrNotStored = errors.New("the recording cannot be stored")
)

// Recorder records one shell.
type Recorder struct {
	service             *Service
	opened              audit.Event
	terminal, withInput bool
	key                 *secret.Keyring
	began               time.Time
	cut                 func(error)
	stop                func()

	mu            sync.Mutex // guards the fields above the next mutex
	waiting       []byte
	input, output streamStats
	clipped       bool
	err           error

	storing  sync.Mutex // orders the pieces, and guards the rest
	number   int32
	storedAt time.Time
	unstored [][]byte // sealed pieces, which pile up only in an outage
	held     int64    // their bytes
}

// streamStats is one way of a shell.
type streamStats struct {
	kept, bytes int64
	digest      hash.Hash
}

// Begin starts the recording of the shell that an event opens. cut is called once if the shell must not go on. End or
// Discard must follow.
func (s *Service) Begin(
	ctx context.Context, opened audit.Event, mode Mode, terminal bool, cut func(error),
) (_ *Recorder, err error) {
	key := secret.NewKey()
	r := &Recorder{
		service: s, opened: opened, terminal: terminal, withInput: mode == All, cut: cut, began: time.Now(),
		storedAt: time.Now(), input: streamStats{digest: sha256.New()}, output: streamStats{digest: sha256.New()},
	}
	r.key, err = secret.ParseKey(key)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, storeLimit)
	defer cancel()
	if err := recordingsql.New(s.DB).Insert(limited, recordingsql.InsertParams{
		ID: opened.ID, TenantID: opened.TenantID, AccountID: *opened.ActorID, Account: opened.Actor,
		Cluster: opened.Cluster, Namespace: opened.Namespace, Pod: opened.Name, StartedAt: opened.At,
		Command: append([]string{}, opened.Command...), GrantIds: append([]uuid.UUID{}, opened.Grants...),
		Terminal: terminal, WithInput: r.withInput, Key: s.Keys.Encrypt(keyLabel(opened.ID), []byte(key)),
	}); err != nil {
		return nil, err
	}
	stopped, done := make(chan struct{}), make(chan struct{})
	r.stop = sync.OnceFunc(func() {
		close(stopped)
		<-done
	})
	go func() {
		defer close(done)
		for tick := time.Tick(storeEvery); ; {
			select {
			case <-tick:
				_ = r.store() // a failure cuts the shell
			case <-stopped:
				return
			}
		}
	}()
	return r, nil
}

// Add records bytes before they are forwarded. If Add fails, they must not be.
func (r *Recorder) Add(kind Kind, data []byte) error {
	r.mu.Lock()
	way := &r.output
	if kind == Typed {
		way = &r.input
	}
	if kind == Typed || kind == Shown {
		way.bytes += int64(len(data))
		if !r.terminal {
			way.digest.Write(data)
		}
	}
	switch {
	case r.err != nil, kind == Typed && !r.withInput:
		data = nil
	case r.terminal && r.input.kept+r.output.kept+int64(len(data)) > MaxTerminal:
		data, r.clipped = nil, true
		r.fail(ErrFull)
	case !r.terminal && way.kept+int64(len(data)) > MaxPiped:
		data, r.clipped = data[:MaxPiped-way.kept], true
	}
	way.kept += int64(len(data))
	if len(data) > 0 {
		r.waiting = appendStep(r.waiting, step{time.Since(r.began), kind, data})
	}
	full, err := len(r.waiting) >= pieceSize, r.err
	r.mu.Unlock()
	if full {
		return r.store()
	}
	return err
}

// fail needs mu.
func (r *Recorder) fail(why error) {
	if r.err == nil {
		r.err = why
		r.cut(why)
	}
}

// Discard removes the recording of a shell that did not open.
func (r *Recorder) Discard(ctx context.Context) error {
	r.stop()
	ctx, cancel := context.WithTimeout(ctx, storeLimit)
	defer cancel()
	return recordingsql.New(r.service.DB).Discard(ctx, r.opened.ID)
}

// End closes the recording and stores the event of the shell's end, with the recording's digest. It waits out an outage
// of the database, unless ctx ends. If it fails, CloseAbandoned does the work later.
func (r *Recorder) End(ctx context.Context, ended audit.Event) error {
	r.stop()
	defer r.dropUnstored()
	for outage := &r.service.DB.Outage; ; {
		if err := outage.Wait(ctx); err != nil {
			return err
		}
		cutShort := errors.Is(r.store(), ErrNotStored)
		if !cutShort && len(r.unstored) > 0 {
			continue // another outage has begun
		}
		if err := r.close(context.WithoutCancel(ctx), ended, cutShort); err == nil || !r.service.outageBegins(err) {
			return err
		}
	}
}

func (r *Recorder) close(ctx context.Context, ended audit.Event, cutShort bool) error {
	r.mu.Lock()
	closing := recordingsql.EndParams{
		LengthMs: time.Since(r.began).Milliseconds(), CutShort: cutShort, Clipped: r.clipped,
		InputBytes: r.input.bytes, OutputBytes: r.output.bytes,
	}
	if !r.terminal {
		closing.OutputSha256 = hex.EncodeToString(r.output.digest.Sum(nil))
	}
	// The digest of a short input, such as a password, would give it away.
	if !r.terminal && r.withInput {
		closing.InputSha256 = hex.EncodeToString(r.input.digest.Sum(nil))
	}
	r.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, storeLimit)
	defer cancel()
	return r.service.end(ctx, closing, ended)
}

// WithInput reports whether what is typed is kept.
func (r *Recorder) WithInput() bool { return r.withInput }
