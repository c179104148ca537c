package upstream

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Outbound builds a caller's request to the cluster. The identity goes on last, so nothing can take it off.
func (c *Conn) Outbound(ctx context.Context, r *http.Request, q Request, as Identity) *http.Request {
	header := make(http.Header, len(r.Header)+5)
	for name, values := range r.Header {
		name = http.CanonicalHeaderKey(name)
		if !isIdentityHeader(name) {
			header[name] = values
		}
	}
	DropHopByHop(header)
	if q.Upgrade != "" {
		header.Set("Connection", "Upgrade")
		header.Set("Upgrade", q.Upgrade)
	}
	dropTokenProtocol(header)
	if header["User-Agent"] == nil {
		header.Set("User-Agent", "curfew")
	}
	c.setAuthHeaders(header, &as)

	out := http.Request{Method: r.Method, Header: header, URL: &url.URL{
		Scheme: c.URL.Scheme, Host: c.URL.Host, RawQuery: r.URL.RawQuery,
		Path: c.URL.Path + r.URL.Path, RawPath: c.URL.EscapedPath() + r.URL.EscapedPath(),
	}}
	if r.Body != nil && r.Body != http.NoBody && (r.ContentLength != 0 || !q.Reads) {
		out.Body, out.ContentLength = r.Body, r.ContentLength
	}
	return out.WithContext(ctx)
}

// isIdentityHeader holds for headers that say who calls or from where.
func isIdentityHeader(name string) bool {
	switch name {
	case "Authorization", "Cookie", "Forwarded", "X-Real-Ip":
		return true
	}
	return strings.HasPrefix(name, "Impersonate-") || strings.HasPrefix(name, "X-Remote-") ||
		strings.HasPrefix(name, "X-Forwarded-")
}

// DropHopByHop removes the headers that are about one connection.
func DropHopByHop(header http.Header) {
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

// RewriteLocation turns Location into a path on the cluster, unless it points elsewhere.
func (c *Conn) RewriteLocation(response *http.Response) bool {
	target, err := response.Location()
	if err != nil || target.Host != c.URL.Host {
		return false
	}
	// Behind a proxy with a path prefix, the API server's own redirects lack that prefix.
	path := target.RequestURI()
	if rest, prefixed := strings.CutPrefix(path, c.URL.EscapedPath()+"/"); prefixed {
		path = "/" + rest
	}
	response.Header.Set("Location", path)
	return true
}
