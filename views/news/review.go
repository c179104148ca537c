package news

import (
	"github.com/curfew/curfew/internal/workflow/review"
	"github.com/curfew/curfew/locales"
)

// Proposal says what a review's proposal leaves.
func Proposal(l locales.Language, p *review.Proposal) string {
	text := l.T("reviews.proposal", locales.Args{Role: p.Role, Scope: l.Scope(p.Scope())})
	if p.OnDemand != nil {
		text += " " + l.T("reviews.on_demand", locales.Args{Role: p.OnDemand.Role, Count: p.OnDemand.WouldHaveAsked})
	}
	return text
}
