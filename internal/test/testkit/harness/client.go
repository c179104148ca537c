package harness

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/platform/actor"
)

// Client calls the API as one account, or as a stranger.
type Client struct {
	Account account.Account
	Actor   actor.Actor
	// Token is sent as it is when set. Otherwise a person's client makes a fresh JWT for each call.
	Token string

	curfew *Curfew
	caller *signin.Caller
	stale  bool
}

// Stranger is a client that is not signed in.
func (c *Curfew) Stranger() *Client { return &Client{curfew: c} }

// WithToken is a client that sends token.
func (c *Curfew) WithToken(token string) *Client { return &Client{curfew: c, Token: token} }

// On is the same client, calling another replica.
func (c *Client) On(replica *Curfew) *Client {
	moved := *c
	moved.curfew = replica
	return &moved
}

// Stale is the same client, with a sign-in whose proof is too old for a sensitive act.
func (c *Client) Stale() *Client {
	aged, caller := *c, *c.caller
	caller.ProvedUntil = time.Time{}
	aged.caller, aged.stale = &caller, true
	return &aged
}

// Bearer is the token that the next call would send.
func (c *Client) Bearer() string {
	if c.Token != "" || c.caller == nil {
		return c.Token
	}
	issue := c.curfew.signIns().IssueLoginJWT
	if c.stale {
		issue = c.curfew.signIns().IssueJWT
	}
	issued, err := issue(c.curfew.Clock.Now(), *c.caller)
	if err != nil {
		c.curfew.t.Fatal(err)
	}
	return issued.Token
}

// Do sends a request with a body of JSON, or of a file's bytes.
func (c *Client) Do(method, path, body string) Response {
	t := c.curfew.t
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, "http://"+c.curfew.Addr+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if token := c.Bearer(); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return Send(t, plain, request)
}

// Get is Do for a GET that must answer 200.
func (c *Client) Get(path string) Response {
	c.curfew.t.Helper()
	return c.Do(http.MethodGet, path, "").Want(http.StatusOK)
}

// Create is Do for a POST that must answer 201.
func (c *Client) Create(path, body string) Response {
	c.curfew.t.Helper()
	return c.Do(http.MethodPost, path, body).Want(http.StatusCreated)
}

// Delete is Do for a DELETE that must answer 204.
func (c *Client) Delete(path string) {
	c.curfew.t.Helper()
	c.Do(http.MethodDelete, path, "").Want(http.StatusNoContent)
}

// plain follows no redirect and leaves no connection open for a stopping server to wait on.
var plain = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Response is an answer, read whole.
type Response struct {
	Status int
	Header http.Header
	Body   string

	t    testing.TB
	what string
}

// Send makes a request and reads its answer.
func Send(t testing.TB, client *http.Client, request *http.Request) Response {
	t.Helper()
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return Response{response.StatusCode, response.Header, string(body), t, request.Method + " " + request.URL.Path}
}

// Want ends the test unless the answer has that status and holds each of the texts.
func (r Response) Want(status int, texts ...string) Response {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("%s: status %d, want %d\n%.3000s", r.what, r.Status, status, r.Body)
	}
	for _, text := range texts {
		if !strings.Contains(r.Body, text) {
			r.t.Fatalf("%s: the answer lacks %q\n%.6000s", r.what, text, r.Body)
		}
	}
	return r
}

// Without ends the test if the answer holds any of the texts.
func (r Response) Without(texts ...string) Response {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.Body, text) {
			r.t.Fatalf("%s: the answer holds %q\n%.6000s", r.what, text, r.Body)
		}
	}
	return r
}

// Decode reads an answer's JSON.
func Decode[T any](r Response) (value T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Body), &value); err != nil {
		r.t.Fatalf("%s: %v\n%s", r.what, err, r.Body)
	}
	return value
}

// JSON writes a request's body.
func JSON[T any](value T) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}
