// Package oauth is the authorisation server through which an MCP client gets an agent session: the code
// flow with PKCE, for public clients, with opaque tokens.
package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/agents/oauth/oauthsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/throttle"
)

// MaxMetadata is the most bytes that a client may take to describe itself.
const MaxMetadata = 64 << 10

const (
	// A registration is forgotten this long after it was made, or after the last consent given to it.
	keepUnused = input.Day
	keepUsed   = 90 * input.Day
	fetchLimit = 10 * time.Second
)

var (
	registrations = throttle.Limit{Name: "oauth registrations", Attempts: 100, Window: time.Hour}
	fetches       = throttle.Limit{Name: "oauth metadata", Attempts: 60, Window: time.Minute}
)

// Service is the authorisation server. Its issuer is the public URL.
type Service struct {
	DB     *postgres.DB
	Agents *agent.Service
	// Web fetches metadata documents, whose addresses anyone can choose.
	Web *http.Client
}

// Client is what a client says of itself, in a registration or in a metadata document.
type Client struct {
	ID           string   `json:"client_id"`
	Name         string   `json:"client_name"`
	RedirectURIs []string `json:"redirect_uris"`

	// Publisher is the host that served its metadata document: the one fact about a client that is proven.
	Publisher string `json:"-"`
}

// Register is for anyone. A registration gives no access.
func (s *Service) Register(ctx context.Context, now time.Time, address string, c Client) (Client, error) {
	if err := c.tidy("MCP client"); err != nil {
		return Client{}, err
	}
	if err := throttle.Take(ctx, s.DB, now, registrations.For(throttle.Network(address))); err != nil {
		return Client{}, err
	}
	c.ID = rand.Text()
	return c, oauthsql.New(s.DB).InsertClient(ctx, c.ID, c.Name, c.RedirectURIs, now.Add(keepUnused))
}

func (c *Client) tidy(unnamed string) error {
	c.Name = cmp.Or(input.Clip(strings.Join(strings.Fields(input.Clip(c.Name, 1000)), " "), agent.MaxName-1), unnamed)
	return checkRedirects(c.RedirectURIs)
}

func (s *Service) client(ctx context.Context, by actor.Actor, now time.Time, id string) (Client, error) {
	if strings.HasPrefix(id, "https://") {
		if err := throttle.Take(ctx, s.DB, now, fetches.For(by.ID.String())); err != nil {
			return Client{}, err
		}
		return s.published(ctx, id)
	}
	row, err := oauthsql.New(s.DB).Client(ctx, id)
	if postgres.IsMissing(err) {
		return Client{}, fault.New(fault.Invalid, "oauth.unknown_client")
	}
	return Client{ID: id, Name: row.Name, RedirectURIs: row.RedirectUris}, err
}

// published fails in one way whatever the cause, so that it tells nothing about the network that it is in.
func (s *Service) published(ctx context.Context, id string) (c Client, err error) {
	unusable := fault.New(fault.Invalid, "oauth.bad_document", fault.Args{Link: input.Clip(id, 200)})
	address, err := url.Parse(id)
	if err != nil || len(id) > maxURI || address.User != nil || strings.Contains(id, "#") ||
		strings.Trim(address.Path, "/") == "" {
		return Client{}, unusable
	}
	ctx, cancel := context.WithTimeout(ctx, fetchLimit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, id, nil)
	if err != nil {
		return Client{}, unusable
	}
	request.Header.Set("Accept", "application/json")
	direct := *s.Web // through an open redirect, anyone could publish under a trusted host's name
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := direct.Do(request)
	if err != nil {
		return Client{}, unusable
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK ||
		json.NewDecoder(io.LimitReader(response.Body, MaxMetadata)).Decode(&c) != nil || c.ID != id {
		return Client{}, unusable
	}
	c.Publisher = spelledOut(address.Host)
	return c, c.tidy(input.Excerpt(c.Publisher))
}

// Purge forgets the registrations that nobody uses.
func (s *Service) Purge(ctx context.Context, now time.Time) error {
	return oauthsql.New(s.DB).PurgeClients(ctx, now)
}
