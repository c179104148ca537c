package sink

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/audit/sink/sinksql"
	"github.com/curfew/curfew/internal/platform/input"
)

const (
	postEvents = 500
	// postTimeout is within the 15 seconds for which a replica's claim holds.
	postTimeout = 10 * time.Second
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
	for {
		stretch, err := seal.Read(ctx, s.DB, row.TenantID, row.Sent, postEvents)
		if err != nil {
			return err
		}
		if err := s.post(ctx, to, stretch); err != nil {
			if withURL, ok := errors.AsType[*url.Error](err); ok {
				err = withURL.Err
			}
			return q.Failed(ctx, input.Clip(err.Error(), 300), s.Now(), row.ID)
		}
		if still, err := q.Delivered(ctx, stretch.End, s.Now(), row.ID, row.Sent); err != nil || still == 0 {
			return err
		}
		if row.Sent = stretch.End; len(stretch.Events) < postEvents {
			return q.Release(ctx, row.ID)
		}
	}
}

func (s *Service) post(ctx context.Context, to Target, stretch seal.Stretch) error {
	var body bytes.Buffer
	lines := json.NewEncoder(&body)
	for _, e := range stretch.Events {
		if err := lines.Encode(e); err != nil {
			return err
		}
	}
	if stretch.Checkpoint != "" {
		if err := lines.Encode(checkpointLine{"checkpoint", s.Now(), stretch.Checkpoint}); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, postTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, &body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-ndjson")
	for name, value := range to.Headers {
		request.Header.Set(name, value)
	}
	// A redirect would take the headers elsewhere, and might turn the post into a GET that succeeds.
	client := *s.Client
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // so that the connection can be used again
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("HTTP %d", response.StatusCode) // its text may repeat a header
	}
	return nil
}
