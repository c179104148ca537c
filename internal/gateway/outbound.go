package gateway

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/curfew/curfew/internal/kube/upstream"
)

// outbound builds the request to the cluster. The identity goes on last, so nothing can take it off.
func outbound(
	ctx context.Context, conn *upstream.Conn, r *http.Request, q Request, p callerState, address, auditID string,
) *http.Request {
	header := make(http.Header, len(r.Header)+5)
	for name, values := range r.Header {
		if name = http.CanonicalHeaderKey(name); !speaksForCaller(name) {
			header[name] = values
		}
	}
	dropHopByHop(header)
	if q.Upgrade != "" {
		header.Set("Connection", "Upgrade")
		header.Set("Upgrade", q.Upgrade)
	}
	dropTokenProtocol(header)
	if header["User-Agent"] == nil {
		header.Set("User-Agent", "curfew")
	}
	if address != "" {
		header.Set("X-Forwarded-For", address)
	}
	header.Set("Audit-Id", auditID)
	conn.Sign(header, &upstream.Identity{User: p.User, Groups: p.groups})

	out := http.Request{Method: r.Method, Header: header, URL: &url.URL{
		Scheme: conn.URL.Scheme, Host: conn.URL.Host, RawQuery: r.URL.RawQuery,
		Path: conn.URL.Path + r.URL.Path, RawPath: conn.URL.EscapedPath() + r.URL.EscapedPath(),
	}}
	if r.Body != nil && r.Body != http.NoBody && (r.ContentLength != 0 || !q.reads) {
		out.Body, out.ContentLength = r.Body, r.ContentLength
	}
	return out.WithContext(ctx)
}

// speaksForCaller holds for headers that say who calls or from where.
func speaksForCaller(name string) bool {
	switch name {
	case "Authorization", "Cookie", "Forwarded", "X-Real-Ip":
		return true
	}
	return strings.HasPrefix(name, "Impersonate-") || strings.HasPrefix(name, "X-Remote-") ||
		strings.HasPrefix(name, "X-Forwarded-")
}

func dropHopByHop(header http.Header) {
	for _, list := range header["Connection"] {
		for name := range strings.SplitSeq(list, ",") {
			header.Del(strings.TrimSpace(name))
		}
	}
	for _, name := range [...]string{
		"Connection", "Proxy-Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization",
		"Te", "Trailer", "Transfer-Encoding", "Upgrade",
	} {
		delete(header, name)
	}
}

// dropTokenProtocol removes the other place where the API server looks for a bearer token.
func dropTokenProtocol(header http.Header) {
	const name = "Sec-Websocket-Protocol"
	if header[name] == nil {
		return
	}
	offered := slices.DeleteFunc(strings.Split(strings.Join(header[name], ","), ","), func(protocol string) bool {
		return strings.HasPrefix(strings.TrimSpace(protocol), "base64url.bearer.authorization.k8s.io.")
	})
	header.Set(name, strings.TrimSpace(strings.Join(offered, ",")))
}
