package email

import (
	"net/url"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/outbox/alert"
	"github.com/curfew/curfew/locales"
	"github.com/curfew/curfew/views/news"
)

// Alerts tells an admin of the alerts of one bulletin, the latest first.
func Alerts(r Reader, told []alert.Alert) Letter {
	latest := told[0]
	args := locales.Args{Name: r.Workspace.Name, Value: news.AlertTitle(r.language(), latest), Actor: latest.Event.Actor}
	l := Letter{
		Language: r.language(), To: r.Email, Subject: r.t("alert.email.subject", args),
		Lead: news.Alert(r.language(), r.Location(), latest), Footer: r.t("alert.email.footer", args),
	}
	for _, earlier := range told[1:] {
		l.Facts = append(l.Facts, Fact{r.clock(earlier.Event.At), news.Event(r.language(), r.Location(), earlier.Event)})
	}
	button := "alert.email.open"
	if latest.Kind == audit.AlertEmergency {
		button = "emergency.review"
	}
	l.Links = []Link{r.link(button, news.AlertPath(latest), url.Values{})}
	return l
}
