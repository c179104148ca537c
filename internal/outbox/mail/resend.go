package mail

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/resend/resend-go/v2"

	"github.com/curfew/curfew/internal/platform/header"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/secret"
)

const callTimeout = 15 * time.Second

// Resend is the service, with the key and the sender to use.
type Resend struct {
	sender string
	client *resend.Client
	key    string
}

// NewResend calls the service at base, or Resend's own when base is nil.
func NewResend(key, from string, base *url.URL) *Resend {
	client := resend.NewCustomClient(&http.Client{Timeout: callTimeout, Transport: keepRefusals{}}, key)
	if base != nil {
		client.BaseURL = base.JoinPath("/")
	}
	return &Resend{sender: from, client: client, key: key}
}

func (r *Resend) from() string { return r.sender }

func (r *Resend) pace() Pace { return Pace{Workers: 4, Call: callTimeout} }

func (r *Resend) keyHash() []byte { return secret.Hash(r.key)[:8] }

func (r *Resend) send(
	ctx context.Context, _ uuid.UUID, request *resend.SendEmailRequest, idempotencyKey string,
) outcome {
	_, err := r.client.Emails.SendWithOptions(ctx, request, &resend.SendEmailOptions{IdempotencyKey: idempotencyKey})
	if err == nil {
		return outcome{}
	}
	o := outcome{problem: NoAnswer, perhapsSent: true}
	if refused, ok := errors.AsType[*refusal](err); ok {
		o, err = refused.outcome(), refused
	} else if network, ok := errors.AsType[*net.OpError](err); ok && network.Op == "dial" {
		o.perhapsSent = false
	}
	o.detail = input.Clip(strings.ReplaceAll(err.Error(), r.key, "[the key]"), 300)
	return o
}

// keepRefusals turns an answer other than 2xx into a refusal. The client's own errors lose the status and the name.
type keepRefusals struct{}

func (keepRefusals) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || response.StatusCode/100 == 2 {
		return response, err
	}
	defer response.Body.Close()
	refused := &refusal{status: response.StatusCode}
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(refused) // a proxy's error page has only its status
	refused.retryAfter = header.RetryAfter(response.Header, time.Now())
	return nil, refused
}
