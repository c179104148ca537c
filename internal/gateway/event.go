package gateway

import (
	"strings"

	"github.com/curfew/curfew/internal/audit"
)

// maxField is above the length of any name that Kubernetes accepts.
const maxField = 512

func (p callerState) event(caller Caller, q Request) audit.Event {
	details := audit.Details{
		Verb: clip(q.Verb), APIGroup: clip(q.APIGroup), Resource: clip(q.Resource), Subresource: clip(q.Subresource),
		Namespace: clip(q.Namespace), Name: clip(q.Name), Through: caller.Through,
		// Only where Curfew wrote the request: a DELETE's body can overrule what its query claims.
		DryRun: q.dryRun && caller.Through.AgentSessionID != nil,
	}
	if !q.IsResourceRequest || q.Ambiguous || q.Subresource == "proxy" {
		details.Path = clip(q.Path)
	}
	for _, argument := range q.Command {
		details.Command = append(details.Command, storable(argument))
	}
	for _, grant := range p.grants {
		if grant.Live(p.now) {
			details.Grants = append(details.Grants, grant.ID)
		}
	}
	by := p.Actor
	by.Address, by.TokenID = clip(caller.Address), p.token.ID
	return audit.Stamp(by, p.now, audit.Event{Action: audit.KubeRequest, Cluster: p.Cluster.Name, Details: details})
}

// clip copies, so that a waiting event does not keep a whole request line in memory.
func clip(text string) string { return strings.Clone(storable(text[:min(len(text), maxField)])) }

// storable replaces what PostgreSQL refuses, or one caller's odd byte would hold up everyone's batch.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
