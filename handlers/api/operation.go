package api

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/platform/paging"
)

// workspace is the prefix of the routes for admins, which auditors may read.
const workspace = "/tenants/me"

// maxStrangerBody is the most that someone who is not signed in can make the server hold.
const maxStrangerBody = 64 << 10

type audience int

const (
	accounts audience = iota
	anyone
	overseers
	admins
)

type operation struct {
	huma.Operation
	audience audience
	raw      bool // the body is a file, not JSON
}

// op describes a route. Its audience follows from its path and method; a deletion answers 204.
func op(method, path, summary string) operation {
	o := operation{Operation: huma.Operation{
		Method: method, Path: path, Summary: summary, BodyReadTimeout: 30 * time.Second,
		OperationID: strings.ToLower(method) + strings.NewReplacer("/", "-", "{", "", "}", "").Replace(path),
	}}
	subject, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(path, workspace), "/"), "/")
	if subject == "" {
		subject = "workspace"
	}
	o.Tags = []string{subject}
	if strings.HasPrefix(path, workspace) {
		o.audience = admins
		if method == http.MethodGet {
			o.audience = overseers
		}
	}
	return o
}

// creates describes a POST that answers 201.
func creates(path, summary string) operation {
	o := op(http.MethodPost, path, summary)
	o.DefaultStatus = http.StatusCreated
	return o
}

func (o operation) openTo(who audience) operation {
	o.audience = who
	if who == anyone {
		o.MaxBodyBytes = maxStrangerBody
	}
	return o
}

// The shapes that many routes share.
type (
	none = struct{}

	body[T any] struct{ Body T }

	byID struct {
		ID uuid.UUID `path:"id"`
	}

	bodyByID[T any] struct {
		ID   uuid.UUID `path:"id"`
		Body T
	}
)

// servedFile is an answer that is not JSON.
type servedFile struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

// Paged is embedded in the input of a list that grows. huma reads only exported embedded structs.
type Paged struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"500" default:"50"`
	Cursor string `query:"cursor" doc:"next_cursor of the page before"`
}

func (p Paged) request() paging.Request { return paging.Request(p) }

// MaybePaged is the input of a list that was released whole, and so stays whole unless a page is asked for.
type MaybePaged struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"500" doc:"Without it or a cursor, the whole list"`
	Cursor string `query:"cursor" doc:"next_cursor of the page before"`
}

func pageOf[T any](in MaybePaged, all []T, name func(T) string) (paging.Page[T], error) {
	if in == (MaybePaged{}) {
		return paging.Page[T]{Items: all}, nil
	}
	return paging.Of(paging.Request(in), all, name)
}

// More is embedded in the answer of such a list.
type More struct {
	NextCursor string `json:"next_cursor,omitempty" doc:"Absent on the last page"`
}

func answer[T any](value T, err error) (*body[T], error) { return &body[T]{value}, err }

// orZero reads a body that may be left out.
func orZero[T any](body *T) T { return *cmp.Or(body, new(T)) }
