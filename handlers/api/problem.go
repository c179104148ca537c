package api

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/header"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/locales"
)

const problemType = "application/problem+json"

// Problem is an RFC 9457 problem document. Unlike huma's own it never repeats the request's body,
// which may hold a password or a kubeconfig.
type Problem struct {
	Type   string         `json:"type"`
	Title  string         `json:"title"`
	Status int            `json:"status"`
	Detail string         `json:"detail"`
	Errors []FieldProblem `json:"errors,omitempty"`

	header http.Header
}

// FieldProblem is what is wrong with one field.
type FieldProblem struct {
	Field   string `json:"field"`
	Message string `json:"message"`
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus, GetHeaders and ContentType are how huma writes the answer.
func (p *Problem) GetStatus() int            { return p.Status }
func (p *Problem) GetHeaders() http.Header   { return p.header }
func (p *Problem) ContentType(string) string { return problemType }

func newProblem(status int, parts ...FieldProblem) *Problem {
	p := &Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, header: http.Header{}}
	var sentences []string
	for _, part := range parts {
		if part.Field != "" {
			p.Errors = append(p.Errors, part)
			part.Message = part.Field + ": " + part.Message
		}
		sentences = append(sentences, part.Message)
	}
	p.Detail = strings.Join(sentences, " ")
	if status == http.StatusUnauthorized {
		p.header.Set("WWW-Authenticate", `Bearer realm="curfew"`)
	}
	return p
}

func (a *API) problem(ctx context.Context, err error) *Problem {
	faults := fault.All(err)
	if faults[0].Kind >= fault.Internal && ctx.Err() != context.Canceled {
		a.log.ErrorContext(ctx, "request failed", "error", err)
	}
	if errors.Is(err, fault.ErrReauthenticate) {
		stepUp := fromFaults(fault.ErrReauthenticate)
		stepUp.header.Set("WWW-Authenticate", `Bearer error="insufficient_user_authentication"`) // RFC 9470
		return stepUp
	}
	return fromFaults(faults...)
}

func fromFaults(faults ...*fault.Error) *Problem {
	parts := make([]FieldProblem, len(faults))
	for i, f := range faults {
		parts[i] = FieldProblem{f.Field, f.In(locales.English)}
	}
	p := newProblem(int(faults[0].Kind), parts...)
	header.SetRetryAfter(p.header, faults[0].RetryAfter)
	return p
}

// fromHuma words the failures that huma finds before a handler runs.
func fromHuma(status int, message string, causes ...error) huma.StatusError {
	var parts []FieldProblem
	for _, cause := range causes {
		detail, ok := errors.AsType[*huma.ErrorDetail](cause)
		if !ok {
			continue
		}
		place, field, _ := strings.Cut(detail.Location, ".")
		if place == "path" {
			return fromFaults(fault.ErrNotFound)
		}
		if missing, found := strings.CutPrefix(detail.Message, "expected required property "); found {
			field, _, _ = strings.Cut(missing, " ")
			detail.Message = locales.English.T("input.required")
		}
		parts = append(parts, FieldProblem{
			input.Excerpt(field), input.Clip(strings.TrimSuffix(detail.Message, "."), 200) + ".",
		})
	}
	if len(parts) == 0 {
		parts = append(parts, FieldProblem{Message: message})
	}
	return newProblem(status, parts[:min(len(parts), 20)]...)
}

// Fail answers a request with the problem document for err.
func (a *API) Fail(err error, c echo.Context) {
	p := a.problem(c.Request().Context(), err)
	maps.Copy(c.Response().Header(), p.header)
	c.Response().Header().Set(echo.HeaderContentType, problemType)
	c.Response().WriteHeader(p.Status)
	_ = json.NewEncoder(c.Response()).Encode(p) // the client has gone, and nothing else can be told
}
