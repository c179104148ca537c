// Package slackmock is a stand-in for Slack's Web API and Socket Mode. It enforces the limits and the rates that Slack
// documents, and serves a page on which a person can read its messages and click their buttons.
package slackmock

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/platform/input"
)

// What the stand-in knows.
const (
	BotToken = "xoxb-stand-in"
	AppToken = "xapp-stand-in"
	TeamID   = "T0STANDIN"
	Channel  = "#access"
	// Setting is the body of PUT /tenants/me/slack.
	Setting = `{"bot_token":"` + BotToken + `","app_token":"` + AppToken + `","channel":"` + Channel + `"}`
)

// Server is one Slack workspace with Curfew's app in it.
type Server struct {
	*httptest.Server

	mu       sync.Mutex // guards all below
	users    []User
	messages []*Message
	dialogs  map[string]view // the form that each user has open
	calls    map[string][]time.Time
	refusals []string
	down     bool
	sockets  []*socket
	clicks   int
	acks     map[string]chan string
}

// User is a member of it.
type User struct {
	ID      string `json:"id"`
	TeamID  string `json:"team_id"`
	Name    string `json:"name"`
	Guest   bool   `json:"is_restricted"`
	Profile struct {
		Email string `json:"email"`
	} `json:"profile"`
}

// Message is one as it now stands.
type Message struct {
	To     string // a user's ID, or a channel as it was named
	Only   string // the user who alone sees it, if it is ephemeral
	TS     string
	Text   string
	Blocks []Block
}

// Start serves until Close.
func Start() *Server {
	s := &Server{dialogs: map[string]view{}, calls: map[string][]time.Time{}, acks: map[string]chan string{}}
	routes := http.NewServeMux()
	routes.HandleFunc("/api/{method}", s.serveAPI)
	routes.HandleFunc("GET /socket", s.serveSocket)
	routes.HandleFunc("GET /{$}", s.showPage)
	routes.HandleFunc("POST /{$}", s.clickOnPage)
	s.Server = httptest.NewServer(routes)
	return s
}

// Configure points a server's settings at the stand-in.
func (s *Server) Configure(config *server.Config) { config.SlackURL = s.URL + "/api/" }

// AddUser adds a member or a guest, and gives their ID.
func (s *Server) AddUser(email string, guest bool) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	user := User{ID: fmt.Sprintf("U%05d", len(s.users)), TeamID: TeamID, Guest: guest}
	user.Name, _, _ = strings.Cut(email, "@")
	user.Profile.Email = email
	s.users = append(s.users, user)
	return user.ID
}

// SetDown makes the Web API answer 503, or work again.
func (s *Server) SetDown(down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down = down
}

// Messages gives what was sent to a user or a channel, oldest first, or everything for "". A user's include the
// ephemeral ones that they saw anywhere.
func (s *Server) Messages(to string) (found []Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range s.messages {
		if to == "" || cmp.Or(m.Only, m.To) == to {
			found = append(found, *m)
		}
	}
	return found
}

// Refusals lists the calls that broke a limit or a rate.
func (s *Server) Refusals() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.refusals)
}

var perMinute = map[string]int{
	"chat.postMessage": 300, "chat.update": 50, "users.lookupByEmail": 50, "apps.connections.open": 50,
	"users.info": 100, "views.open": 100, "chat.postEphemeral": 100, "auth.test": 100, "users.list": 20,
}

// allow counts a call, unless there were too many within the window.
func (s *Server) allow(name string, limit int, window time.Duration) bool {
	s.calls[name] = slices.DeleteFunc(s.calls[name], func(at time.Time) bool { return time.Since(at) >= window })
	if len(s.calls[name]) >= limit {
		s.refusals = append(s.refusals, name+": too fast")
		return false
	}
	s.calls[name] = append(s.calls[name], time.Now())
	return true
}

type answer struct {
	OK       bool   `json:"ok"`
	Error    string `json:"error,omitempty"`
	Team     string `json:"team,omitempty"`
	TeamID   string `json:"team_id,omitempty"`
	URL      string `json:"url,omitempty"`
	Channel  string `json:"channel,omitempty"`
	TS       string `json:"ts,omitempty"`
	User     *User  `json:"user,omitempty"`
	Members  []User `json:"members,omitempty"`
	Metadata struct {
		Next string `json:"next_cursor"`
	} `json:"response_metadata"`
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	method, token := r.PathValue("method"), BotToken
	if method == "apps.connections.open" {
		token = AppToken
	}
	var result answer
	switch {
	case s.down:
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	case r.FormValue("token") != token && r.Header.Get("Authorization") != "Bearer "+token:
		result.Error = "invalid_auth"
	case perMinute[method] == 0:
		result.Error = "unknown_method"
	// A channel takes one message a second, and short bursts.
	case !s.allow(method, perMinute[method], time.Minute),
		method == "chat.postMessage" && !s.allow(r.FormValue("channel"), 3, 2*time.Second):
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
		return
	default:
		result = s.call(method, r)
	}
	result.OK = result.Error == ""
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(result) // fails only if the client has gone
}

func (s *Server) call(method string, r *http.Request) (result answer) {
	switch method {
	case "auth.test":
		return answer{Team: "Stand-in", TeamID: TeamID}
	case "apps.connections.open":
		return answer{URL: "ws" + strings.TrimPrefix(s.URL, "http") + "/socket"}
	case "users.info", "users.lookupByEmail":
		at := slices.IndexFunc(s.users, func(u User) bool {
			return u.ID == r.FormValue("user") || u.Profile.Email == r.FormValue("email")
		})
		if at < 0 {
			return answer{Error: "users_not_found"}
		}
		return answer{User: &s.users[at]}
	case "users.list":
		from := max(input.Number(r.FormValue("cursor")), 0)
		to := min(from+min(input.Number(r.FormValue("limit")), 1000), len(s.users))
		if to < len(s.users) {
			result.Metadata.Next = strconv.Itoa(to)
		}
		result.Members = s.users[from:to]
		return result
	case "views.open":
		return s.openDialog(r)
	}
	return s.write(method, r)
}

// channelID is how Slack names a conversation in its answers, which is the only name that chat.update takes.
func channelID(to string) string {
	if name, named := strings.CutPrefix(to, "#"); named {
		return "C" + name
	}
	return "D" + to
}

func (s *Server) write(method string, r *http.Request) answer {
	m := &Message{To: r.FormValue("channel"), Only: r.FormValue("user"), Text: r.FormValue("text")}
	if err := json.Unmarshal([]byte(cmp.Or(r.FormValue("blocks"), "[]")), &m.Blocks); err != nil ||
		!valid(m.Blocks, 50) || m.Text == "" || length(m.Text) > 4000 {
		s.refusals = append(s.refusals, method+": invalid_blocks")
		return answer{Error: "invalid_blocks"}
	}
	if method == "chat.update" {
		for _, old := range s.messages {
			if channelID(old.To) == m.To && old.TS == r.FormValue("ts") {
				old.Text, old.Blocks = m.Text, m.Blocks
				return answer{Channel: m.To, TS: old.TS}
			}
		}
		return answer{Error: "message_not_found"}
	}
	if m.Only == "" && m.To != Channel && !slices.ContainsFunc(s.users, func(u User) bool { return u.ID == m.To }) {
		return answer{Error: "channel_not_found"}
	}
	m.TS = fmt.Sprintf("1700000000.%06d", len(s.messages))
	s.messages = append(s.messages, m)
	return answer{Channel: channelID(m.To), TS: m.TS}
}
