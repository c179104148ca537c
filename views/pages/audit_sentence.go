package pages

import (
	"context"
	"strings"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/locales"
	"github.com/curfew/curfew/views/kit"
)

const sentencePrefix = "audit.action."

// actions are those that have a sentence, which a test holds to be all of them.
func actions() []string { return locales.Under(sentencePrefix) }

// Sentence tells an event in the viewer's words.
func Sentence(ctx context.Context, e audit.Event) string {
	args := kit.Args{
		Actor: e.Actor, Account: e.Account, Group: e.Group, Cluster: e.Cluster, Role: e.Role,
		Name: e.Name, Value: e.Value, Duration: e.Duration,
		Resource: strings.TrimSpace(e.Verb + " " + e.Target() + " " + e.Name),
	}
	if e.Namespace != "" {
		args.Scope = kit.Scope(ctx, e.Namespace)
	}
	if e.EndsAt != nil {
		args.Time = kit.DateTime(ctx, *e.EndsAt)
	}
	return kit.T(ctx, sentencePrefix+string(e.Action), args)
}
