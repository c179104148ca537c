package email

import (
	"net/url"

	"github.com/curfew/curfew/internal/workflow/request"
	"github.com/curfew/curfew/locales"
	"github.com/curfew/curfew/views/news"
)

// RequestWaiting asks an admin or an approver to decide.
func RequestWaiting(r Reader, asked request.Request, unsubscribeURL string) Letter {
	l := r.aboutRequest(asked, "email.request.waiting", "email.request.review", unsubscribeURL)
	l.Lead = news.Asked(r.language(), r.Location(), asked)
	l.Facts = append(l.Facts, Fact{r.t("request.expires"), r.clock(asked.ExpiresAt)})
	return l
}

// RequestEscalated asks an admin to decide what its approvers have not.
func RequestEscalated(r Reader, asked request.Request, unsubscribeURL string) Letter {
	l := RequestWaiting(r, asked, unsubscribeURL)
	l.Subject = r.t("email.request.escalated", locales.Args{Account: asked.Account, Cluster: asked.Cluster})
	l.Lead += " " + r.t("request.escalated")
	return l
}

// RequestOutcome tells the requester how it closed.
func RequestOutcome(r Reader, asked request.Request, unsubscribeURL string) Letter {
	l := r.aboutRequest(asked, "email.request.subject."+string(asked.Status), "email.request.open", unsubscribeURL)
	l.Lead = news.Outcome(r.language(), r.Location(), asked)
	if asked.Note != "" {
		l.Facts = append(l.Facts, Fact{r.t("request.note"), asked.Note})
	}
	return l
}

func (r Reader) aboutRequest(asked request.Request, subject, button, unsubscribeURL string) Letter {
	args := locales.Args{Name: r.Workspace.Name, Account: asked.Account, Cluster: asked.Cluster}
	return Letter{
		Language: r.language(), To: r.Email, Subject: r.t(subject, args), Footer: r.t("email.request.footer", args),
		Facts: append(r.access(asked.Cluster, asked.Role, asked.Namespace), Fact{r.t("grant.reason"), asked.Reason}),
		Links: []Link{r.link(button, "/requests/"+asked.ID.String(), url.Values{})}, UnsubscribeURL: unsubscribeURL,
	}
}
