// Package metrics holds what a replica counts. No label names a workspace, a cluster or a person.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// The process's counts, in Prometheus's default registry.
var (
	GatewayRequests = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "curfew_gateway_requests_total",
		Help: "Answers on the Kubernetes listener. refusal is empty when the cluster answered.",
	}, []string{"code", "refusal"})
	AddedLatency = promauto.NewHistogram(prometheus.HistogramOpts{
		Name:    "curfew_gateway_added_seconds",
		Help:    "Time until an answer's headers that was not spent waiting for the cluster.",
		Buckets: prometheus.ExponentialBuckets(25e-6, 3, 12),
	})
	OpenStreams = promauto.NewGauge(prometheus.GaugeOpts{
		Name: "curfew_gateway_open_streams", Help: "Watches, followed logs, shells and port-forwards.",
	})
	Connectors = promauto.NewGauge(prometheus.GaugeOpts{
		Name: "curfew_connectors", Help: "Connectors whose link this replica holds.",
	})
	AuditBacklog = promauto.NewGauge(prometheus.GaugeOpts{
		Name: "curfew_audit_waiting_events", Help: "Events of cluster reads that were still unstored after the last batch.",
	})
	RecordingBacklog = promauto.NewGauge(prometheus.GaugeOpts{
		Name: "curfew_recording_waiting_bytes", Help: "Recorded output, compressed, that is not stored yet.",
	})
	SealFailures = promauto.NewCounter(prometheus.CounterOpts{
		Name: "curfew_seal_failures_total", Help: "Rounds of sealing that failed although the database was there.",
	})
	HTTPRequests = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "curfew_http_requests_total", Help: "Answers of pages, the API and MCP.",
	}, []string{"code"})

	notices = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "curfew_notices_total", Help: "Notices given. A header, a result or a bell counts each time that it is shown.",
	}, []string{"channel"})
	HeaderNotices = notices.WithLabelValues("kubectl")
	ShellNotices  = notices.WithLabelValues("shell")
	AgentNotices  = notices.WithLabelValues("agent")
	BellNotices   = notices.WithLabelValues("bell")
	EmailNotices  = notices.WithLabelValues("email")

	emailFailures = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "curfew_email_failures_total", Help: "Attempts at an e-mail that failed, by what followed.",
	}, []string{"outcome"})
	EmailsDelayed = emailFailures.WithLabelValues("retry")
	EmailsLost    = emailFailures.WithLabelValues("gave_up")
)
