package news

import (
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/outbox/alert"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/locales"
)

// AlertTitle names an alert's kind.
func AlertTitle(l locales.Language, a alert.Alert) string { return l.T("alert.kind." + string(a.Kind)) }

// Alert says what was done, and how many more alerts this one stands for. What people typed comes last.
func Alert(l locales.Language, zone *time.Location, a alert.Alert) string {
	text := Event(l, zone, a.Event)
	if a.Count > 1 {
		text += " " + l.T("alert.more", locales.Args{Count: a.Count - 1})
	} else if a.Event.Reason != "" {
		text += " " + l.T("request.quoted_reason", locales.Args{Value: input.Clip(a.Event.Reason, 200)})
	}
	return text
}

// AlertPath is the page on which an admin deals with an alert.
func AlertPath(a alert.Alert) string {
	if a.Kind == audit.AlertEmergency {
		return "/admin/grants/" + a.Event.TargetID.String()
	}
	return "/admin/alerts"
}
