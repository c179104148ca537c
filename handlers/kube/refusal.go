package kube

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/platform/metrics"
)

var statusReasons = map[int]metav1.StatusReason{
	http.StatusBadRequest:         metav1.StatusReasonBadRequest,
	http.StatusUnauthorized:       metav1.StatusReasonUnauthorized,
	http.StatusForbidden:          metav1.StatusReasonForbidden,
	http.StatusTooManyRequests:    metav1.StatusReasonTooManyRequests,
	http.StatusBadGateway:         "BadGateway",
	http.StatusServiceUnavailable: metav1.StatusReasonServiceUnavailable,
}

func (h *Handler) refuse(w http.ResponseWriter, r *http.Request, err error) {
	refusal, ok := errors.AsType[*gateway.Refusal](err)
	if !ok {
		panic(http.ErrAbortHandler) // the caller has left
	}
	status := refusal.Status()
	metrics.GatewayRequests.WithLabelValues(strconv.Itoa(status), string(refusal.Reason)).Inc()
	if refusal.RequestID != "" {
		w.Header().Set("Audit-Id", refusal.RequestID)
	}
	if status == http.StatusTooManyRequests || refusal.Reason == gateway.ShuttingDown { // client-go then tries again
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	// kubectl's discovery starts at these two paths. It drops the message of a Status, but keeps text.
	if r.URL.Path == "/api" || r.URL.Path == "/apis" {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, h.refusalMessage(refusal)+"\n")
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(h.status(refusal))
}

// explainCut ends a JSON watch that the gateway cut with an ERROR event, as the API server would.
// It reports false for any other answer, whose bytes are not Curfew's to add to.
func (h *Handler) explainCut(w io.Writer, exchange *gateway.Exchange, betweenEvents bool) bool {
	refusal, header := exchange.CutReason(), exchange.Response.Header
	if refusal != nil && refusal.Reason == gateway.ShuttingDown && exchange.Request.Resumable() {
		return true // it ends as one that has timed out, and the client resumes it
	}
	if refusal == nil || !betweenEvents || exchange.Request.Verb != "watch" ||
		exchange.Response.StatusCode != http.StatusOK ||
		!strings.HasPrefix(header.Get("Content-Type"), "application/json") || header.Get("Content-Encoding") != "" {
		return false
	}
	return json.NewEncoder(w).Encode(struct {
		Type   string        `json:"type"`
		Object metav1.Status `json:"object"`
	}{"ERROR", h.status(refusal)}) == nil
}

func (h *Handler) status(r *gateway.Refusal) metav1.Status {
	return metav1.Status{
		TypeMeta: metav1.TypeMeta{Kind: "Status", APIVersion: "v1"},
		Status:   metav1.StatusFailure, Message: h.refusalMessage(r), Reason: statusReasons[r.Status()],
		Code: int32(r.Status()),
	}
}
