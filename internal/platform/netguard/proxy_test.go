package netguard

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

// The proxy refuses every tunnel, so nothing is dialled but the proxy itself.
func TestOnlyHTTPSForTheInternetGoesThroughTheProxy(t *testing.T) {
	var asked atomic.Value
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(r.Method + " " + r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	defer proxy.Close()
	client := Policy{Proxy: func(*http.Request) (*url.URL, error) { return url.Parse(proxy.URL) }}.Client(nil)
	defer client.CloseIdleConnections()
	client.Transport.(*router).resolve = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		address, err := netip.ParseAddr(host)
		if err != nil {
			return nil, err
		}
		return []netip.Addr{address}, nil
	}
	for target, want := range map[string]string{
		"https://chat.invalid": "CONNECT chat.invalid:443", proxy.URL: "", strings.Replace(proxy.URL, "http", "https", 1): "",
	} {
		asked.Store("")
		response, err := client.Get(target)
		if err == nil {
			_ = response.Body.Close()
		}
		if asked.Load() != want || errors.Is(err, ErrNotPublic) != (want == "") {
			t.Errorf("%s: the proxy was asked %q, and the error is %v", target, asked.Load(), err)
		}
	}
}
