// Package netguard is for requests to addresses that users supply. It keeps them from reaching what only the
// server can: its own ports, its private network and its cloud's metadata service.
package netguard

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
)

// Policy says where requests may go. The zero value allows public addresses alone.
type Policy struct {
	Allowed []netip.Prefix // networks that the operator has opened as well
	// Proxy, if set, names the proxy for a request, as http.ProxyFromEnvironment does.
	Proxy func(*http.Request) (*url.URL, error)
}

// Permits reports whether a connection to the address may be made.
func (p Policy) Permits(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	return within(p.Allowed, address) || isPublic(address)
}

func isPublic(address netip.Addr) bool {
	ranges := special()
	if ranges.nat64.Contains(address) {
		bytes := address.As16()
		address = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	return (address.Is4() || ranges.global.Contains(address)) && !within(ranges.reserved, address)
}

func within(networks []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(networks, func(network netip.Prefix) bool { return network.Contains(address) })
}

type ranges struct {
	nat64    netip.Prefix // stands for the IPv4 address in its last four bytes
	global   netip.Prefix // all of public IPv6
	reserved []netip.Prefix
}

// From IANA's special-purpose registries, with multicast and Azure's host address, which looks public and is not.
var special = sync.OnceValue(func() ranges {
	r := ranges{nat64: netip.MustParsePrefix("64:ff9b::/96"), global: netip.MustParsePrefix("2000::/3")}
	for _, network := range []string{
		"0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "168.63.129.16/32", "169.254.0.0/16",
		"172.16.0.0/12", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "192.168.0.0/16", "198.18.0.0/15",
		"198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3",
		"2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20",
	} {
		r.reserved = append(r.reserved, netip.MustParsePrefix(network))
	}
	return r
})
