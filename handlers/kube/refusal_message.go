package kube

import (
	"fmt"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/grants/notice"
)

// RefusalMessage words a refusal that reaches someone in a workspace by another way than this handler.
func (h *Handler) RefusalMessage(workspace string, r *gateway.Refusal) string {
	own := *h
	own.workspace = workspace
	return own.refusalMessage(r)
}

// refusalMessage is English, like all else that kubectl prints. Of the request it repeats only a valid namespace.
func (h *Handler) refusalMessage(refusal *gateway.Refusal) string {
	see, renew := "; see "+h.home(), "; get a new kubeconfig at "+h.home()
	var line string
	switch refusal.Reason {
	case gateway.NoToken:
		line = "the request has no token; get a kubeconfig at " + h.home()
	case gateway.UnknownToken:
		line = "this token is not known" + renew
	case gateway.TokenExpired:
		line = "this token expired " + h.when(refusal.At) + renew
	case gateway.TokenRevoked:
		line = "this token was revoked" + renew
	case gateway.SignedOut:
		line = "the sign-in behind this token has ended; run `curfew login`"
	case gateway.WrongCluster:
		line = "this token is for " + refusal.Cluster + ", and the URL names another cluster or workspace" + renew
	case gateway.AccountDisabled:
		line = "your account is disabled" + see
	case gateway.Unconfirmed:
		line = "your single sign-on ended " + h.when(refusal.At) + "; run `curfew login`, or sign in at " + h.home()
	case gateway.ClusterDeleted:
		line = "the cluster " + refusal.Cluster + " was removed" + see
	case gateway.NoGrant:
		line = "you have no grant on " + refusal.Cluster + h.requestHint("&cluster="+refusal.Cluster)
	case gateway.NotYet:
		line = "your " + notice.Access(refusal.Grant) + " starts " + h.when(refusal.At) + see
	case gateway.GrantEnded:
		line = "your " + notice.Access(refusal.Grant) + " ended " + h.when(refusal.At) +
			h.requestHint(notice.RequestAgainQuery(refusal.Grant))
	case gateway.GrantRevoked:
		how := " was revoked "
		if refusal.Grant.GivenBack {
			how = " was given back "
		}
		why := ""
		if refusal.Grant.Unmatched {
			how, why = " stopped ", ", because the cluster's labels no longer match your grant"
		}
		line = "your " + notice.Access(refusal.Grant) + how + h.when(refusal.At) + why +
			h.requestHint(notice.RequestAgainQuery(refusal.Grant))
	case gateway.Impersonation:
		line = "acting as someone else (--as, --as-group) is not allowed through this gateway" + see
	case gateway.MintsToken:
		line = "a ServiceAccount token would outlive your grant, so making one needs admin or cluster-admin on " +
			"that namespace" + h.requestHint("")
	case gateway.BoundToken:
		line = "a token that is bound to an object of yours would outlive your grant; leave out the bound object, and " +
			"the token ends with the grant"
	case gateway.BindsCurfew:
		line = "only Curfew writes bindings for its users and groups, and a patch may not copy into a binding's " +
			"subjects; ask for a grant instead" + see
	case gateway.BindingName:
		line = "a binding's name must be text of at most 512 bytes, so that it can be found when your access ends"
	case gateway.AmbiguousPath:
		line = "the path is incomplete, or has an empty or dot segment or an escaped slash"
	case gateway.UnknownUpgrade:
		line = "a connection can be upgraded to WebSocket or SPDY/3.1 only"
	case gateway.Unreachable:
		line = "the cluster " + refusal.Cluster + " cannot be reached from the gateway" + see
	case gateway.ConnectorAway:
		line = "the connector of " + refusal.Cluster + " is away, and has never connected" + see
		if !refusal.At.IsZero() {
			line = "the connector of " + refusal.Cluster + " has been away since " +
				strings.TrimPrefix(strings.TrimPrefix(h.when(refusal.At), "at "), "on ") + see
		}
	case gateway.UntrustedCluster:
		line = "the certificate of " + refusal.Cluster +
			" is not one that the gateway trusts; an admin must replace its kubeconfig" + see
	case gateway.CredentialRefused:
		line = refusal.Cluster + " refused the gateway's own credential, not yours; an admin must replace it" + see
	case gateway.CannotImpersonate:
		line = "the gateway's own credential may no longer impersonate on " + refusal.Cluster +
			"; an admin must restore its rights" + see
	case gateway.ClusterWithheld:
		line = "nothing is sent to " + refusal.Cluster + ", because it does not see who is calling or is no longer the " +
			"same cluster; an admin finds the cause on its page" + see
	case gateway.StrayAnswer:
		line = refusal.Cluster + " answered with a redirect or an upgrade that is not safe to pass on"
	case gateway.TooManyCalls:
		line = fmt.Sprintf("your account has its limit of %d calls in flight; try again shortly", h.Gateway.Limits.Calls)
	case gateway.TooManyStreams:
		line = fmt.Sprintf("your account has its limit of %d watches, logs and shells open; close some",
			h.Gateway.Limits.Streams)
	case gateway.NotRead:
		line = "this stream was closed because nothing was reading it"
	case gateway.NotRecordable:
		line = "shells are recorded in this workspace, and one that is opened this way cannot be; use kubectl exec"
	case gateway.NotRecorded:
		line = "shells are recorded in this workspace, and the recording cannot be stored; try again shortly"
	case gateway.RecordingFull:
		line = fmt.Sprintf("this shell's recording has reached its limit of %d MiB; open a new shell",
			recording.MaxTerminal>>20)
	case gateway.NoDatabase:
		line = "the gateway cannot reach its database, so it cannot check or record access; try again shortly"
	case gateway.NotAudited:
		line = "the gateway cannot reach its database, and writes, Secret reads and new shells must be audited first; " +
			"nothing was sent, and other reads still work"
	case gateway.ShuttingDown:
		line = "the gateway is shutting down; try again"
	}
	return h.Voice.Prefix + ": " + line
}

func (h *Handler) when(t time.Time) string { return notice.When(t, h.Now()) }
