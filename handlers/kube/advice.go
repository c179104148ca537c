package kube

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/gateway/join"
	"github.com/curfew/curfew/internal/kube/codec"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/workflow/request"
)

// Adviser says what would allow a refused call, or gives nil.
type Adviser func(context.Context, actor.Actor, time.Time, request.Refused) (*request.Advice, error)

// advise adds to the message of the cluster's refusal, and leaves the rest of its Status alone.
func (h *Handler) advise(caller gateway.Caller, cluster string, r *http.Request, x *gateway.Exchange) {
	if x.Response.StatusCode != http.StatusForbidden || x.Request.Subresource == "proxy" && x.Response.ContentLength < 0 {
		return
	}
	var status metav1.Status
	codec.Amend(x.Response, &status, func() bool {
		if !join.DeniedByRBAC.MatchString(status.Message) {
			return false
		}
		advice := h.findAdvice(caller, r, request.Refused{Cluster: cluster})
		if advice != nil {
			status.Message += "\n" + h.Voice.Prefix + ": " + advice.Line()
		}
		return advice != nil
	})
}

// adviseOnRefusal gives advice on those of Curfew's own refusals that a request can cure.
func (h *Handler) adviseOnRefusal(caller gateway.Caller, cluster string, r *http.Request, err error) *request.Advice {
	curable := []gateway.Reason{gateway.NoGrant, gateway.GrantEnded, gateway.GrantRevoked, gateway.MintsToken}
	refusal, ok := errors.AsType[*gateway.Refusal](err)
	if !ok || !slices.Contains(curable, refusal.Reason) {
		return nil
	}
	return h.findAdvice(caller, r, request.Refused{Cluster: cluster, Lost: refusal.Grant})
}

// findAdvice gives nil after any failure, since the refusal stands without it.
func (h *Handler) findAdvice(caller gateway.Caller, r *http.Request, refused request.Refused) *request.Advice {
	if h.Gateway.DatabaseAway() {
		return nil
	}
	ctx, cancel := context.WithTimeout(r.Context(), 5*time.Second)
	defer cancel()
	reach, err := h.Gateway.Reach(ctx, caller)
	if err != nil {
		return nil
	}
	refused.ClusterID, refused.Call = caller.ClusterID, upstream.ReadRequest(r)
	refused.Command = r.Header.Get("Kubectl-Command")
	advice, err := h.Advise(ctx, reach.Actor, h.Now(), refused)
	if err != nil {
		return nil
	}
	return advice
}

// requestHint ends a refusal with a link to request the access, and says if approval is instant. Without advice the
// link has the fallback's query.
func (h *Handler) requestHint(fallback string) string {
	link := "; see " + h.home() + fallback
	if h.advice == nil {
		return link
	}
	if !h.advice.Renews && h.advice.Form != "" {
		link = "; see " + h.home() + "&" + h.advice.Query()
	}
	if h.advice.Waits() {
		return link
	}
	return link + " (" + h.advice.Sentence() + ")"
}
