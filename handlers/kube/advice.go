package kube

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/gateway/join"
	"github.com/curfew/curfew/internal/kube/codec"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/workflow/request"
)

// Adviser says what would allow a refused call, or "".
type Adviser func(context.Context, actor.Actor, time.Time, request.Refused) (string, error)

// advise adds to the message of the cluster's refusal, and leaves the rest of its Status alone.
func (h *Handler) advise(caller gateway.Caller, cluster string, x *gateway.Exchange) {
	if x.Response.StatusCode != http.StatusForbidden || x.Request.Subresource == "proxy" && x.Response.ContentLength < 0 {
		return
	}
	var status metav1.Status
	codec.Amend(x.Response, &status, func() bool {
		if !join.DeniedByRBAC.MatchString(status.Message) {
			return false
		}
		advice := h.advice(x.Context(), caller, cluster, x.Request.Request)
		status.Message += "\n" + h.Voice.Prefix + ": " + advice
		return advice != ""
	})
}

// noteRefusal lets `curfew request --last` also follow Curfew's own refusal of someone with no live grant.
func (h *Handler) noteRefusal(caller gateway.Caller, cluster string, r *http.Request, err error) {
	if refusal, ok := errors.AsType[*gateway.Refusal](err); ok &&
		slices.Contains([]gateway.Reason{gateway.NoGrant, gateway.GrantEnded, gateway.GrantRevoked}, refusal.Reason) {
		h.advice(r.Context(), caller, cluster, upstream.ReadRequest(r))
	}
}

// advice is "" after any failure, since the refusal stands without it.
func (h *Handler) advice(ctx context.Context, caller gateway.Caller, cluster string, call upstream.Request) string {
	reach, err := h.Gateway.Reach(ctx, caller)
	if err != nil {
		return ""
	}
	advice, err := h.Advise(ctx, reach.Actor, h.Now(), request.Refused{
		ClusterID: caller.ClusterID, Cluster: cluster, Call: call,
	})
	if err != nil {
		return ""
	}
	return advice
}
