package gateway

import (
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/curfew/curfew/internal/kube/upstream"
)

// forward sends the request, and keeps back an answer that is about Curfew or would mislead the caller.
func forward(conn *upstream.Conn, out *http.Request, q Request) (*http.Response, *Refusal) {
	transport := conn.Transport
	if q.feed() && q.reads {
		transport = conn.Feeds
	}
	response, err := transport.RoundTrip(out)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, &Refusal{Reason: UntrustedCluster, Cause: err}
	} else if err != nil {
		return nil, &Refusal{Reason: Unreachable, Cause: err}
	}
	if reason := vet(conn, response, q); reason != "" {
		_ = response.Body.Close()
		return nil, &Refusal{Reason: reason}
	}
	dropHopByHop(response.Header)
	delete(response.Header, "Set-Cookie")
	return response, nil
}

func vet(conn *upstream.Conn, response *http.Response, q Request) Reason {
	switch status := response.StatusCode; {
	case status == http.StatusSwitchingProtocols:
		if _, tunnel := response.Body.(io.ReadWriteCloser); !tunnel || q.Upgrade == "" ||
			!strings.EqualFold(response.Header.Get("Upgrade"), q.Upgrade) {
			return StrayAnswer
		}
	case status == http.StatusUnauthorized:
		// Behind /proxy it may be the pod that wants a password.
		if q.Subresource != "proxy" {
			return CredentialRefused
		} else if _, err := upstream.Get[struct{}](response.Request.Context(), conn, "/api"); err != nil {
			return CredentialRefused
		}
	case status == http.StatusForbidden:
		if conn.RefusesIdentity(response.Request) {
			return CannotImpersonate
		}
	case status/100 == 3 && response.Header["Location"] != nil:
		// client-go sends its token wherever a redirect points, and repeats an exec there.
		if q.Upgrade != "" || !localise(conn, response) {
			return StrayAnswer
		}
	}
	return ""
}

// localise turns Location into a path on the cluster, unless it points elsewhere.
func localise(conn *upstream.Conn, response *http.Response) bool {
	target, err := response.Location()
	if err != nil || target.Host != conn.URL.Host {
		return false
	}
	// Behind a proxy with a path prefix, the API server's own redirects lack that prefix.
	path := target.RequestURI()
	if rest, prefixed := strings.CutPrefix(path, conn.URL.EscapedPath()+"/"); prefixed {
		path = "/" + rest
	}
	response.Header.Set("Location", path)
	return true
}
