// Package apiclient is the command line's side of the API: a server's address, calls to it, and the
// sign-ins that are kept on this machine. Its errors are one line that says what to do.
package apiclient

import (
	"errors"
	"net/url"
	"regexp"
	"strings"

	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/netguard"
)

// Address is a server, and the workspace that its URL named, if any.
type Address struct{ URL, Tenant string }

// No Unicode class here: compiling one would slow every kubectl down.
var hostShape = regexp.MustCompile(`^([a-z0-9_.\x{a1}-\x{d7ff}-]+|\[[0-9a-f:.]+\])(:[0-9]+)?$`)

// ParseAddress reads a server's URL as people type or paste it, the address of any of its pages included.
// Without a scheme it is https, but for this machine, where a server speaks plain HTTP by default.
func ParseAddress(typed string) (Address, error) {
	text := strings.TrimSpace(typed)
	bare := !strings.Contains(text, "://")
	if bare {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.User != nil ||
		!hostShape.MatchString(strings.ToLower(u.Host)) {
		// What was typed is not repeated: it may hold a password.
		return Address{}, errors.New("that is not a server's address; give one like https://curfew.example.com")
	}
	if bare && netguard.IsLoopback(u.Hostname()) {
		u.Scheme = "http"
	}
	host := strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return Address{URL: u.Scheme + "://" + host, Tenant: input.Fold(u.Query().Get("tenant"))}, nil
}

// Exposed reports whether calls cross a network unencrypted.
func (a Address) Exposed() bool {
	u, err := url.Parse(a.URL)
	return err != nil || u.Scheme == "http" && !netguard.IsLoopback(u.Hostname())
}
