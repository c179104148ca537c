package mail

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/resend/resend-go/v2"
	"golang.org/x/net/idna"

	"github.com/curfew/curfew/internal/outbox/mail/mailsql"
	"github.com/curfew/curfew/internal/platform/postgres"
)

const (
	// leaseMargin is by how much a lease outlasts a call. If the worker dies, the e-mail is looked at again after it.
	leaseMargin = 15 * time.Second
	// keyLife stops short of the 24 hours for which Resend remembers an idempotency key.
	keyLife = 23 * time.Hour
	// giveWay is how long a notice waits before asking again whether a more urgent e-mail needs the rate limit.
	giveWay = 250 * time.Millisecond
)

// Message is an e-mail in words.
type Message struct {
	To, Subject, HTML, Text string
	UnsubscribeURL          string
}

// Composer words an e-mail as things stand now, or returns nil if it is no longer wanted.
type Composer func(ctx context.Context, now time.Time, e Email) (*Message, error)

// Attempt tries to send one e-mail, if it is due and still wanted. When Resend's rate limit is in
// the way it returns how long to wait before calling again.
func (s *Service) Attempt(
	ctx context.Context, now time.Time, id uuid.UUID, compose Composer,
) (wait time.Duration, err error) {
	q := mailsql.New(s.DB)
	row, err := q.Due(ctx, id, now)
	if postgres.IsMissing(err) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	if Kind(row.Kind) == Notice {
		if urgent, err := q.UrgentIsWaiting(ctx, &now); err != nil || urgent {
			return giveWay, err
		}
	}
	email, err := s.open(row)
	if err != nil {
		return 0, err
	}
	message, err := compose(ctx, now, email)
	switch {
	case err != nil:
		return 0, err
	case message == nil:
		return 0, q.Cancel(ctx, id, row.Claims, now)
	case int(row.Attempts) >= attemptsFor(email.Kind),
		row.PerhapsSentAt != nil &&
			(now.Sub(*row.PerhapsSentAt) > keyLife || s.Sender.keyHash() == nil ||
				!bytes.Equal(row.ApiKeyHash, s.Sender.keyHash())):
		return s.recordOutcome(ctx, now, row, outcome{problem: Unsure, perhapsSent: true})
	}

	if row.PerhapsSentAt == nil {
		// Nothing can have left, so a corrected sender or a new language may take effect.
		row.Request, err = s.encrypt(id, *message)
		if err != nil {
			return 0, err
		}
		row.IdempotencyKey = "curfew/" + uuid.NewString()
	}
	request, err := s.decrypt(id, row.Request)
	if err != nil {
		return 0, err
	}
	claimed, err := q.Claim(ctx, mailsql.ClaimParams{
		ID: id, Claims: row.Claims, Now: now, LeaseEnd: now.Add(s.Pace().Call + leaseMargin),
		Request: row.Request, IdempotencyKey: row.IdempotencyKey, ApiKeyHash: s.Sender.keyHash(),
	})
	if err != nil || claimed == 0 {
		return 0, err
	}
	row.Claims, row.Attempts = row.Claims+1, row.Attempts+1
	return s.recordOutcome(ctx, now, row, s.Sender.send(ctx, id, request, row.IdempotencyKey))
}

func (s *Service) open(row mailsql.Email) (Email, error) {
	email := Email{TenantID: row.TenantID, Kind: Kind(row.Kind), AccountID: row.AccountID, AboutID: row.AboutID}
	if email.Kind == Notice {
		email.Ending = Ending{*row.ClusterID, *row.RoleID, *row.Namespace, *row.EndsAt}
	}
	if row.Token == nil {
		return email, nil
	}
	token, err := s.Keys.Decrypt(tokenLabel(row.ID), row.Token)
	email.Token = string(token)
	return email, err
}

func (s *Service) encrypt(id uuid.UUID, m Message) ([]byte, error) {
	request := resend.SendEmailRequest{
		From: s.Sender.from(), To: []string{withASCIIDomain(m.To)}, Subject: m.Subject, Html: m.HTML, Text: m.Text,
	}
	if m.UnsubscribeURL != "" {
		request.Headers = map[string]string{
			"List-Unsubscribe": "<" + m.UnsubscribeURL + ">", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
		}
	}
	plain, err := json.Marshal(request)
	return s.Keys.Encrypt(requestLabel(id), plain), err
}

// withASCIIDomain spells an international domain in Punycode, which every mail server takes.
func withASCIIDomain(address string) string {
	at := strings.LastIndex(address, "@") + 1
	domain, err := idna.Lookup.ToASCII(address[at:])
	if err != nil {
		return address // for the server to judge
	}
	return address[:at] + domain
}

func (s *Service) decrypt(id uuid.UUID, sealed []byte) (request *resend.SendEmailRequest, err error) {
	plain, err := s.Keys.Decrypt(requestLabel(id), sealed)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(plain, &request)
	return request, err
}
