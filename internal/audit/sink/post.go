package sink

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/curfew/curfew/internal/platform/header"
	"github.com/curfew/curfew/internal/platform/netguard"
)

const postTimeout = 10 * time.Second

// refusal is a collector's answer other than a 2xx. It leaves out the answer's text, which may repeat a header.
type refusal struct {
	status     int
	retryAfter time.Duration
	// Code is how Splunk tells a wrong index from a missing channel, since both are a 400.
	Code int `json:"code"`
}

func (r *refusal) Error() string {
	if r.Code != 0 && r.Code != r.status {
		return fmt.Sprintf("HTTP %d, code %d", r.status, r.Code)
	}
	return fmt.Sprintf("HTTP %d", r.status)
}

// post fails with an error that names neither the address nor a header.
func (s *Service) post(ctx context.Context, to Target, body []byte) error {
	ctx, cancel := context.WithTimeout(ctx, postTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, bytes.NewReader(body))
	if err != nil {
		return netguard.WithoutURL(err)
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
		return netguard.WithoutURL(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // the status is what counts
	if response.StatusCode/100 == 2 {
		return nil
	}
	refused := &refusal{status: response.StatusCode, retryAfter: header.RetryAfter(response.Header, time.Now())}
	_ = json.Unmarshal(answer, refused) // most collectors give no code
	return refused
}
