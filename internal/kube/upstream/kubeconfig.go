package upstream

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"k8s.io/client-go/rest"
)

// DialAs prepares a Conn that signs in as a kubeconfig or a pod does, which is for the connector: it may run a
// credential plugin, and reads a token's file again as it changes. It uses no proxy but the kubeconfig's own, since
// HTTPS_PROXY is the way out of a network and the API server is inside.
func DialAs(config *rest.Config) (*Conn, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil || server.Scheme != "https" {
		return nil, ErrBadServer
	}
	server.Path = strings.TrimRight(server.Path, "/")
	secure, err := rest.TLSConfigFor(config)
	if err != nil {
		return nil, fmt.Errorf("read the cluster's certificates: %w", err)
	}
	conn := newConn(server, secure, config.Proxy)
	for _, transport := range []*http.RoundTripper{&conn.calls, &conn.reads, &conn.watches} {
		*transport, err = rest.HTTPWrappersForConfig(config, *transport)
		if err != nil {
			return nil, fmt.Errorf("prepare the cluster's credential: %w", err)
		}
	}
	return conn, nil
}

// Through prepares a Conn to a cluster whose connector holds the address and the credential.
func Through(link http.RoundTripper) *Conn {
	return &Conn{
		URL: &url.URL{Scheme: "https", Host: "cluster"}, calls: link, reads: link, watches: link, tunnelled: true,
	}
}
