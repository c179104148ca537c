// Package upstream is the one way from Curfew to a cluster: one dialer per cluster, with Curfew's own credential.
package upstream

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/curfew/curfew/internal/kube/tunnel"
)

// Credential is all that Curfew keeps of a kubeconfig. It is stored sealed, as JSON.
type Credential struct {
	Server        string `json:"server"`
	TLSServerName string `json:"tls_server_name,omitempty"`
	ProxyURL      string `json:"proxy_url,omitempty"`
	CA            []byte `json:"ca,omitempty"`
	UnverifiedTLS bool   `json:"unverified_tls,omitempty"`
	Token         string `json:"token,omitempty"`
	ClientCert    []byte `json:"client_cert,omitempty"`
	ClientKey     []byte `json:"client_key,omitempty"`
}

// Why Dial may refuse a credential. None quotes it.
var (
	ErrBadServer     = errors.New("the server is not an https URL")
	ErrBadProxy      = errors.New("the proxy is not an http, https or socks5 URL")
	ErrBadCA         = errors.New("the certificate authority is not PEM")
	ErrBadClientCert = errors.New("the client certificate and key are not a PEM pair")
)

// Conn reaches one cluster.
type Conn struct {
	// URL may carry a path prefix, as Rancher's do. It never ends in a slash.
	URL *url.URL

	// calls speaks HTTP/1.1 only: upgrades need it, it adds less latency, and no GOAWAY can fail a write.
	// watches is for watches and followed logs. It speaks HTTP/2 where the cluster does, so that they share connections
	// instead of holding one each. reads is a quicker calls, for what is safe to send twice. None follows a redirect or
	// touches compression.
	calls, reads, watches http.RoundTripper
	pools                 []idleCloser
	authorization         string
	tunnelled             bool
	impersonated          atomic.Int64 // when the cluster last confirmed that Curfew may, in Unix nanoseconds
}

// Dial prepares a Conn. It opens no connection.
func Dial(credential Credential) (*Conn, error) {
	server, err := url.Parse(strings.TrimRight(credential.Server, "/"))
	if err != nil || server.Scheme != "https" || server.Host == "" || server.User != nil || server.RawQuery != "" {
		return nil, ErrBadServer
	}
	proxy := http.ProxyFromEnvironment
	if credential.ProxyURL != "" {
		via, err := url.Parse(credential.ProxyURL)
		if err != nil || (via.Scheme != "http" && via.Scheme != "https" && via.Scheme != "socks5") {
			return nil, ErrBadProxy
		}
		proxy = http.ProxyURL(via)
	}
	config, err := credential.tls()
	if err != nil {
		return nil, err
	}
	conn := newConn(server, config, proxy)
	if credential.Token != "" {
		conn.authorization = "Bearer " + credential.Token
	}
	return conn, nil
}

const (
	maxIdle = 128
	// idleLife is under the 60 s at which common load balancers drop idle connections.
	idleLife = 50 * time.Second
)

func newConn(server *url.URL, config *tls.Config, proxy func(*http.Request) (*url.URL, error)) *Conn {
	dialer := &net.Dialer{Timeout: 10 * time.Second, KeepAlive: 15 * time.Second}
	calls := &http.Transport{
		Proxy:               proxy,
		DialContext:         dialer.DialContext,
		TLSClientConfig:     config,
		TLSHandshakeTimeout: 10 * time.Second,
		MaxIdleConnsPerHost: maxIdle,
		IdleConnTimeout:     idleLife,
		DisableCompression:  true,
		Protocols:           new(http.Protocols),
	}
	calls.Protocols.SetHTTP1(true)
	watches := calls.Clone()
	watches.Protocols.SetHTTP2(true)
	watches.HTTP2 = &http.HTTP2Config{
		MaxReceiveBufferPerStream: watchWindow,
		SendPingTimeout:           15 * time.Second,
	}
	conn := &Conn{URL: server, calls: calls, reads: calls, watches: watches, pools: []idleCloser{calls, watches}}
	if canProbe && !proxied(server, proxy) {
		reads := &inlineTransport{
			dialer:  tls.Dialer{NetDialer: dialer, Config: config},
			address: net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), "443")),
		}
		conn.reads, conn.pools = reads, append(conn.pools, reads)
	}
	return conn
}

type idleCloser interface{ CloseIdleConnections() }

func proxied(server *url.URL, proxy func(*http.Request) (*url.URL, error)) bool {
	if proxy == nil {
		return false
	}
	via, err := proxy(&http.Request{URL: server})
	return via != nil || err != nil
}

// For gives the transport that suits a request.
func (c *Conn) For(q Request) http.RoundTripper {
	switch {
	case q.Reads && q.WatchOrFollow():
		return c.watches
	case q.Reads && !q.EntersPod() && !q.hasBody:
		return c.reads
	}
	return c.calls
}

const (
	// CopyBuffer is about what any call holds while it waits for a reader. Over HTTP/1.1 the rest waits in the kernel.
	CopyBuffer  = 128 << 10
	watchWindow = 1 << 20
)

// Buffers is the most that a call makes Curfew hold when its reader stalls.
func (c *Conn) Buffers(q Request) int {
	switch {
	case c.tunnelled:
		return tunnel.Window
	case q.WatchOrFollow() && q.Reads:
		return watchWindow
	}
	return CopyBuffer
}

// CloseIdle drops the connections that are not in use.
func (c *Conn) CloseIdle() {
	for _, pool := range c.pools {
		pool.CloseIdleConnections()
	}
}

func (c Credential) tls() (*tls.Config, error) {
	config := &tls.Config{
		MinVersion: tls.VersionTLS12, ServerName: c.TLSServerName, InsecureSkipVerify: c.UnverifiedTLS,
		ClientSessionCache: tls.NewLRUClientSessionCache(4),
	}
	if len(c.CA) > 0 {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(c.CA) {
			return nil, ErrBadCA
		}
	}
	if len(c.ClientCert) > 0 || len(c.ClientKey) > 0 {
		pair, err := tls.X509KeyPair(c.ClientCert, c.ClientKey)
		if err != nil {
			return nil, ErrBadClientCert
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// Identity is whom a request impersonates.
type Identity struct {
	User   string
	Groups []string
}

// setAuthHeaders puts Curfew's credential in header and, unless as is nil, the identity to impersonate.
func (c *Conn) setAuthHeaders(header http.Header, as *Identity) {
	header.Del("Authorization")
	if c.authorization != "" {
		header.Set("Authorization", c.authorization)
	}
	if as != nil {
		header.Set("Impersonate-User", as.User)
		header["Impersonate-Group"] = as.Groups
	}
}
