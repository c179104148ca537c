package kube

import (
	"net/http"

	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/platform/metrics"
)

// warn adds the notices after the cluster's own warnings.
func (h *Handler) warn(exchange *gateway.Exchange) {
	var lines []string
	if exchange.Response.StatusCode == http.StatusForbidden {
		lines = h.Voice.ForbiddenWarnings(exchange.Grants, exchange.Request.Namespace, h.home(), h.Now())
	} else {
		lines = h.Voice.Warnings(exchange.Grants, h.Now())
	}
	h.addNotices(exchange.Response.Header, lines, exchange)
}

func (h *Handler) addNotices(header http.Header, lines []string, exchange *gateway.Exchange) {
	for _, line := range h.Voice.WithCredential(lines, exchange.Credential, h.home(), h.Now()) {
		metrics.HeaderNotices.Inc()
		// 299 is the only code that client-go shows.
		gateway.Warn(header, line)
		// kubectl keeps schemas on disk with their headers, and would print this notice days later.
		header.Set("Cache-Control", "no-store")
	}
}
