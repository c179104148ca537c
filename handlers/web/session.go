package web

import (
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/gorilla/securecookie"
	"github.com/gorilla/sessions"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/platform/secret"
)

const cookieName = "curfew"

// session is what the cookie holds. The sign-in itself is a row.
type session struct {
	signIn uuid.UUID
	tenant string // kept after signing out, so that the next sign-in goes to the same workspace
	flash  string // the id of a message for the next page
	// messages counts those that were shown, which tells a double click from a form that is sent again after Back.
	messages int64

	provedAt time.Time // when this browser last gave a password or a factor
}

type sessionStore struct{ *sessions.CookieStore }

func newSessionStore(keys *secret.Keyring, publicURL string) sessionStore {
	store := sessions.NewCookieStore(keys.Derive("cookie signature"), keys.Derive("cookie encryption"))
	store.Options = &sessions.Options{
		Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(publicURL, "https:"),
	}
	store.MaxAge(int(signin.Lifetime.Seconds()))
	return sessionStore{store}
}

// read takes a cookie that is corrupt or too old for none.
func (s sessionStore) read(r *http.Request) (read session) {
	stored, _ := s.New(r, cookieName)
	id, _ := stored.Values["sign_in"].(string)
	read.signIn, _ = uuid.Parse(id)
	read.tenant, _ = stored.Values["tenant"].(string)
	read.flash, _ = stored.Values["flash"].(string)
	read.messages, _ = stored.Values["messages"].(int64)
	proved, _ := stored.Values["proved"].(int64)
	read.provedAt = time.Unix(proved, 0)
	return read
}

func (s sessionStore) cookie(of session) (*http.Cookie, error) {
	stored := sessions.NewSession(s, cookieName)
	stored.Values["sign_in"], stored.Values["tenant"], stored.Values["flash"] = of.signIn.String(), of.tenant, of.flash
	stored.Values["proved"] = of.provedAt.Unix()
	stored.Values["messages"] = of.messages
	value, err := securecookie.EncodeMulti(cookieName, stored.Values, s.Codecs...)
	return sessions.NewCookie(cookieName, value, s.Options), err
}

// SessionCookie is the cookie of a browser that holds a sign-in, and last proved it at some moment.
func SessionCookie(keys *secret.Keyring, publicURL string, signIn uuid.UUID, proved time.Time) (*http.Cookie, error) {
	return newSessionStore(keys, publicURL).cookie(session{signIn: signIn, provedAt: proved})
}

func (r *request) saveSession() error {
	cookie, err := r.site.sessions.cookie(r.session)
	if err == nil {
		r.http.SetCookie(cookie)
	}
	return err
}

// enter gives the browser a sign-in for which the person has just shown who they are, and sends it on.
func (r *request) enter(caller signin.Caller, to, flash string) error {
	return r.enterProvedAt(r.now, caller, to, flash)
}

func (r *request) enterProvedAt(at time.Time, caller signin.Caller, to, flash string) error {
	r.session = session{messages: r.session.messages, signIn: caller.SignInID, tenant: caller.TenantSlug, provedAt: at}
	return r.redirect(to, flash)
}

// welcome signs in someone who has just made their account.
func (r *request) welcome(person account.Account) error {
	caller, err := r.site.signIns.Start(r.ctx, r.now, r.client, person)
	if err != nil {
		return err
	}
	return r.enter(caller, "/", "")
}
