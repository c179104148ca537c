// Package oncallmock serves one rota, both as an iCalendar feed and as a stand-in for PagerDuty's /oncalls.
package oncallmock

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"github.com/curfew/curfew/internal/platform/input"
)

// What the stand-in for PagerDuty knows.
const (
	Token      = "stand-in-pagerduty-key"
	ScheduleID = "PROTA01"
)

// FeedPath is the secret part of the feed's address.
const FeedPath = "/feeds/s3cr3t.ics"

// Shift is someone's time on call. One with no times is for ever, and is in PagerDuty's answer alone.
type Shift struct {
	Email      string
	Start, End time.Time
}

// Server is the rota.
type Server struct {
	*httptest.Server

	mu      sync.Mutex // guards the fields below
	shifts  []Shift
	failure http.HandlerFunc
}

// Start serves an empty rota until Close.
func Start() *Server {
	s := &Server{}
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+FeedPath, s.feed)
	routes.HandleFunc("GET /oncalls", s.onCalls)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.failure != nil {
			s.failure(w, r)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	return s
}

// Set replaces the rota, and ends any failure.
func (s *Server) Set(shifts ...Shift) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shifts, s.failure = shifts, nil
}

// Answer gives every call this answer until the next Set.
func (s *Server) Answer(status int, body string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failure = func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func (s *Server) feed(w http.ResponseWriter, _ *http.Request) {
	const stamp = "20060102T150405Z"
	fmt.Fprint(w, "BEGIN:VCALENDAR\r\nVERSION:2.0\r\n")
	for i, shift := range s.shifts {
		if !shift.End.IsZero() {
			fmt.Fprintf(w, "BEGIN:VEVENT\r\nUID:%d\r\nDTSTART:%s\r\nDTEND:%s\r\nATTENDEE:%s\r\nEND:VEVENT\r\n",
				i, shift.Start.UTC().Format(stamp), shift.End.UTC().Format(stamp), shift.Email)
		}
	}
	fmt.Fprint(w, "END:VCALENDAR\r\n")
}

type onCall struct {
	Start *time.Time `json:"start"`
	End   *time.Time `json:"end"`
	User  struct {
		Summary string `json:"summary"`
		Email   string `json:"email,omitempty"`
	} `json:"user"`
	Schedule struct {
		ID string `json:"id"`
	} `json:"schedule"`
}

func (s *Server) onCalls(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	since, sinceErr := time.Parse(time.RFC3339, query.Get("since"))
	until, untilErr := time.Parse(time.RFC3339, query.Get("until"))
	if r.Header.Get("Authorization") != "Token token="+Token {
		w.WriteHeader(http.StatusUnauthorized)
		return
	} else if sinceErr != nil || untilErr != nil || until.Sub(since) > 90*24*time.Hour {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	all := []onCall{}
	for _, shift := range s.shifts {
		var entry onCall
		entry.User.Summary, entry.Schedule.ID = "Someone", ScheduleID
		if slices.Contains(query["include[]"], "users") {
			entry.User.Email = shift.Email
		}
		if !shift.End.IsZero() {
			entry.Start, entry.End = &shift.Start, &shift.End
		}
		within := entry.End == nil || shift.End.After(since) && shift.Start.Before(until)
		if within && slices.Contains(query["schedule_ids[]"], ScheduleID) {
			all = append(all, entry)
		}
	}
	from := min(max(input.Number(query.Get("offset")), 0), len(all))
	to := min(from+min(max(input.Number(query.Get("limit")), 25), 100), len(all))
	_ = json.NewEncoder(w).Encode(struct { // fails only if the client has gone
		OnCalls []onCall `json:"oncalls"`
		More    bool     `json:"more"`
	}{all[from:to], to < len(all)})
}
