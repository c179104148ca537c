// Package resendmock stands in for Resend, a paid service, in tests and in the sandbox. It follows
// Resend's documented answers and idempotency keys.
package resendmock

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/resend/resend-go/v2"

	"github.com/curfew/curfew/handlers/server"
)

// Key is the API key that Configure sets. Any key that starts with re_ is taken.
const Key = "re_standin_4f9a1c"

// Email is one that was delivered.
type Email struct {
	resend.SendEmailRequest
	At time.Time
}

// Call is one request to send, whatever came of it.
type Call struct {
	resend.SendEmailRequest
	IdempotencyKey string
	Body           []byte
}

// Answer is how the stand-in treats a call. The zero value delivers it and says so.
type Answer struct {
	Status        int // a refusal, unless 0
	Name, Message string
	RetryAfter    string
	Drop          bool            // deliver, then close the connection without a word
	Empty         bool            // deliver, then answer 200 with no body
	Hold          <-chan struct{} // deliver, then stay in flight until this closes or the caller goes
}

type remembered struct {
	body     []byte
	inFlight bool
}

// Server is the stand-in. Its URL is also the address of its inbox.
type Server struct {
	*httptest.Server

	mu     sync.Mutex // guards all below
	decide func(Call) Answer
	calls  []Call
	inbox  []Email
	keys   map[string]*remembered
}

// Start listens on loopback.
func Start() *Server {
	s := &Server{keys: map[string]*remembered{}, decide: func(Call) Answer { return Answer{} }}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /emails", s.send)
	mux.HandleFunc("GET /{$}", s.showInbox)
	s.Server = httptest.NewServer(mux)
	return s
}

// Configure points a Curfew at the stand-in.
func (s *Server) Configure(c *server.Config) {
	c.MailConfig = server.MailConfig{ResendAPIKey: Key, MailFrom: "Curfew <curfew@example.com>", ResendURL: s.URL}
}

// Decide sets how calls are answered from now on. Calls reach it one at a time.
func (s *Server) Decide(decide func(Call) Answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.decide = decide
}

// Always answers every call alike.
func (s *Server) Always(a Answer) { s.Decide(func(Call) Answer { return a }) }

// Calls lists every call so far.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Inbox lists what was delivered to an address or, with "", to anyone.
func (s *Server) Inbox(address string) []Email {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.inbox), func(e Email) bool {
		return address != "" && !slices.Contains(e.To, address)
	})
}

func (s *Server) send(w http.ResponseWriter, r *http.Request) {
	call := Call{IdempotencyKey: r.Header.Get("Idempotency-Key")}
	var err error
	call.Body, err = io.ReadAll(r.Body)
	if err != nil || json.Unmarshal(call.Body, &call.SendEmailRequest) != nil {
		http.Error(w, "not JSON", http.StatusBadRequest)
		return
	}
	answer, entry := s.take(r.Header.Get("Authorization"), call)
	if answer.Hold != nil {
		select {
		case <-answer.Hold:
		case <-r.Context().Done():
		}
	}
	if entry != nil {
		s.mu.Lock()
		entry.inFlight = false
		s.mu.Unlock()
	}
	w.Header().Set("Content-Type", "application/json")
	switch {
	case answer.Drop:
		panic(http.ErrAbortHandler)
	case answer.Status != 0:
		w.Header().Set("Retry-After", answer.RetryAfter)
		w.WriteHeader(answer.Status)
		fmt.Fprintf(w, `{"statusCode":%d,"name":%q,"message":%q}`, answer.Status, answer.Name, answer.Message)
	case !answer.Empty:
		fmt.Fprintf(w, `{"id":%q}`, call.IdempotencyKey)
	}
}

// take decides a call and delivers it, unless it is refused or a repeat. Keys belong to an API key.
func (s *Server) take(authorization string, call Call) (Answer, *remembered) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, call)
	if !strings.HasPrefix(authorization, "Bearer re_") {
		return Answer{Status: http.StatusUnauthorized, Name: "missing_api_key", Message: "Missing API key"}, nil
	}
	answer, key := s.decide(call), authorization+" "+call.IdempotencyKey
	switch known := s.keys[key]; {
	case answer.Status != 0:
		return answer, nil
	case known == nil || call.IdempotencyKey == "":
		s.keys[key] = &remembered{call.Body, true}
		s.inbox = append(s.inbox, Email{call.SendEmailRequest, time.Now()})
		return answer, s.keys[key]
	case !bytes.Equal(known.body, call.Body):
		return Answer{
			Status: http.StatusConflict, Name: "invalid_idempotent_request", Message: "Same key, different payload",
		}, nil
	case known.inFlight:
		return Answer{Status: http.StatusConflict, Name: "concurrent_idempotent_requests", Message: "Still in progress"}, nil
	default:
		return answer, nil
	}
}
