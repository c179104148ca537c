package email

import (
	"net/url"

	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/locales"
	"github.com/curfew/curfew/views/news"
)

// RetentionLowered tells an admin or an auditor that evidence is going to be deleted sooner.
func RetentionLowered(r Reader, lowerings []tenant.Lowering) Letter {
	l := r.letter("retention.email.subject", "retention.email.lead", "retention.email.footer", locales.Args{})
	for _, lowering := range lowerings {
		l.Lead = news.Lowering(r.language(), r.Location(), lowering) + " " + l.Lead
	}
	l.Links = []Link{r.link("nav.settings", "/admin/settings", url.Values{})}
	return l
}
