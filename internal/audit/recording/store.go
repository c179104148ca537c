package recording

import (
	"context"
	"errors"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/curfew/curfew/internal/audit/recording/recordingsql"
	"github.com/curfew/curfew/internal/platform/metrics"
	"github.com/curfew/curfew/internal/platform/postgres"
)

const (
	// How many compressed bytes may wait out an outage in memory, for one shell and for all on a replica.
	maxHeld      = 16 << 20
	maxHeldInAll = 128 << 20
	retryPause   = 100 * time.Millisecond
)

// store makes a piece of what waits, and tries for a while to store it. In an outage it keeps the piece for later.
func (r *Recorder) store() error {
	r.storing.Lock()
	defer r.storing.Unlock()
	r.mu.Lock()
	plain, failed := r.waiting, r.err
	r.waiting = nil
	r.mu.Unlock()
	if errors.Is(failed, ErrNotStored) {
		return failed
	}
	if plain != nil {
		piece := r.key.Encrypt(pieceLabel(r.number+int32(len(r.unstored))), s2.Encode(nil, plain))
		r.unstored = append(r.unstored, piece)
		r.hold(len(piece))
	}
	err := r.flush()

	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case err != nil:
		r.fail(err)
		r.err = errors.Join(err, r.err)
	case plain != nil && r.held > 0 && (r.held > maxHeld || r.service.held.Load() > maxHeldInAll):
		r.fail(ErrBacklog)
	}
	return r.err
}

// flush stores the pieces in order, or else a heartbeat if one is due. The caller holds the storing mutex.
func (r *Recorder) flush() error {
	for giveUp := time.Now().Add(storeLimit); !r.service.DB.Outage.Ongoing(); {
		piece := []byte{}
		if len(r.unstored) > 0 {
			piece = r.unstored[0]
		} else if time.Since(r.storedAt) < heartbeatEvery {
			return nil
		}
		ctx, cancel := context.WithDeadline(context.Background(), giveUp)
		open, err := recordingsql.New(r.service.DB).AddPiece(ctx,
			time.Since(r.began).Milliseconds(), r.opened.ID, r.number, piece)
		cancel()
		switch {
		case open:
			r.storedAt, giveUp = time.Now(), time.Now().Add(storeLimit)
			if len(piece) > 0 {
				r.unstored[0] = nil
				r.unstored = r.unstored[1:]
				r.number++
				r.hold(-len(piece))
			}
		case err != nil && r.service.DB.Outage.Within(storeLimit):
			time.Sleep(retryPause)
			giveUp = time.Now().Add(storeLimit)
		case err == nil || !time.Now().Before(giveUp):
			return errors.Join(ErrNotStored, err)
		default:
			time.Sleep(retryPause)
		}
	}
	return nil
}

// hold must be called with the storing mutex held.
func (r *Recorder) hold(bytes int) {
	r.held += int64(bytes)
	r.service.held.Add(int64(bytes))
	metrics.RecordingBacklog.Add(float64(bytes))
}

func (r *Recorder) dropUnstored() {
	r.storing.Lock()
	defer r.storing.Unlock()
	r.unstored = nil
	r.hold(-int(r.held))
}

// outageBegins reports whether a query failed because of an outage, which may be noticed only a moment later.
func (s *Service) outageBegins(err error) bool {
	if !postgres.IsUnavailable(err) {
		return false
	}
	time.Sleep(3 * retryPause)
	return s.DB.Outage.Within(storeLimit)
}
