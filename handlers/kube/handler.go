package kube

import (
	"context"
	"encoding/base64"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/gateway/join"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/platform/header"
	"github.com/curfew/curfew/internal/platform/metrics"
	"github.com/curfew/curfew/internal/workflow/request"
)

// Handler serves /k8s/{workspace}/{cluster}/…, and the same paths without that prefix.
type Handler struct {
	Gateway *gateway.Gateway
	Joiner  *join.Joiner
	Voice   notice.Formatter
	Home    string // the page that refusals link to
	Advise  Adviser
	Address func(*http.Request) string
	Now     func() time.Time
	// Tunnels counts the connections that were taken from net/http, whose Shutdown does not wait for them.
	Tunnels *sync.WaitGroup

	// In the copy that serves one request: the caller's workspace, and what would cure Curfew's own refusal.
	workspace string
	advice    *request.Advice
}

// home takes someone who is signed out to the sign-in of their own workspace.
func (h *Handler) home() string {
	if h.workspace == "" {
		return h.Home
	}
	return h.Home + "?tenant=" + h.workspace
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	began := time.Now()
	named, inner := splitPrefix(r)
	if h.Gateway.Draining() {
		h.refuse(w, inner, &gateway.Refusal{Reason: gateway.ShuttingDown})
		return
	}
	caller, workspace, cluster, err := h.Gateway.Identify(r.Context(), bearer(r))
	if err != nil {
		h.refuse(w, inner, err)
		return
	}
	own := *h
	own.workspace = workspace
	h = &own
	prefix := "/k8s/" + workspace + "/" + cluster
	if named != "" && named != prefix {
		h.refuse(w, inner, &gateway.Refusal{Reason: gateway.WrongCluster, Cluster: cluster})
		return
	}
	caller.Address = h.Address(r)
	exchange, err := h.Gateway.Open(caller, inner)
	if err != nil {
		h.advice = h.adviseOnRefusal(caller, cluster, inner, err)
		h.refuse(w, inner, err)
		return
	}
	handedOver := false
	defer func() {
		if !handedOver {
			_ = exchange.Close()
		}
	}()

	if h.answerAllNamespaces(w, inner, caller, exchange) {
		return
	}
	if h.Joiner.AmendReview(caller, exchange) {
		h.Gateway.WarnOfPart(exchange.Response.Header)
	}
	h.advise(caller, cluster, inner, exchange)
	response := exchange.Response
	if location := response.Header.Get("Location"); location != "" && response.StatusCode/100 == 3 {
		response.Header.Set("Location", prefix+location)
	}
	h.warn(exchange)
	metrics.GatewayRequests.WithLabelValues(strconv.Itoa(response.StatusCode), "").Inc()
	metrics.AddedLatency.Observe((time.Since(began) - exchange.Waited).Seconds())
	if exchange.Request.Stream() {
		metrics.OpenStreams.Inc()
		context.AfterFunc(exchange.Context(), metrics.OpenStreams.Dec)
	}
	switch {
	case response.StatusCode == http.StatusSwitchingProtocols:
		h.tunnel(w, r, exchange)
	case canRelayWatch(r, exchange):
		handedOver = true
		h.relayWatch(w, exchange)
	default:
		h.relay(w, exchange)
	}
}

// bearer also looks among the WebSocket subprotocols, as the API server does: a browser cannot set a header there.
func bearer(r *http.Request) string {
	if token := header.Bearer(r.Header.Get("Authorization")); token != "" {
		return token
	}
	for protocol := range strings.SplitSeq(strings.Join(r.Header["Sec-Websocket-Protocol"], ","), ",") {
		if encoded, found := strings.CutPrefix(strings.TrimSpace(protocol), "base64url.bearer.authorization.k8s.io."); found {
			token, _ := base64.RawURLEncoding.DecodeString(encoded) // a damaged one is an unknown token
			return string(token)
		}
	}
	return ""
}

// splitPrefix cuts the path as it was sent, so that what remains keeps its escapes.
func splitPrefix(r *http.Request) (prefix string, inner *http.Request) {
	sent := r.URL.EscapedPath()
	if !strings.HasPrefix(sent, "/k8s/") {
		return "", r
	}
	prefix, rest := sent, "/"
	if parts := strings.SplitN(sent, "/", 5); len(parts) == 5 {
		rest += parts[4]
		prefix = strings.TrimSuffix(sent, rest)
	}
	// A client that follows a link or a redirect may put the server's path in front of one that already has it.
	for strings.HasPrefix(rest, prefix+"/") {
		rest = rest[len(prefix):]
	}
	path, _ := url.PathUnescape(rest) // EscapedPath is always valid
	shortened := *r
	shortened.URL = &url.URL{Path: path, RawQuery: r.URL.RawQuery}
	if path != rest {
		shortened.URL.RawPath = rest
	}
	return prefix, &shortened
}
