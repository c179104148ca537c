package web

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/views/kit"
)

// request is one visit to a page. On a public page the Caller may be zero.
type request struct {
	signin.Caller
	ctx    context.Context
	http   echo.Context
	site   *Site
	now    time.Time
	client signin.Client

	session    session
	status     int
	faults     []*fault.Error
	drewSecret bool
}

func (r *request) signedIn() bool { return r.SignInID != uuid.Nil }

// withForm reads the form, and only then settles the time and the caller, since a client may be slow to send it.
func withForm(h handler) handler {
	return func(r *request) error {
		sent, limit := r.http.Request(), "1 MiB"
		if !r.signedIn() {
			sent.Body, limit = http.MaxBytesReader(r.http.Response().Writer, sent.Body, maxStrangerForm), "64 KiB"
		}
		err := sent.ParseForm()
		if err == nil {
			err = sent.ParseMultipartForm(maxForm)
		}
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return fault.New(fault.TooLarge, "fault.too_large", fault.Args{Value: limit})
		} else if err != nil && !errors.Is(err, http.ErrNotMultipart) {
			return fault.New(fault.Invalid, "fault.unreadable")
		}
		r.now = r.site.now()
		if err := r.identify(); err != nil {
			return err
		}
		return h(r)
	}
}

// polling reports that the script, not the person, is asking for the page, to bring its live parts up to date.
func (r *request) polling() bool { return r.http.Request().Header.Get("Curfew-Poll") != "" }

// read fills a struct from the form by its form tags, or on a GET from the URL by its query tags.
func read[T any](r *request) (form T, err error) {
	if r.http.Bind(&form) != nil {
		err = fault.New(fault.Invalid, "fault.unreadable")
	}
	return form, err
}

// value reads a field from the form, or else from the URL. FormValue alone prefers the URL to a multipart form.
func (r *request) value(name string) string { return r.typedOr(name, r.http.FormValue(name)) }

func (r *request) number(name string) int { return input.Number(r.value(name)) }

// file reads an uploaded file, or "" when none was chosen.
func (r *request) file(name string) (string, error) {
	file, _, err := r.http.Request().FormFile(name)
	if errors.Is(err, http.ErrMissingFile) || errors.Is(err, http.ErrNotMultipart) {
		return r.typedOr(name, ""), nil // where carriedForm puts it
	} else if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	return string(content), err
}

// id reads an id in the path. One that is malformed is the nil id, which nothing has.
func (r *request) id(name string) uuid.UUID {
	id, err := uuid.Parse(r.http.Param(name))
	if err != nil {
		return uuid.Nil
	}
	return id
}

func (r *request) paging() paging.Request { return paging.Request{Cursor: r.http.QueryParam("cursor")} }

// localTime reads a datetime-local field in the person's zone, or an RFC 3339 time.
func (r *request) localTime(field, value string) (time.Time, error) {
	for _, layout := range []string{kit.LocalInput, kit.LocalInput + ":05", time.RFC3339} {
		if t, err := time.ParseInLocation(layout, strings.TrimSpace(value), r.Account.Location()); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fault.Field(field, "ui.bad_time")
}
