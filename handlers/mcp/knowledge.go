package mcp

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/labstack/echo/v4"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/knowledge/endpoint"
	"github.com/curfew/curfew/internal/platform/fault"
)

const knowledgeInstructions = "Search the team's runbooks and documents with search_knowledge before answering " +
	"from memory, " +
	"and tell the user which document and section each answer came from."

// Knowledge serves /mcp/{slug}: search_knowledge, for an endpoint's key.
type Knowledge struct {
	site      Site
	gate      *endpoint.Gate
	endpoints *endpoint.Service
	documents *knowledge.Service
	protocol  http.Handler
}

// NewKnowledge builds the one server that all workspaces share.
func NewKnowledge(
	site Site, gate *endpoint.Gate, endpoints *endpoint.Service, documents *knowledge.Service,
) *Knowledge {
	k := &Knowledge{site: site, gate: gate, endpoints: endpoints, documents: documents}
	server := site.newServer(knowledgeInstructions)
	server.AddTool(searchTool(), k.search)
	k.protocol = transport(server)
	return k
}

// exchange is one HTTP request, which in a batch holds many calls.
type exchange struct {
	http.ResponseWriter
	caller              *endpoint.Caller
	began               time.Time
	admitted, throttled atomic.Bool
	answered            bool
}

type exchangeKey struct{}

// WriteHeader makes it a 429 when every call was over the limit, so that clients and proxies know to wait.
func (e *exchange) WriteHeader(status int) {
	e.answered = true
	if status == http.StatusOK && e.throttled.Load() && !e.admitted.Load() {
		e.Header().Set("Retry-After", "1")
		status = http.StatusTooManyRequests
	}
	e.ResponseWriter.WriteHeader(status)
}

func (e *exchange) Write(body []byte) (int, error) {
	if !e.answered {
		e.WriteHeader(http.StatusOK)
	}
	return e.ResponseWriter.Write(body)
}

func (e *exchange) Unwrap() http.ResponseWriter { return e.ResponseWriter }

// Mount adds the routes.
func (k *Knowledge) Mount(e *echo.Echo) {
	e.GET("/mcp/health", echo.WrapHandler(http.HandlerFunc(k.health)))
	e.GET("/mcp/registry-manifest", echo.WrapHandler(http.HandlerFunc(k.manifest)))
	mount(e, "/mcp/:slug", func(c echo.Context) error {
		k.serve(c.Response(), c.Request(), strings.ToLower(c.Param("slug")))
		return nil
	})
}

func (k *Knowledge) serve(w http.ResponseWriter, r *http.Request, slug string) {
	e := &exchange{ResponseWriter: w, began: time.Now()}
	err := k.site.checkOrigin(r)
	if err == nil {
		e.caller, err = k.gate.Authenticate(r.Context(), slug, bearer(r))
	}
	if err != nil {
		if fault.Is(err, fault.Unauthenticated) {
			// It names no resource metadata: a client that finds some may start OAuth and ignore its key.
			w.Header().Set("WWW-Authenticate", `Bearer realm="curfew"`)
		}
		k.site.refuse(w, r, err)
		return
	}
	k.protocol.ServeHTTP(e, r.WithContext(context.WithValue(r.Context(), exchangeKey{}, e)))
}

func (k *Knowledge) search(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	e, _ := ctx.Value(exchangeKey{}).(*exchange)
	now := k.site.Now()
	if err := e.caller.Admit(now); err != nil {
		e.throttled.Store(true)
		return k.site.toolError(ctx, err), nil
	}
	e.admitted.Store(true)
	answer, err := runSearch(ctx, k.documents, now, e.caller.TenantID, request.Params.Arguments)
	k.record(ctx, e, now, answer)
	if err != nil {
		return k.site.toolError(ctx, err), nil
	}
	return structured(answer)
}

// record counts a call even if its caller has hung up. A failure to count does not cost them the answer.
func (k *Knowledge) record(ctx context.Context, e *exchange, now time.Time, answer searchAnswer) {
	call := endpoint.Call{At: now, Latency: time.Since(e.began), CharsIn: utf8.RuneCountInString(answer.Query)}
	for _, result := range answer.Results {
		call.CharsOut += utf8.RuneCountInString(result.Text)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if err := k.endpoints.Record(ctx, e.caller, call); err != nil {
		k.site.Log.ErrorContext(ctx, "cannot count an MCP call", "endpoint", e.caller.EndpointID, "error", err)
	}
}
