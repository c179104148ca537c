package tunnel

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"maps"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/platform/install"
)

// peerName is what replicas call each other in TLS. Each proves itself to the other with a certificate for this name
// from the install's authority, whose key is sealed under the secret key.
const peerName = "peer.curfew.invalid"

type peers struct {
	tls *tls.Config // for both ends
	// transports has an *http.Transport for each cluster's id, so that no two clusters share a connection's window.
	transports sync.Map

	relaying context.Context
	cut      context.CancelFunc
}

func newPeers(authority *install.Authority) *peers {
	roots, own := x509.NewCertPool(), authority.Serving(peerName)
	roots.AppendCertsFromPEM(authority.PEM())
	p := &peers{tls: &tls.Config{
		MinVersion: tls.VersionTLS13, ServerName: peerName, RootCAs: roots, NextProtos: []string{"h2"},
		GetCertificate:       own,
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return own(nil) },
		// The authority issues server certificates only, so the caller's is verified as one.
		ClientAuth: tls.RequireAnyClientCert, SessionTicketsDisabled: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			_, err := state.PeerCertificates[0].Verify(x509.VerifyOptions{Roots: roots, DNSName: peerName})
			return err
		},
	}}
	p.relaying, p.cut = context.WithCancel(context.Background())
	return p
}

func (p *peers) transport(clusterID uuid.UUID) *http.Transport {
	if known, found := p.transports.Load(clusterID); found {
		return known.(*http.Transport)
	}
	transport := &http.Transport{
		DialContext: (&net.Dialer{Timeout: time.Second}).DialContext, TLSHandshakeTimeout: 2 * time.Second,
		TLSClientConfig: p.tls.Clone(), Protocols: new(http.Protocols), HTTP2: multiplexing(peerWindow),
		ExpectContinueTimeout: time.Minute, IdleConnTimeout: time.Minute, DisableCompression: true,
	}
	transport.Protocols.SetHTTP2(true)
	known, _ := p.transports.LoadOrStore(clusterID, transport)
	return known.(*http.Transport)
}

func (p *peers) closeIdle() {
	for _, transport := range p.transports.Range {
		transport.(*http.Transport).CloseIdleConnections()
	}
}

func (p *peers) send(address string, clusterID uuid.UUID, out *http.Request) (*http.Response, error) {
	target := *out.URL
	target.Scheme, target.Host = "https", address
	out.URL, out.Header = &target, maps.Clone(out.Header)
	out.Header.Set(clusterHeader, clusterID.String())
	if out.Body != nil && out.Body != http.NoBody {
		out.Header.Set("Expect", "100-continue") // so that the body is still whole if the peer declines
	}
	response, err := p.transport(clusterID).RoundTrip(out)
	if err == nil && response.Header[declinedHeader] != nil {
		return nil, errors.Join(errDeclined, response.Body.Close())
	}
	return response, err
}

// Peers carries a request to the Replicas of another replica.
func (h *Hub) Peers() http.RoundTripper { return h.peers.transport(uuid.Nil) }

// ServePeers has the gateway's server take other replicas' requests too. They alone are offered HTTP/2.
func (h *Hub) ServePeers(server *http.Server) {
	public, gateway := server.TLSConfig.Clone(), server.Handler
	public.NextProtos = []string{"http/1.1"}
	server.TLSConfig = &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		if hello.ServerName == peerName {
			return h.peers.tls, nil
		}
		return public, nil
	}}
	server.Protocols.SetHTTP2(true)
	server.HTTP2 = multiplexing(peerWindow)
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.TLS.ServerName != peerName || len(r.TLS.PeerCertificates) == 0:
			gateway.ServeHTTP(w, r)
		case r.Header[clusterHeader] == nil:
			h.Replicas.ServeHTTP(w, r)
		default:
			h.relay(w, r)
		}
	})
	// Or the watches that other replicas have sent this way would hold the shutdown up.
	server.RegisterOnShutdown(func() { time.AfterFunc(2*time.Second, h.peers.cut) })
}

// relay uses this replica's own links only, so a request never goes round in a circle.
func (h *Hub) relay(w http.ResponseWriter, r *http.Request) {
	h.relaying.Add(1)
	defer h.relaying.Add(-1)
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(h.peers.relaying, cancel)()
	clusterID, err := uuid.Parse(r.Header.Get(clusterHeader))
	link := h.pick(clusterID, nil)
	if err != nil || link == nil {
		w.Header().Set(declinedHeader, "1")
		w.WriteHeader(http.StatusMisdirectedRequest)
		return
	}
	out, target := r.WithContext(ctx), *r.URL
	target.Scheme, target.Host = "http", "connector"
	out.URL, out.RequestURI, out.Header = &target, "", maps.Clone(r.Header)
	out.Header.Del("Expect")
	if r.ContentLength == 0 {
		out.Body = http.NoBody
	} else {
		w.WriteHeader(http.StatusContinue)
	}
	response, err := link.roundTrip(out)
	if err != nil {
		panic(http.ErrAbortHandler) // the other replica knows whether it may try again
	}
	defer response.Body.Close()
	Answer(w, r, response)
}
