package api

import (
	"context"
	"io"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/wire"
)

// DocumentPath is embedded in the inputs that name a document.
type DocumentPath struct {
	Path string `path:"path" doc:"It may hold slashes"`
}

// Resolve reads the path from the URL, since echo unescapes a parameter only some of the time.
func (p *DocumentPath) Resolve(ctx huma.Context) []error {
	_, p.Path, _ = strings.Cut(ctx.URL().Path, "/documents/")
	return nil
}

type documentUpload struct {
	DocumentPath
	size   int64
	file   io.Reader
	isForm bool
}

// Resolve leaves the body unread, so that a file can be refused by its name or size before it is sent.
func (u *documentUpload) Resolve(ctx huma.Context) []error {
	u.size, _ = strconv.ParseInt(ctx.Header("Content-Length"), 10, 64) // absent when chunked
	u.file, u.isForm = ctx.BodyReader(), strings.HasPrefix(strings.ToLower(ctx.Header("Content-Type")), "multipart/")
	_ = ctx.SetReadDeadline(time.Now().Add(wire.UploadTimeout)) // not every connection has deadlines
	return u.DocumentPath.Resolve(ctx)
}

type documentQuery struct {
	Prefix string `query:"prefix" doc:"Only the paths that begin with it"`
	Name   string `query:"name" doc:"Only those with it in the path or the title"`
	Paged
}

type documentList struct {
	Documents []knowledge.Document `json:"documents"`
	More
}

type oneDocument struct {
	Document knowledge.Document `json:"document"`
}

type storedDocument struct {
	Status int
	Body   oneDocument
}

type searchQuery struct {
	Query string `json:"query"`
	TopK  *int   `json:"top_k,omitempty" doc:"From 1 to 50; 5 by default"`
}

type searchResults struct {
	Results []knowledge.Result `json:"results"`
}

// Documents adds uploading, reading and searching.
func (a *API) Documents(documents *knowledge.Service) {
	list := func(ctx context.Context, c call, in *documentQuery) (*body[documentList], error) {
		page, err := documents.List(ctx, c.Actor, knowledge.Filter{Prefix: in.Prefix, Name: in.Name}, in.request())
		return answer(documentList{page.Items, More{page.Next}}, err)
	}
	route(a, op(http.MethodGet, "/documents", "List documents by path"), list)
	route(a, op(http.MethodGet, workspace+"/documents", "List documents by path"), list)
	read := op(http.MethodGet, "/documents/{path}", "Read a document's text")
	read.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{
		"application/json": {Schema: a.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[documentText](), true, "")},
	}}}
	route(a, read, func(ctx context.Context, c call, in *DocumentPath) (*huma.StreamResponse, error) {
		whole, err := documents.Open(ctx, c.Actor, in.Path)
		return &huma.StreamResponse{Body: func(ctx huma.Context) {
			ctx.SetHeader("Content-Type", "application/json")
			if err := writeDocumentText(ctx.BodyWriter(), whole); err != nil {
				a.log.WarnContext(ctx.Context(), "download cut short", "error", err)
				panic(http.ErrAbortHandler) // so that half a text does not pass for a whole one
			}
		}}, err
	})
	route(a, uploads(workspace+"/documents/{path}", "Add (201) or replace (200) a document"),
		func(ctx context.Context, c call, in *documentUpload) (*storedDocument, error) {
			if path, err := knowledge.Admissible(in.Path, in.size); err != nil {
				return nil, err
			} else if in.isForm {
				return nil, fault.Field("file", "knowledge.refused.form", fault.Args{Name: path})
			}
			stored, replaced, err := documents.Put(ctx, c.Actor, c.Now, in.Path, in.file)
			if replaced {
				return &storedDocument{http.StatusOK, oneDocument{stored}}, err
			}
			return &storedDocument{http.StatusCreated, oneDocument{stored}}, err
		})
	route(a, op(http.MethodDelete, workspace+"/documents/{path}", "Delete a document"),
		func(ctx context.Context, c call, in *DocumentPath) (*none, error) {
			return nil, documents.Delete(ctx, c.Actor, c.Now, in.Path)
		})
	route(a, op(http.MethodPost, "/agent/query", "Search the documents, as search_knowledge does"),
		func(ctx context.Context, c call, in *body[searchQuery]) (*body[searchResults], error) {
			topK := knowledge.DefaultTopK
			if in.Body.TopK != nil {
				topK = *in.Body.TopK
			}
			results, err := documents.Search(ctx, c.Now, c.TenantID, in.Body.Query, topK)
			return answer(searchResults{results}, err)
		})
}

func uploads(path, summary string) operation {
	o := op(http.MethodPut, path, summary)
	o.raw, o.DefaultStatus = true, http.StatusCreated
	o.RequestBody = &huma.RequestBody{
		Description: "The file's bytes, 50 MiB at most", Content: map[string]*huma.MediaType{"application/octet-stream": {}},
	}
	return o
}
