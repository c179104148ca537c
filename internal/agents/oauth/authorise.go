package oauth

import (
	"context"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/agents/oauth/oauthsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/secret"
)

var s256Challenge = regexp.MustCompile(`^[A-Za-z0-9_-]{43}$`)

// Authorisation is a client's request for consent, found to be in order.
type Authorisation struct {
	Client   Client
	Redirect *url.URL

	issuer, state, challenge, redirectURI string
}

// Local reports that the answer goes to a program on the person's own computer.
func (a Authorisation) Local() bool { return a.Redirect.Scheme != "https" }

// Workspace gives the slug in a resource, which must be an agent URL of this install. With no resource, as
// older clients send, it is empty.
func (s *Service) Workspace(resource string) (string, error) {
	if resource == "" {
		return "", nil
	}
	folded := strings.TrimSuffix(input.Fold(resource), "/")
	slug := strings.TrimSuffix(folded, "/agent")
	slug, err := input.Label("resource", slug[strings.LastIndex(slug, "/")+1:])
	if err != nil || !strings.EqualFold(folded, s.Agents.URL(slug)) {
		return "", s.wrongResource(resource)
	}
	return slug, nil
}

func (s *Service) wrongResource(resource string) error {
	return fault.Field("resource", "oauth.bad_resource", fault.Args{
		Value: input.Clip(resource, 200), Link: s.Agents.URL("WORKSPACE"),
	})
}

func (s *Service) checkResource(resource, slug string) error {
	named, err := s.Workspace(resource)
	if err == nil && named != "" && named != slug {
		return s.wrongResource(resource)
	}
	return err
}

// Check reads an authorisation request for a person who is signed in. Its faults are for them to read, and
// never go to the redirect: anyone can register one, so that would send people wherever a link's author liked.
func (s *Service) Check(
	ctx context.Context, by actor.Actor, now time.Time, query url.Values,
) (a Authorisation, err error) {
	a = Authorisation{
		issuer: s.Agents.PublicURL, state: query.Get("state"),
		challenge: query.Get("code_challenge"), redirectURI: query.Get("redirect_uri"),
	}
	if query.Get("response_type") != "code" || query.Get("code_challenge_method") != "S256" ||
		!s256Challenge.MatchString(a.challenge) {
		return Authorisation{}, fault.New(fault.Invalid, "oauth.needs_pkce")
	}
	if err := s.checkResource(query.Get("resource"), by.TenantSlug); err != nil {
		return Authorisation{}, err
	}
	a.Client, err = s.client(ctx, by, now, query.Get("client_id"))
	if err != nil {
		return Authorisation{}, err
	}
	var known bool
	a.Redirect, known = a.Client.redirect(a.redirectURI)
	if !known {
		return Authorisation{}, fault.New(fault.Invalid, "oauth.unknown_redirect", fault.Args{
			Link: input.Clip(a.redirectURI, 200),
		})
	}
	return a, nil
}

// Consent opens the actor's session for the client, and gives the address that takes the code to it.
func (s *Service) Consent(
	ctx context.Context, by actor.Actor, now time.Time, a Authorisation, draft agent.Draft,
) (string, error) {
	draft.Name = a.Client.Name
	code, hash := secret.NewToken("curfew_code_")
	err := s.DB.Tx(ctx, func(tx pgx.Tx) error {
		session, err := agent.Consent(ctx, tx, by, now, draft)
		if err != nil {
			return err
		}
		q := oauthsql.New(tx)
		if err := q.KeepClient(ctx, a.Client.ID, now.Add(keepUsed)); err != nil {
			return err
		}
		return q.InsertCode(ctx, oauthsql.InsertCodeParams{
			Hash: hash, ClientID: a.Client.ID, SessionID: session.ID,
			RedirectUri: a.redirectURI, Challenge: a.challenge, CreatedAt: now,
		})
	})
	if err != nil {
		return "", err
	}
	return a.answer("code", code), nil
}

// Declined is the address that tells the client no.
func (a Authorisation) Declined() string { return a.answer("error", "access_denied") }

func (a Authorisation) answer(name, value string) string {
	to, query := *a.Redirect, a.Redirect.Query()
	query.Set(name, value)
	query.Set("iss", a.issuer)
	if a.state != "" {
		query.Set("state", a.state)
	}
	to.RawQuery = query.Encode()
	return to.String()
}
