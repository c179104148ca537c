package netguard

import (
	"errors"
	"net/netip"
	"net/url"
	"strings"

	"github.com/curfew/curfew/internal/platform/fault"
)

const maxURL = 2000

// ReadURL reads an address that Curfew is to post to. It takes plain HTTP only where the operator has opened a private
// network, as for a server next door.
func (p Policy) ReadURL(field, typed string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(typed))
	switch {
	case err != nil || len(typed) > maxURL || address.Hostname() == "",
		address.Scheme != "https" && (address.Scheme != "http" || len(p.Allowed) == 0):
		return nil, fault.Field(field, "webhook.bad_url")
	case p.Refuses(address.Hostname()):
		return nil, fault.Field(field, "webhook.not_public")
	}
	return address, nil
}

// IsLoopback reports whether a host's name or address means this machine.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// WithoutURL keeps an address, which may be a secret, out of an HTTP client's error.
func WithoutURL(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	}
	return err
}
