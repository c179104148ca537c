package sink

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/audit/sink/sinksql"
	"github.com/curfew/curfew/internal/platform/input"
)

const (
	postEvents = 500
	// postBytes is half of what nginx takes by default.
	postBytes = 512 << 10
	// renewEvery is well within the 8 seconds for which a replica's claim on a sink holds.
	renewEvery = 2 * time.Second

	shortestPause     = 3 * time.Second
	longestPause      = time.Minute
	longestRetryAfter = 10 * time.Minute
)

// checkpointLine follows the events that its seal covers.
type checkpointLine struct {
	Action     string    `json:"action"`
	At         time.Time `json:"at"`
	Checkpoint string    `json:"checkpoint"`
}

// Deliver starts posting to each sink that is behind and that no replica is posting to. Each has a goroutine in
// posting, so one that hangs holds up no other.
func (s *Service) Deliver(ctx context.Context, posting *sync.WaitGroup) error {
	claimed, err := sinksql.New(s.DB).Claim(ctx)
	for _, row := range claimed {
		posting.Go(func() {
			if err := s.catchUp(ctx, row); err != nil && ctx.Err() == nil {
				s.Log.WarnContext(ctx, "cannot read or note what a sink is owed", "error", err)
			}
		})
	}
	return err
}

func (s *Service) catchUp(ctx context.Context, row sinksql.AuditSink) error {
	q := sinksql.New(s.DB)
	to, err := s.open(row)
	if err != nil {
		return err
	}
	for limit := postEvents; ; {
		stretch, body, err := s.nextBatch(ctx, row, limit)
		if err != nil {
			return err
		}
		if len(body) > 0 { // or else retention has removed them all
			stopRenewing := s.renewClaim(ctx, row.ID)
			err = s.post(ctx, to, body)
			stopRenewing()
		}
		refused, _ := errors.AsType[*refusal](err)
		if refused != nil && refused.status == http.StatusRequestEntityTooLarge && len(stretch.Events) > 1 {
			limit = len(stretch.Events) / 2
			continue
		}
		if err != nil {
			return q.Failed(ctx, input.Clip(err.Error(), 300), s.Now(), s.pause(row, refused).Seconds(), row.ID)
		}
		current, err := q.Delivered(ctx, stretch.End, s.Now(), row.ID, row.Sent)
		if err != nil || current == 0 {
			return err
		}
		size, err := seal.Size(ctx, s.DB, row.TenantID)
		if err != nil {
			return err
		}
		if stretch.End >= size || stretch.End == row.Sent {
			return q.Release(ctx, row.ID)
		}
		row.Sent, row.FailedAt = stretch.End, nil
	}
}

// nextBatch reads up to limit events, and fewer if they would pass postBytes. It never leaves out the first.
func (s *Service) nextBatch(ctx context.Context, row sinksql.AuditSink, limit int) (seal.EventPage, []byte, error) {
	stretch, err := seal.Read(ctx, s.DB, row.TenantID, row.Sent, limit)
	if err != nil {
		return stretch, nil, err
	}
	var body bytes.Buffer
	lines := json.NewEncoder(&body)
	for i, event := range stretch.Events {
		if err := lines.Encode(event); err != nil {
			return stretch, nil, err
		}
		if body.Len() > postBytes && i > 0 {
			return s.nextBatch(ctx, row, i) // a shorter stretch has another checkpoint
		}
	}
	if stretch.Checkpoint != "" {
		err = lines.Encode(checkpointLine{"checkpoint", s.Now(), stretch.Checkpoint})
	}
	return stretch, body.Bytes(), err
}

// renewClaim keeps other replicas off a sink for as long as this one shows signs of life.
func (s *Service) renewClaim(ctx context.Context, id uuid.UUID) (stop func()) {
	stopped := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(renewEvery):
				_ = sinksql.New(s.DB).Renew(ctx, id) // at worst, another replica repeats the post
			}
		}
	})
	return func() {
		close(stopped)
		renewing.Wait()
	}
}

// pause grows with the length of an outage. refused is nil if the collector did not answer.
func (s *Service) pause(row sinksql.AuditSink, refused *refusal) time.Duration {
	pause := shortestPause
	if since := failingSince(row); since != nil {
		pause = min(max(pause, s.Now().Sub(*since)/4), longestPause)
	}
	if refused != nil {
		pause = max(pause, min(refused.retryAfter, longestRetryAfter))
	}
	return pause
}
