package web

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/curfew/curfew/internal/platform/once"
	"github.com/curfew/curfew/views/kit"
	"github.com/curfew/curfew/views/pages"
)

const (
	resultsPath = "/results/"
	// doubleClick is how long a repeat also gets the first answer's cookies and its redirect to another site.
	doubleClick = time.Minute
	// finishing is how long a form is still acted on after its browser has gone, as it does at a second click.
	finishing = 30 * time.Second
)

// actOnce makes h run once for each form that kit.Form drew, and answers each submission with the same redirect. A page
// or a file that h draws is kept for the browser to fetch, so reloading it sends nothing. A refused form is answered
// directly and can be sent again. A request with no token, as a script may send, is simply run.
func actOnce(h handler) handler {
	return func(r *request) error {
		id, tokened := r.submissionID()
		if !tokened {
			return h(r)
		}
		outcome, err := r.site.forms.Claim(r.ctx, r.now, id)
		if err != nil {
			return err
		} else if outcome != nil {
			return r.repeat(id, *outcome)
		}

		browser := r.ctx
		ctx, cancel := context.WithCancel(context.WithoutCancel(browser))
		defer cancel()
		defer context.AfterFunc(browser, func() { time.AfterFunc(finishing, cancel) })()
		r.ctx = ctx
		defer func() { r.ctx = browser }() // an error page is drawn after this returns
		first := once.Outcome{
			At: r.now, SignInBefore: r.session.signIn, Page: r.pageOfForm(), MessagesBefore: r.session.messages,
		}
		answer, err := r.record(h)
		if err != nil || answer.status >= http.StatusBadRequest {
			err = errors.Join(err, r.site.forms.Release(ctx, id))
			if err != nil {
				return err
			}
			return r.http.Blob(answer.status, answer.Header().Get("Content-Type"), answer.body.Bytes())
		}
		return r.settle(id, first, answer)
	}
}

// submissionID differs once a field is changed, so going back and sending a form with other values does act.
func (r *request) submissionID() (id uuid.UUID, tokened bool) {
	sent := r.http.Request()
	parts := []string{sent.URL.RequestURI(), sent.PostForm.Encode()}
	if sent.MultipartForm != nil {
		for _, file := range sent.MultipartForm.File["file"] {
			parts = append(parts, file.Filename, strconv.FormatInt(file.Size, 10))
		}
	} else if sent.PostForm == nil { // an upload, whose body is still to be read
		parts = append(parts, strconv.FormatInt(sent.ContentLength, 10))
	}
	return r.site.forms.ID(parts...), sent.PostForm.Has(kit.TokenField) || sent.URL.Query().Has(kit.TokenField)
}

// heldAnswer holds an answer back. Its headers are those of the real one.
type heldAnswer struct {
	http.ResponseWriter
	status int
	body   bytes.Buffer
}

func (a *heldAnswer) WriteHeader(status int)      { a.status = status }
func (a *heldAnswer) Write(p []byte) (int, error) { return a.body.Write(p) }
func (a *heldAnswer) Unwrap() http.ResponseWriter { return a.ResponseWriter }

func (r *request) record(h handler) (*heldAnswer, error) {
	actual := r.http.Response()
	answer := &heldAnswer{ResponseWriter: actual.Writer}
	r.http.SetResponse(echo.NewResponse(answer, r.site.echo))
	defer r.http.SetResponse(actual)
	return answer, h(r)
}

// keepPage stores the page that h draws for this browser to fetch once, and gives its address.
func (r *request) keepPage(h handler) (string, error) {
	answer, err := r.record(h)
	if err != nil {
		return "", err
	}
	id := uuid.New()
	if _, err := r.site.forms.Claim(r.ctx, r.now, id); err != nil {
		return "", err
	}
	outcome := once.Outcome{At: r.now, SignInAfter: r.session.signIn, Page: r.pageOfForm()}
	page := &once.Result{ContentType: echo.MIMETextHTMLCharsetUTF8, Body: answer.body.Bytes(), Secret: true}
	return resultsPath + id.String(), r.site.forms.Settle(r.ctx, id, outcome, page)
}

func (r *request) settle(id uuid.UUID, outcome once.Outcome, answer *heldAnswer) error {
	header := answer.Header()
	outcome.Location, outcome.Cookies, outcome.SignInAfter = header.Get("Location"), header["Set-Cookie"], r.session.signIn
	var result *once.Result
	if outcome.Location == "" {
		result = &once.Result{
			ContentType: header.Get("Content-Type"), Disposition: header.Get("Content-Disposition"),
			Body: answer.body.Bytes(), Secret: r.drewSecret,
		}
		header.Del("Content-Disposition")
		outcome.Location = resultsPath + id.String()
		if result.Disposition != "" {
			// The form's page loads afresh, showing what was made, and starts the download.
			page, _, _ := strings.Cut(outcome.Page, "?")
			result.Secret, outcome.Location = true, page+"?download="+id.String()
		}
		outcome.Secret = result.Secret
	}
	if err := r.site.forms.Settle(r.ctx, id, outcome, result); err != nil {
		return err
	}
	return r.http.Redirect(http.StatusSeeOther, outcome.Location)
}

// repeat gives a second click the first one's answer. A browser that has been shown a message since has come Back to a
// form that is spent, and is told that nothing was done.
func (r *request) repeat(id uuid.UUID, first once.Outcome) error {
	// A browser that is still sending an upload would not read the answer.
	_, _ = io.Copy(io.Discard, r.http.Request().Body)
	sameBrowser := r.session.signIn == first.SignInBefore || r.session.signIn == first.SignInAfter
	if !sameBrowser || r.now.Sub(first.At) >= doubleClick || r.session.messages != first.MessagesBefore {
		if first.Secret {
			return r.http.Redirect(http.StatusSeeOther, first.Location) // which knows whether it was shown
		}
		return r.plain("ui.already_sent", pages.AlreadySent("ui.already_sent_text", first.Page))
	}
	if first.Secret {
		copyID, err := r.site.forms.Reissue(r.ctx, r.now, id, first)
		if err != nil {
			return err
		}
		first.Location = strings.Replace(first.Location, id.String(), copyID.String(), 1)
	}
	r.http.Response().Header()["Set-Cookie"] = first.Cookies
	return r.http.Redirect(http.StatusSeeOther, first.Location)
}

// showResult gives the page or the file that a form produced, or says that it was a secret and has been shown.
func (s *Site) showResult(r *request) error {
	outcome, result, err := s.forms.Find(r.ctx, r.now, r.id("id"), r.session.signIn)
	if err != nil {
		return err
	}
	show := result != nil && (r.signedIn() || !result.Secret)
	if show && result.Secret {
		show, err = s.forms.Take(r.ctx, r.now, r.id("id"), *outcome)
		if err != nil {
			return err
		}
	}
	if !show {
		return r.plain("ui.already_shown", pages.AlreadySent("ui.already_shown_text", outcome.Page))
	}
	if result.Disposition != "" {
		r.http.Response().Header().Set("Content-Disposition", result.Disposition)
	}
	return r.http.Blob(http.StatusOK, result.ContentType, result.Body)
}

// startDownload has a page fetch the file that one of its forms has just made. After a reload there is none left.
func (r *request) startDownload() {
	if id, err := uuid.Parse(r.http.QueryParam("download")); err == nil {
		if _, file, _ := r.site.forms.Find(r.ctx, r.now, id, r.session.signIn); file != nil {
			r.http.Response().Header().Set("Refresh", "0; url="+resultsPath+id.String())
		}
	}
}

// pageOfForm is the page that a form was sent from or, if the browser does not say, the nearest one above its address.
func (r *request) pageOfForm() string {
	sent := r.http.Request()
	if from, err := url.Parse(sent.Referer()); err == nil && from.Path != "" &&
		!strings.HasPrefix(from.Path, resultsPath) &&
		r.site.pageAbove(from.Path) == from.Path {
		return localPath(from.RequestURI())
	}
	if page := r.site.pageAbove(sent.URL.Path); page != sent.URL.Path {
		return page
	}
	return sent.URL.RequestURI()
}

// pageAbove is address, if a page is there, or else its nearest parent that has one.
func (s *Site) pageAbove(address string) string {
	for address = path.Clean("/" + address); address != "/"; address = path.Dir(address) {
		if slices.ContainsFunc(s.pages, func(pattern string) bool {
			matches, _ := path.Match(pattern, address)
			return matches
		}) {
			break
		}
	}
	return address
}
