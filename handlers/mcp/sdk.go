// Package mcp serves the Model Context Protocol. It keeps no session, so any replica answers any call, in the
// handshake revisions and in 2026-07-28 alike.
package mcp

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/header"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/locales"
)

const (
	maxRequestBytes = 1 << 20
	callTimeout     = 30 * time.Second
)

// Site is what every MCP URL knows of the install.
type Site struct {
	DB        *postgres.DB
	PublicURL string
	Version   string
	Log       *slog.Logger
	Now       func() time.Time
}

// mount serves an MCP URL as people paste it, with or without a last slash. GET and DELETE reach the SDK,
// which tells a client that there are no streams or sessions.
func mount(e *echo.Echo, path string, serve echo.HandlerFunc) {
	for _, path := range []string{path, path + "/"} {
		e.Match([]string{http.MethodPost, http.MethodGet, http.MethodDelete}, path, serve)
	}
}

// newServer makes a server with no tools yet. One is shared by all callers, who are known by their contexts.
func (s Site) newServer(instructions string) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "curfew", Title: "Curfew", Version: s.Version}, &sdk.ServerOptions{
		Instructions: instructions,
		// With any capability that can change, subscriptions/listen would hold a stream open.
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
		SetCacheable: func(_ context.Context, _ sdk.Request, c *sdk.Cacheable) { c.CacheScope = "private" },
	})
	server.AddReceivingMiddleware(s.recoverWithTimeout)
	return server
}

// recoverWithTimeout gives each call a deadline and catches its panic, which on the SDK's goroutine would end the
// process.
func (s Site) recoverWithTimeout(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (result sdk.Result, err error) {
		defer func() {
			if value := recover(); value != nil {
				cause := fmt.Sprintf("%T", value) // the value itself might quote a query
				if failure, ok := value.(runtime.Error); ok {
					cause = failure.Error()
				}
				s.Log.ErrorContext(ctx, "an MCP call panicked", "method", method, "cause", cause, "stack", string(debug.Stack()))
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: locales.English.T("fault.internal")}
			}
		}()
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		return next(ctx, method, request)
	}
}

// transport serves a server to callers that are already authenticated.
func transport(server *sdk.Server) http.Handler {
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxRequestBytes,
		DisableLocalhostProtection: true, // it refuses a reverse proxy on the same host; checkOrigin stands in
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The answer is always JSON, so there is no reason to refuse someone with curl for not accepting a stream.
		r.Header.Set("Accept", "application/json, text/event-stream")
		handler.ServeHTTP(w, r)
	})
}

// checkOrigin refuses a page of another site, as the specification requires against DNS rebinding.
func (s Site) checkOrigin(r *http.Request) error {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return nil
	}
	if public, err := url.Parse(s.PublicURL); err != nil || !strings.EqualFold(origin, public.Scheme+"://"+public.Host) {
		return fault.New(fault.Forbidden, "endpoint.origin")
	}
	return nil
}

func bearer(r *http.Request) string { return header.Bearer(r.Header.Get("Authorization")) }
