// Package web serves the pages. Each file adds one subject's, which call the same functions as its JSON routes.
package web

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/identity/sso"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/once"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/workflow/bell"
	"github.com/curfew/curfew/static"
)

// The most that a form may hold, and the most from someone who is not signed in.
const (
	maxForm         = 1 << 20
	maxStrangerForm = 64 << 10
)

// Site registers pages and draws their frame.
type Site struct {
	echo     *echo.Echo
	db       *postgres.DB
	signIns  *signin.Service
	signOn   *sso.Service // set by SignOn
	bells    *bell.Service
	sessions sessionStore
	forms    once.Store
	pages    []string // the pattern of each page's path
	origins  *http.CrossOriginProtection
	log      *slog.Logger
	now      func() time.Time

	// settings are the sections that subjects add to Admin → Settings.
	settings []func(*request) (templ.Component, error)
}

// New makes a site with no pages but the bell.
func New(
	e *echo.Echo, db *postgres.DB, signIns *signin.Service, bells *bell.Service, log *slog.Logger, now func() time.Time,
) (*Site, error) {
	s := &Site{
		forms: once.Store{DB: db, Keys: signIns.Keys},
		echo:  e, db: db, signIns: signIns, bells: bells, log: log, now: now,
		sessions: newSessionStore(signIns.Keys, signIns.PublicURL), origins: http.NewCrossOriginProtection(),
	}
	files := http.StripPrefix("/static/", http.FileServerFS(static.Files))
	e.GET("/static/:name", func(c echo.Context) error {
		c.Response().Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		files.ServeHTTP(c.Response(), c.Request())
		return nil
	})
	s.public(http.MethodGet, "/notifications/bell", s.pollBell)
	s.public(http.MethodGet, resultsPath+":id", s.showResult)
	// A proxy may rewrite Host, and then only this tells a browser's own forms from another site's.
	return s, s.origins.AddTrustedOrigin(signIns.PublicURL)
}

type handler func(*request) error

// get and post add a page for people who are signed in. Under /admin/, auditors may get and only admins post.
func (s *Site) get(path string, h handler) { s.add(http.MethodGet, path, maxForm, signedIn(h)) }
func (s *Site) post(path string, h handler) {
	s.public(http.MethodPost, path, signedIn(h))
}

// public adds a page for anyone.
func (s *Site) public(method, path string, h handler) {
	if method == http.MethodPost {
		h = withForm(actOnce(h))
	}
	s.add(method, path, maxForm, h)
}

var parameter = regexp.MustCompile(`:\w+`)

func (s *Site) add(method, path string, maxBody int64, h handler) {
	if method == http.MethodGet {
		s.pages = append(s.pages, parameter.ReplaceAllString(path, "*"))
	}
	s.echo.Add(method, path, func(c echo.Context) error {
		c.Request().Body = http.MaxBytesReader(c.Response().Writer, c.Request().Body, maxBody)
		r, err := s.open(c)
		if err == nil && s.origins.Check(c.Request()) != nil {
			err = fault.New(fault.Forbidden, "ui.cross_origin")
		}
		if err == nil {
			err = h(r)
		}
		if err != nil {
			r.fail(err)
		}
		return nil
	})
}

// open settles who is asking. It returns a request that can draw an error even when it fails.
func (s *Site) open(c echo.Context) (*request, error) {
	r := &request{
		http: c, ctx: c.Request().Context(), site: s, now: s.now(),
		session: s.sessions.read(c.Request()), status: http.StatusOK,
		client: signin.Client{Address: c.RealIP(), UserAgent: c.Request().UserAgent()},
	}
	return r, r.identify()
}

// identify sets the Caller, or clears it for someone who is not signed in.
func (r *request) identify() error {
	ctx, cancel := context.WithTimeout(r.ctx, signin.LookUpTime)
	defer cancel()
	caller, err := r.site.signIns.Resume(ctx, r.now, r.client, r.session.signIn)
	r.Caller = signin.Caller{}
	if err == nil {
		r.Caller = caller
		r.Actor = caller.Proved(r.session.provedAt)
	} else if !errors.Is(err, fault.ErrSignedOut) {
		return err
	}
	return nil
}

// Fail draws the page for an error that no page's handler met, such as an unknown address.
func (s *Site) Fail(err error, c echo.Context) {
	// A refused form leaves its own address in the browser, and opening that leads to the form's page.
	if asked := c.Request(); asked.Method == http.MethodGet && fault.Is(err, fault.WrongMethod) {
		_ = c.Redirect(http.StatusSeeOther, s.pageAbove(asked.URL.Path)) // fails only if the client has gone
		return
	}
	r, openErr := s.open(c)
	r.fail(errors.Join(openErr, err))
}

// signedIn is an early refusal only: each function in internal decides again for itself.
func signedIn(h handler) handler {
	return func(r *request) error {
		asked := r.http.Request()
		if wanted := input.Fold(asked.URL.Query().Get("tenant")); !r.signedIn() ||
			cmp.Or(wanted, r.TenantSlug) != r.TenantSlug {
			return r.signInFirst(wanted)
		}
		if r.LacksFactor && !strings.HasPrefix(r.http.Path(), factorsPath) && r.http.Path() != "/logout" {
			return r.leadToFactors()
		}
		if !r.polling() {
			if err := r.site.signIns.Touch(r.ctx, r.now, r.Caller); err != nil {
				return err
			}
		}
		if strings.HasPrefix(r.http.Path(), "/admin/") {
			allowed := r.MayManage
			if asked.Method == http.MethodGet {
				allowed = r.MayReadAll
			}
			if err := allowed(); err != nil {
				return err
			}
		}
		r.ctx = postgres.WithConnQuota(r.ctx, r.TenantID, r.ID, r.http.Request().Method != http.MethodGet)
		r.ctx = credential.WithReauthorization(r.ctx, r.Actor, r.site.now)
		return r.reauthenticating(h)
	}
}
