package gateway

import (
	"net/http"
	"time"

	"github.com/curfew/curfew/internal/grants/notice"
)

// Reason is why Curfew refused a request or cut a stream. It is also the word in the audit.
type Reason string

// The reasons.
const (
	NoToken      Reason = "no_token"
	UnknownToken Reason = "unknown_token"
	TokenExpired Reason = "token_expired"
	TokenRevoked Reason = "token_revoked"
	SignedOut    Reason = "signed_out"

	WrongCluster    Reason = "wrong_cluster"
	AccountDisabled Reason = "account_disabled"
	Unconfirmed     Reason = "unconfirmed"
	ClusterDeleted  Reason = "cluster_deleted"
	NoGrant         Reason = "no_grant"
	NotYet          Reason = "grant_scheduled"
	GrantEnded      Reason = "grant_ended"
	GrantRevoked    Reason = "grant_revoked"
	Impersonation   Reason = "impersonation"
	MintsToken      Reason = "mints_token"
	BoundToken      Reason = "bound_token"
	BindsCurfew     Reason = "binds_curfew"
	BindingName     Reason = "binding_name"

	AmbiguousPath  Reason = "ambiguous_path"
	UnknownUpgrade Reason = "unknown_upgrade"

	Unreachable       Reason = "cluster_unreachable"
	ConnectorAway     Reason = "connector_away"
	UntrustedCluster  Reason = "cluster_untrusted"
	CredentialRefused Reason = "credential_refused"
	CannotImpersonate Reason = "cannot_impersonate"
	ClusterWithheld   Reason = "cluster_withheld"
	StrayAnswer       Reason = "stray_answer"

	TooManyCalls   Reason = "too_many_calls"
	TooManyStreams Reason = "too_many_streams"
	NotRead        Reason = "not_read"

	NotRecordable Reason = "not_recordable"
	NotRecorded   Reason = "not_recorded"
	RecordingFull Reason = "recording_full"

	NoDatabase   Reason = "no_database"
	NotAudited   Reason = "not_audited"
	ShuttingDown Reason = "shutting_down"
)

// Refusal is Curfew's own no, as opposed to an answer from the cluster. The edge words it.
type Refusal struct {
	Reason    Reason
	Cluster   string       // empty if the caller is not known
	Grant     notice.Grant // the one that ended or was revoked
	At        time.Time    // when the grant stopped, the token expired or the connector left
	RequestID string       // in the log, and of its audit event if it has one
	Cause     error        // for the log, not for the caller
}

func (r *Refusal) Error() string {
	if r.Cause != nil {
		return string(r.Reason) + ": " + r.Cause.Error()
	}
	return string(r.Reason)
}

// Status is the HTTP status. 401 makes a client get a new token, so it is kept for when that would help.
func (r *Refusal) Status() int {
	switch r.Reason {
	case NoToken, UnknownToken, TokenExpired, TokenRevoked, SignedOut:
		return http.StatusUnauthorized
	case AmbiguousPath, UnknownUpgrade:
		return http.StatusBadRequest
	case Unreachable, ConnectorAway, UntrustedCluster, CredentialRefused, CannotImpersonate, ClusterWithheld, StrayAnswer:
		return http.StatusBadGateway
	case TooManyCalls, TooManyStreams, NotRead:
		return http.StatusTooManyRequests
	case NoDatabase, NotAudited, ShuttingDown, NotRecorded:
		return http.StatusServiceUnavailable
	default:
		return http.StatusForbidden
	}
}
