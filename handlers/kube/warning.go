package kube

import (
	"net/http"
	"strconv"
	"time"

	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/platform/metrics"
)

// stillTrue is how long notices that were worded when a request left are used for its answer.
const stillTrue = 100 * time.Millisecond

// warn adds the notices after the cluster's own warnings. early are those for an ordinary answer that comes soon.
func (h *Handler) warn(exchange *gateway.Exchange, early []string) {
	lines := early
	if exchange.Response.StatusCode == http.StatusForbidden {
		lines = h.Voice.ForbiddenWarnings(exchange.Grants, exchange.Request.Namespace, h.home(), h.Now())
	} else if exchange.Waited > stillTrue {
		lines = h.Voice.Warnings(exchange.Grants, h.Now())
	}
	h.addNotices(exchange.Response.Header, lines, exchange)
}

func (h *Handler) addNotices(header http.Header, lines []string, exchange *gateway.Exchange) {
	for _, line := range h.Voice.WithCredential(lines, exchange.Credential, h.home(), h.Now()) {
		metrics.HeaderNotices.Inc()
		// 299 is the only code that client-go shows.
		header.Add("Warning", "299 - "+strconv.Quote(line))
		// kubectl keeps schemas on disk with their headers, and would print this notice days later.
		header.Set("Cache-Control", "no-store")
	}
}
