package oauth

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

const (
	maxURI       = 2000
	maxRedirects = 20
)

// A browser acts on these itself, rather than hand them to an application.
var browserSchemes = []string{
	"about", "blob", "data", "file", "filesystem", "ftp", "javascript", "vbscript", "view-source", "ws", "wss",
}

func checkRedirects(uris []string) error {
	if len(uris) == 0 || len(uris) > maxRedirects {
		return fault.Field("redirect_uris", "oauth.redirect_count", fault.Args{Count: maxRedirects})
	}
	for _, uri := range uris {
		if _, ok := parseRedirect(uri); !ok {
			return fault.Field("redirect_uris", "oauth.bad_redirect", fault.Args{Link: input.Excerpt(uri)})
		}
	}
	return nil
}

// parseRedirect accepts HTTPS, HTTP on loopback, and an application's own scheme. It refuses what a browser
// or a person could read as another host than Go does: a user, a backslash, anything but printable ASCII.
func parseRedirect(uri string) (*url.URL, bool) {
	u, err := url.Parse(uri)
	odd := func(r rune) bool { return r <= ' ' || r > '~' || r == '\\' || r == '#' }
	switch {
	case err != nil || len(uri) > maxURI || strings.ContainsFunc(uri, odd) ||
		strings.ContainsFunc(u.Host, odd) || u.User != nil:
		return nil, false
	case u.Scheme == "https":
		return u, u.Hostname() != ""
	case u.Scheme == "http":
		return u, onLoopback(u)
	}
	return u, u.Scheme != "" && !slices.Contains(browserSchemes, u.Scheme)
}

func onLoopback(u *url.URL) bool {
	return u.Scheme == "http" && slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, u.Hostname())
}

// redirect matches exactly, but for the port on loopback, which a client picks when it runs.
func (c Client) redirect(uri string) (*url.URL, bool) {
	if uri == "" && len(c.RedirectURIs) == 1 {
		uri = c.RedirectURIs[0]
	}
	asked, ok := parseRedirect(uri)
	return asked, ok && slices.ContainsFunc(c.RedirectURIs, func(registered string) bool {
		known, ok := parseRedirect(registered)
		return registered == uri || ok && onLoopback(known) && onLoopback(asked) &&
			known.Hostname() == asked.Hostname() && known.RequestURI() == asked.RequestURI()
	})
}

// spelledOut escapes letters that only look like those of a well-known host.
func spelledOut(host string) string { return strings.Trim(strconv.QuoteToASCII(host), `"`) }
