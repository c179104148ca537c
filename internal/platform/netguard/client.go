package netguard

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"time"
)

// The client's own refusals. Test for them with errors.Is.
var (
	ErrNotPublic = errors.New("the address is not public")
	ErrRedirect  = errors.New("too many redirects, or one that leaves HTTPS")
)

const (
	connectTimeout = 10 * time.Second
	answerTimeout  = 60 * time.Second
	maxRedirects   = 5
)

// Client checks each address as it is dialled, after the name is resolved, so neither a redirect nor a DNS answer
// that changes gets past it. Nil roots are the system's. Give each request a deadline and a limit on its answer.
func (p Policy) Client(roots *x509.CertPool) *http.Client {
	routes := &router{
		policy:  p,
		resolve: net.DefaultResolver.LookupNetIP,
		direct:  transport(&net.Dialer{Timeout: connectTimeout, Control: p.control}, roots),
		proxied: transport(&net.Dialer{Timeout: connectTimeout}, roots), // it dials only the operator's proxy
	}
	routes.proxied.Proxy = p.Proxy
	return &http.Client{
		Transport: routes,
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if len(via) > maxRedirects || via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https" {
				return ErrRedirect
			}
			return nil
		},
	}
}

func transport(dialer *net.Dialer, roots *x509.CertPool) *http.Transport {
	return &http.Transport{
		DialContext:           dialer.DialContext,
		TLSClientConfig:       &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		ForceAttemptHTTP2:     true,
		TLSHandshakeTimeout:   connectTimeout,
		ResponseHeaderTimeout: answerTimeout,
		IdleConnTimeout:       30 * time.Second,
		MaxIdleConns:          16,
	}
}

func (p Policy) control(_, target string, _ syscall.RawConn) error {
	if parsed, err := netip.ParseAddrPort(target); err != nil || !p.Permits(parsed.Addr()) {
		return ErrNotPublic
	}
	return nil
}

// Refuses reports whether a URL's host is an address that will be refused, so that a form can say so at once.
// A name is judged only when it is dialled.
func (p Policy) Refuses(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && !p.Permits(address)
}
