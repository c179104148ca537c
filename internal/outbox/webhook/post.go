package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/curfew/curfew/internal/outbox/webhook/webhooksql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/netguard"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/locales"
)

// QueueName keeps a chat server that hangs from holding up other work.
const QueueName = "webhooks"

const postTimeout = 10 * time.Second

// Job posts that a request has reached a status.
type Job struct {
	TenantID  uuid.UUID `json:"tenant_id"`
	RequestID uuid.UUID `json:"request_id"`
	Status    string    `json:"status"`
}

// Kind names the job in River.
func (Job) Kind() string { return "post_webhook" }

// InsertOpts spreads the attempts over some four hours: River waits n⁴ seconds after the nth.
func (Job) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: QueueName, MaxAttempts: 10} }

// Queue posts the job's news once tx commits, if the workspace has a webhook.
func Queue(ctx context.Context, db *postgres.DB, tx pgx.Tx, tenantID uuid.UUID, job river.JobArgs) error {
	if _, err := webhooksql.New(tx).Get(ctx, tenantID); postgres.IsMissing(err) {
		return nil
	} else if err != nil {
		return err
	}
	return db.Enqueue(ctx, tx, job)
}

// Message is one post. Text is plain, and may hold anything that a user typed.
type Message struct {
	ID    string // the same in every attempt, so that a receiver can drop repeats
	Event string
	Link  string
	Text  func(locales.Language) string
	Facts Facts
}

// PostIfSet is post for a job, which has nothing to do if the workspace has no webhook.
func (s *Service) PostIfSet(ctx context.Context, now time.Time, tenantID uuid.UUID, m Message) error {
	if err := s.post(ctx, now, tenantID, m); !fault.Is(err, fault.NotFound) {
		return err
	}
	return nil
}

// post makes one attempt and notes how it went. Without a webhook it is NotFound; a failure is Upstream.
func (s *Service) post(ctx context.Context, now time.Time, tenantID uuid.UUID, m Message) error {
	q := webhooksql.New(s.DB)
	row, err := q.Get(ctx, tenantID)
	if err != nil {
		return fault.Missing(err)
	}
	to, body, err := s.prepare(row, m)
	if err != nil {
		return err
	}
	err = netguard.WithoutURL(s.send(ctx, now, to, m.ID, body))
	if err == nil {
		return q.Delivered(ctx, tenantID, &now)
	}
	failure := fault.New(fault.Upstream, "webhook.failed", fault.Args{Detail: err.Error()})
	if errors.Is(err, netguard.ErrNotPublic) {
		failure = fault.New(fault.Upstream, "webhook.not_public")
	}
	if refused, ok := errors.AsType[*refusal](err); ok {
		failure.RetryAfter = refused.retryAfter
	}
	return errors.Join(failure, q.Failed(ctx, tenantID, err.Error(), &now))
}

func (s *Service) prepare(row webhooksql.Webhook, m Message) (to target, body []byte, err error) {
	plain, err := s.Keys.Decrypt(label(row.TenantID), row.Target)
	if err != nil {
		return to, nil, err
	}
	if err := json.Unmarshal(plain, &to); err != nil {
		return to, nil, err
	}
	body, err = Format(row.Format).body(m, locales.Language(row.Language))
	if err != nil {
		return to, nil, fmt.Errorf("write the post %s: %w", m.Event, err)
	}
	return to, body, nil
}

// send signs as the Standard Webhooks specification does.
func (s *Service) send(ctx context.Context, now time.Time, to target, id string, body []byte) error {
	ctx, cancel := context.WithTimeout(ctx, postTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	stamp, mac := strconv.FormatInt(now.Unix(), 10), hmac.New(sha256.New, to.Key)
	mac.Write([]byte(id + "." + stamp + "." + string(body)))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Webhook-Id", id)
	request.Header.Set("Webhook-Timestamp", stamp)
	request.Header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	// A redirect would turn the POST into a GET, whose 200 would pass for a delivery.
	client := *s.Client
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return readRefusal(response, now, to.URL)
	}
	return nil
}

// Test posts a greeting now. Admins only.
func (s *Service) Test(ctx context.Context, by actor.Actor, now time.Time) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.post(ctx, now, by.TenantID,
		Message{ID: uuid.NewString(), Event: "test", Text: func(l locales.Language) string {
			return l.T("webhook.test_text", locales.Args{Actor: by.Handle})
		}})
}
