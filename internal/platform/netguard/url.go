package netguard

import (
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
