// Package provisioning serves SCIM 2.0 at /scim/v2/{slug}.
package provisioning

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"math"
	"net/http"
	"path"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/curfew/curfew/internal/identity/scim"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/header"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/locales"
)

const (
	root        = "/scim/v2/:slug"
	contentType = "application/scim+json"
	// maxBody has room for a group of 50,000.
	maxBody = 8 << 20
)

type handler struct {
	echo      *echo.Echo
	directory *scim.Service
	log       *slog.Logger
	now       func() time.Time
}

// call is one request of a directory that has shown its token.
type call struct {
	scim.Directory
	ctx  context.Context
	http echo.Context
	body []byte
}

type nothing struct{}

// Register adds the routes.
func Register(e *echo.Echo, directory *scim.Service, log *slog.Logger, now func() time.Time) {
	h := &handler{e, directory, log, now}
	h.discovery()
	route(h, http.MethodGet, "/Users", func(c call) (scim.List[scim.User], error) { return c.Users(c.ctx, c.query()) })
	route(h, http.MethodGet, "/Users/:id", func(c call) (scim.User, error) { return c.User(c.ctx, c.id()) })
	route(h, http.MethodPost, "/Users", withBody(func(c call, user scim.User) (scim.User, error) {
		made, err := c.CreateUser(c.ctx, user)
		c.locate(made.Meta)
		return made, err
	}))
	route(h, http.MethodPut, "/Users/:id", withBody(func(c call, user scim.User) (scim.User, error) {
		return c.ReplaceUser(c.ctx, c.id(), user)
	}))
	route(h, http.MethodPatch, "/Users/:id", withBody(func(c call, patch scim.Patch) (scim.User, error) {
		return c.PatchUser(c.ctx, c.id(), patch)
	}))
	route(h, http.MethodDelete, "/Users/:id", func(c call) (nothing, error) {
		return nothing{}, c.DeleteUser(c.ctx, c.id())
	})
	route(h, http.MethodGet, "/Groups", func(c call) (scim.List[scim.Group], error) {
		return c.ListGroups(c.ctx, c.query())
	})
	route(h, http.MethodGet, "/Groups/:id", func(c call) (scim.Group, error) {
		return c.Group(c.ctx, c.id(), c.query().WithoutMembers)
	})
	route(h, http.MethodPost, "/Groups", withBody(func(c call, group scim.Group) (scim.Group, error) {
		made, err := c.CreateGroup(c.ctx, group)
		c.locate(made.Meta)
		return made, err
	}))
	route(h, http.MethodPut, "/Groups/:id", withBody(func(c call, group scim.Group) (scim.Group, error) {
		return c.ReplaceGroup(c.ctx, c.id(), group)
	}))
	route(h, http.MethodPatch, "/Groups/:id", withBody(func(c call, patch scim.Patch) (nothing, error) {
		return nothing{}, c.PatchGroup(c.ctx, c.id(), patch)
	}))
	route(h, http.MethodDelete, "/Groups/:id", func(c call) (nothing, error) {
		return nothing{}, c.DeleteGroup(c.ctx, c.id())
	})
	route(h, echo.RouteNotFound, "/*", func(call) (nothing, error) { return nothing{}, fault.ErrNotFound })
}

func (c call) id() uuid.UUID { return scim.ID(c.http.Param("id")) }

func (c call) locate(meta *scim.Meta) {
	if meta != nil {
		c.http.Response().Header().Set("Location", meta.Location)
	}
}

// query brings numbers that are out of range into it, as RFC 7644 says.
func (c call) query() scim.Query {
	start, _ := strconv.Atoi(c.http.QueryParam("startIndex"))
	count, err := strconv.Atoi(c.http.QueryParam("count"))
	if err != nil {
		count = 100
	}
	return scim.Query{
		Filter: c.http.QueryParam("filter"), StartIndex: min(max(start, 1), math.MaxInt32),
		Count:          min(max(count, 0), scim.MaxResults),
		WithoutMembers: strings.Contains(strings.ToLower(c.http.QueryParam("excludedAttributes")), "members"),
	}
}

// withBody never repeats the parser's words, which could quote a password.
func withBody[In, Out any](serve func(call, In) (Out, error)) func(call) (Out, error) {
	return func(c call) (out Out, err error) {
		var in In
		if input.UnmarshalJSON(c.body, &in) != nil {
			return out, errSyntax
		}
		return serve(c, in)
	}
}

func route[Out any](h *handler, method, path string, serve func(call) (Out, error)) {
	h.echo.Add(method, root+path, func(e echo.Context) error {
		c, err := h.open(e)
		if err != nil {
			return h.refuse(c, err)
		}
		out, err := serve(c)
		switch {
		case err != nil:
			return h.refuse(c, err)
		case reflect.TypeFor[Out]() == reflect.TypeFor[nothing]():
			return e.NoContent(http.StatusNoContent)
		}
		e.Response().Header().Set("Content-Type", contentType)
		if method == http.MethodPost {
			return e.JSON(http.StatusCreated, out)
		}
		return e.JSON(http.StatusOK, out)
	})
}

// open checks the token before it reads a body, and again once that has arrived.
func (h *handler) open(e echo.Context) (c call, err error) {
	r := e.Request()
	c.ctx, c.http = r.Context(), e
	token := header.Bearer(r.Header.Get("Authorization"))
	authenticate := func() (err error) {
		c.Directory, err = h.directory.Authenticate(c.ctx, h.now(), e.Param("slug"), token, e.RealIP())
		return err
	}
	if err := authenticate(); err != nil || r.ContentLength == 0 {
		return c, err
	}
	c.body, err = io.ReadAll(http.MaxBytesReader(e.Response(), r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return c, fault.New(fault.TooLarge, "fault.too_large", fault.Args{Value: strconv.Itoa(maxBody>>20) + " MiB"})
	} else if err != nil {
		return c, errSyntax
	}
	err = authenticate()
	return c, err
}

var errSyntax = fault.New(fault.Invalid, "fault.unreadable")

type errorDocument struct {
	Schemas  []string `json:"schemas"`
	Status   string   `json:"status"`
	ScimType string   `json:"scimType,omitempty"`
	Detail   string   `json:"detail"`
}

func (h *handler) refuse(c call, err error) error {
	first := fault.All(err)[0]
	status, kind := http.StatusBadRequest, ""
	switch {
	case first.Kind >= fault.Internal:
		status = http.StatusInternalServerError
		h.log.ErrorContext(c.ctx, "scim: request failed", "error", err)
	case first.Kind == fault.Unauthenticated:
		status = http.StatusUnauthorized
		c.http.Response().Header().Set("WWW-Authenticate", "Bearer")
	case first.Kind == fault.Forbidden:
		status = http.StatusForbidden
	case first.Kind == fault.TooLarge:
		status = http.StatusRequestEntityTooLarge
	case first.Kind == fault.NotFound:
		status = http.StatusNotFound
	case first.Kind == fault.Conflict && first.Message == "fault.duplicate":
		status, kind = http.StatusConflict, "uniqueness"
	case first.Kind == fault.Conflict:
		status = http.StatusConflict
	case errors.Is(err, scim.ErrFilter):
		kind = "invalidFilter"
	case errors.Is(err, errSyntax):
		kind = "invalidSyntax"
	default:
		kind = "invalidValue"
	}
	detail := strings.TrimPrefix(first.Field+": "+first.In(locales.English), ": ")
	if c.Service != nil && status != http.StatusNotFound { // directories probe for what is not there
		if err := c.NoteError(c.ctx, c.http.Request().Method+" "+input.Excerpt(path.Base(c.http.Request().URL.Path))+
			": "+detail); err != nil {
			h.log.WarnContext(c.ctx, "scim: the last error was not stored", "error", err)
		}
	}
	c.http.Response().Header().Set("Content-Type", contentType)
	return c.http.JSON(status, errorDocument{
		[]string{"urn:ietf:params:scim:api:messages:2.0:Error"}, strconv.Itoa(status), kind, detail,
	})
}
