package web

import (
	"bytes"
	"context"
	"errors"
	"mime"
	"net/http"
	"sync"

	"github.com/a-h/templ"
	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/header"
	"github.com/curfew/curfew/internal/workflow/configfile"
	"github.com/curfew/curfew/locales"
	"github.com/curfew/curfew/views/kit"
	"github.com/curfew/curfew/views/layout"
	"github.com/curfew/curfew/views/pages"
)

// language is the person's choice or, until they make one, the browser's.
func (r *request) language() locales.Language {
	if r.Account.Language != nil {
		return *r.Account.Language
	}
	return locales.Negotiate(r.http.Request().Header.Get("Accept-Language"))
}

// page draws body in the console. title is a message id.
func (r *request) page(title string, body templ.Component) error {
	return r.pageOf(r.language().T(title), body)
}

// pageOf draws the page of something that has a name.
func (r *request) pageOf(name string, body templ.Component) error {
	contents, err := r.site.bells.Read(r.ctx, r.Actor, r.now)
	if err != nil {
		return err
	}
	flash, err := r.takeFlash()
	if err != nil {
		return err
	}
	r.startDownload()
	frame := layout.Frame{Title: name, Flash: flash, Workspace: r.TenantName, Account: r.Account, Bell: contents}
	return r.draw(layout.Console(frame, body))
}

// plain draws body by itself.
func (r *request) plain(title string, body templ.Component) error {
	flash, err := r.takeFlash()
	if err != nil {
		return err
	}
	return r.draw(layout.Plain(r.language().T(title), flash, body))
}

// source is where a GET gives the page that is being drawn. A form's own address has none.
func (r *request) source() string {
	if r.http.Request().Method == http.MethodGet {
		return localPath(r.http.Request().URL.RequestURI())
	}
	return r.pageOfForm()
}

func (r *request) draw(c templ.Component) error {
	viewer := kit.Viewer{
		Actor: r.Actor, Language: r.language(), Location: r.Account.Location(),
		Now: r.now, URL: r.http.Request().URL, DrewSecret: &r.drewSecret, Sent: r.http.Request().PostForm, Faults: r.faults,
	}
	viewer.Source = r.source()
	managed := sync.OnceValues(func() (map[uuid.UUID]bool, error) {
		return configfile.ManagedIDs(r.ctx, r.site.db, r.Actor)
	})
	viewer.Managed = func(id uuid.UUID) bool {
		ids, _ := managed() // the page is still of use without its marks
		return ids[id]
	}
	var html bytes.Buffer
	if err := c.Render(kit.For(r.ctx, viewer), &html); err != nil {
		return err
	}
	return r.http.HTMLBlob(r.status, html.Bytes())
}

func (r *request) takeFlash() (string, error) {
	flash := r.session.flash
	if flash == "" || r.polling() {
		return "", nil
	}
	r.session.flash = ""
	r.session.messages++
	return flash, r.saveSession()
}

// redirect sends the browser on, with the id of a message for the page there, or "".
func (r *request) redirect(to, flash string) error {
	r.session.flash = flash
	if err := r.saveSession(); err != nil {
		return err
	}
	return r.http.Redirect(http.StatusSeeOther, to)
}

// done redirects after a change that went well. Otherwise it draws the form again, through retry.
func (r *request) done(err error, to, flash string, again handler) error {
	if err != nil {
		return r.retry(err, again)
	}
	return r.redirect(to, flash)
}

// retry draws a page again with the faults that its reader can mend. Other errors are returned.
func (r *request) retry(err error, again handler) error {
	if errors.Is(err, fault.ErrSignedOut) || errors.Is(err, fault.ErrReauthenticate) {
		return err // the form itself is not at fault
	}
	faults := fault.All(err)
	switch faults[0].Kind {
	case fault.Invalid, fault.Conflict, fault.Throttled, fault.Unauthenticated, fault.Upstream:
		r.note(faults)
		return again(r)
	default:
		return err
	}
}

func (r *request) note(faults []*fault.Error) {
	r.faults, r.status = faults, int(faults[0].Kind)
	header.SetRetryAfter(r.http.Response().Header(), faults[0].RetryAfter)
}

func (r *request) fail(err error) {
	faults := fault.All(err)
	if faults[0].Kind >= fault.Internal && r.ctx.Err() != context.Canceled {
		r.site.log.ErrorContext(r.ctx, "page failed", "error", err)
	}
	if r.http.Response().Committed {
		panic(http.ErrAbortHandler) // so that half a download does not pass for a whole one
	}
	r.note(faults)
	r.faults = nil
	r.http.Response().Header().Del("Content-Disposition")
	r.http.Response().Header().Del("Content-Type")
	// fails only if the client has gone
	_ = r.draw(layout.Plain(r.language().T("ui.error_title"), "", pages.Failure(faults, r.TenantName)))
}

// attach makes the answer a download.
func (r *request) attach(filename, contentType string) {
	header := r.http.Response().Header()
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": filename}))
	header.Set("Content-Type", contentType)
}

// pollBell does not count as activity, and gives someone who is signed out no page to draw in the bell.
func (s *Site) pollBell(r *request) error {
	if !r.signedIn() || r.LacksFactor {
		return r.http.NoContent(http.StatusUnauthorized)
	}
	contents, err := s.bells.Read(r.ctx, r.Actor, r.now)
	if err != nil {
		return err
	}
	return r.draw(layout.Bell(contents))
}
