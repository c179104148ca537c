package kube

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/gateway/join"
	"github.com/curfew/curfew/internal/kube/codec"
	"github.com/curfew/curfew/internal/platform/metrics"
)

// answerAllNamespaces answers a list or a watch over all namespaces from the caller's own. It reports false if it has
// written nothing, and the cluster's answer stands.
func (h *Handler) answerAllNamespaces(
	w http.ResponseWriter, r *http.Request, caller gateway.Caller, whole *gateway.Exchange,
) bool {
	if whole.Response.StatusCode != http.StatusForbidden {
		return false
	}
	control, begun := http.NewResponseController(w), false
	defer unblockWhenOver(whole, control)()
	err := h.Joiner.Answer(join.Call{Caller: caller, Request: r, Whole: whole, Begin: func(contentType string) io.Writer {
		begun = true
		h.beginJoined(w, whole, contentType)
		return flushing{w, control}
	}})
	failed, hasStatus := errors.AsType[*apierrors.StatusError](err)
	switch {
	case err == nil:
	case errors.Is(err, join.ErrNotJoined) && !begun:
		return false
	case begun:
		panic(http.ErrAbortHandler) // returning would pass a part off as the whole
	case hasStatus:
		status := failed.ErrStatus
		if status.Code != http.StatusForbidden {
			whole.AnsweredFromParts(int(status.Code))
		}
		w.Header().Set("Content-Type", codec.JSON)
		w.WriteHeader(int(status.Code))
		_ = json.NewEncoder(w).Encode(status) // the client has gone
	case whole.CutReason() != nil:
		h.refuse(w, r, whole.CutReason())
	default:
		h.refuse(w, r, err)
	}
	return true
}

func (h *Handler) beginJoined(w http.ResponseWriter, whole *gateway.Exchange, contentType string) {
	header := w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Cache-Control", "no-store")
	h.Gateway.WarnOfPart(header)
	h.addNotices(header, h.Voice.Warnings(whole.Grants, h.Now()), whole)
	metrics.GatewayRequests.WithLabelValues(strconv.Itoa(http.StatusOK), "").Inc()
	if whole.Request.Stream() {
		metrics.OpenStreams.Inc()
		context.AfterFunc(whole.Context(), metrics.OpenStreams.Dec)
	}
	w.WriteHeader(http.StatusOK)
}
