package netguard

import (
	"context"
	"net/http"
	"net/netip"
	"slices"
	"time"
)

// resolveTimeout is short because a network that lets traffic out only by proxy often drops questions about outside
// names.
const resolveTimeout = 2 * time.Second

// router sends a request through the operator's proxy, if there is one and the request is for the internet.
type router struct {
	policy          Policy
	resolve         func(ctx context.Context, network, host string) ([]netip.Addr, error)
	direct, proxied *http.Transport
}

func (r *router) RoundTrip(request *http.Request) (*http.Response, error) {
	if r.goesByProxy(request) {
		return r.proxied.RoundTrip(request)
	}
	return r.direct.RoundTrip(request)
}

// goesByProxy is false for a host with any address that is not public, which is then judged as it is dialled. The
// proxy resolves the name again, and may get another answer. So it is given only HTTPS, where nothing is sent until
// the server has shown a certificate for that name.
func (r *router) goesByProxy(request *http.Request) bool {
	if r.policy.Proxy == nil || request.URL.Scheme != "https" {
		return false
	}
	if proxy, err := r.policy.Proxy(request); proxy == nil && err == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(request.Context(), resolveTimeout)
	defer cancel()
	addresses, _ := r.resolve(ctx, "ip", request.URL.Hostname()) // perhaps only the proxy can resolve it
	return !slices.ContainsFunc(addresses, func(address netip.Addr) bool { return !isPublic(address.Unmap()) })
}

func (r *router) CloseIdleConnections() {
	r.direct.CloseIdleConnections()
	r.proxied.CloseIdleConnections()
}
