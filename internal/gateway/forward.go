package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/curfew/curfew/internal/kube/tunnel"
	"github.com/curfew/curfew/internal/kube/upstream"
)

// forward sends the request, and keeps back an answer that is about Curfew or would mislead the caller.
func forward(conn *upstream.Conn, out *http.Request, q Request) (*http.Response, *Refusal) {
	response, err := conn.For(q.Request).RoundTrip(out)
	if away, ok := errors.AsType[*tunnel.NoConnectorError](err); ok {
		return nil, &Refusal{Reason: ConnectorAway, At: away.Since}
	}
	if errors.Is(err, upstream.ErrUnaskedUpgrade) {
		return nil, &Refusal{Reason: StrayAnswer}
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, &Refusal{Reason: UntrustedCluster, Cause: err}
	} else if err != nil {
		return nil, &Refusal{Reason: Unreachable, Cause: err}
	}
	if reason := vet(conn, response, q); reason != "" {
		_ = response.Body.Close()
		return nil, &Refusal{Reason: reason}
	}
	upstream.DropHopByHop(response.Header)
	delete(response.Header, "Set-Cookie")
	return response, nil
}

func vet(conn *upstream.Conn, response *http.Response, q Request) Reason {
	switch status := response.StatusCode; {
	case status == http.StatusSwitchingProtocols:
		if _, duplex := response.Body.(io.ReadWriteCloser); !duplex || q.Upgrade == "" ||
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
		if q.Upgrade != "" || !conn.RewriteLocation(response) {
			return StrayAnswer
		}
	}
	return ""
}

// outbound builds the request to the cluster, and tells the cluster's own audit where it came from.
func outbound(
	ctx context.Context, conn *upstream.Conn, r *http.Request, q Request, state callerState, address, auditID string,
) *http.Request {
	out := conn.Outbound(ctx, r, q.Request, upstream.Identity{User: state.User, Groups: state.groups})
	if address != "" {
		out.Header.Set("X-Forwarded-For", address)
	}
	out.Header.Set("Audit-Id", auditID)
	return out
}
