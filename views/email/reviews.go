package email

import (
	"net/url"

	"github.com/curfew/curfew/internal/workflow/review"
	"github.com/curfew/curfew/locales"
	"github.com/curfew/curfew/views/news"
)

// ReviewWaiting asks a reviewer to decide their items.
func ReviewWaiting(r Reader, due review.Due, reminder bool) Letter {
	subject := "reviews.email.subject"
	if reminder {
		subject = "reviews.email.reminder"
	}
	l := r.letter(subject, "reviews.email.lead", "reviews.email.footer",
		locales.Args{Name: due.Name, Time: r.clock(due.DueAt)})
	l.Links = []Link{r.link("reviews.mine", "/reviews", url.Values{})}
	return l
}

// ReviewShrunk tells a holder what a review has left of a grant, and the way back.
func ReviewShrunk(r Reader, item review.Item) Letter {
	l := r.letter("reviews.shrunk.subject", "reviews.shrunk.lead", "reviews.shrunk.footer",
		locales.Args{Cluster: item.Cluster, Actor: item.DecidedBy})
	l.Facts = append(r.access(item.Cluster, item.Role, item.Namespace),
		Fact{r.t("reviews.shrunk.now"), news.Proposal(r.language(), item.Proposal)})
	l.Links = []Link{r.link("request.again", "/requests/new", url.Values{"grant": {item.GrantID.String()}})}
	return l
}
