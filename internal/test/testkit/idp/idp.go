// Package idp runs a real OpenID provider: the op package of zitadel/oidc, on that project's example storage.
// Only its people, its sign-in form and its faults are ours. Like Okta, it gives addresses and groups in userinfo
// alone.
package idp

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/zitadel/oidc/v3/example/server/storage"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"
)

// The one client that the provider knows.
const (
	ClientID     = "curfew"
	ClientSecret = "zz secret+of/the=client"
)

// Person is someone at the provider, who signs in with their subject.
type Person struct {
	Subject, Email string
	Unverified     bool
	Groups         []string
}

// Provider is a running one.
type Provider struct {
	Issuer string
	Roots  *x509.CertPool
	// Down makes it answer everything with 503. Turned counts those answers.
	Down   atomic.Bool
	Turned atomic.Int32

	store   directory
	clients map[string]*storage.Client
	forgery atomic.Pointer[Forgery]

	mu     sync.Mutex // guards people
	people map[string]Person
}

// Start serves over TLS on loopback until the test ends.
func Start(t testing.TB) *Provider {
	t.Helper()
	mux := http.NewServeMux()
	p := &Provider{Roots: x509.NewCertPool(), clients: map[string]*storage.Client{}, people: map[string]Person{}}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p.Down.Load() {
			p.Turned.Add(1)
			http.Error(w, "down", http.StatusServiceUnavailable)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	p.Roots.AddCert(server.Certificate())
	p.Issuer, p.store = server.URL, directory{storage.NewStorageWithClients(users{p}, p.clients), p}
	provider, err := op.NewProvider(&op.Config{
		CodeMethodS256: true, GrantTypeRefreshToken: true,
	}, p.store, op.StaticIssuer(p.Issuer))
	if err != nil {
		t.Fatal(err)
	}
	mux.Handle("/", provider)
	mux.Handle("/oauth/token", p.forging(provider))
	mux.HandleFunc("GET /login/username", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><form method="post"><input type="hidden" name="id" value="%s"><input `+
			`name="username"><button>Enter</button></form>`,
			html.EscapeString(r.FormValue("authRequestID")))
	})
	mux.HandleFunc("POST /login/username", func(w http.ResponseWriter, r *http.Request) {
		if err := p.store.CheckUsernamePassword(r.FormValue("username"), "", r.FormValue("id")); err != nil {
			http.Error(w, err.Error(), http.StatusForbidden)
			return
		}
		http.Redirect(w, r, op.AuthCallbackURL(provider)(op.ContextWithIssuer(r.Context(), p.Issuer), r.FormValue("id")),
			http.StatusSeeOther)
	})
	return p
}

// Register makes the client. Call it before anyone signs in.
func (p *Provider) Register(redirectURL string) {
	p.clients[ClientID] = storage.WebClient(ClientID, ClientSecret, redirectURL)
}

// Put adds a person, or replaces them.
func (p *Provider) Put(person Person) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.people[person.Subject] = person
}

// Remove drops a person, whose refresh tokens then fail.
func (p *Provider) Remove(subject string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.people, subject)
}

func (p *Provider) person(subject string) (Person, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	person, found := p.people[subject]
	return person, found
}

type users struct{ *Provider }

func (users) ExampleClientID() string { return ClientID }

func (u users) GetUserByUsername(name string) *storage.User { return u.GetUserByID(name) }

func (u users) GetUserByID(subject string) *storage.User {
	person, found := u.person(subject)
	if !found {
		return nil
	}
	return &storage.User{
		ID: subject, Username: subject, FirstName: "Person", LastName: subject,
		Email: person.Email, EmailVerified: !person.Unverified,
	}
}

type directory struct {
	*storage.Storage
	provider *Provider
}

func (d directory) SetUserinfoFromToken(
	ctx context.Context, info *oidc.UserInfo, tokenID, subject, origin string,
) error {
	if person, _ := d.provider.person(subject); person.Groups != nil {
		info.AppendClaims("groups", person.Groups)
	}
	return d.Storage.SetUserinfoFromToken(ctx, info, tokenID, subject, origin)
}

func (d directory) TokenRequestByRefreshToken(ctx context.Context, token string) (op.RefreshTokenRequest, error) {
	request, err := d.Storage.TokenRequestByRefreshToken(ctx, token)
	if err != nil {
		return nil, err
	}
	if _, found := d.provider.person(request.GetSubject()); !found {
		return nil, errors.New("the person was removed")
	}
	return request, nil
}
