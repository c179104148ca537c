package news

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/locales"
)

const sentencePrefix = "audit.action."

// Actions are those that have a sentence, which a test holds to be all of them.
func Actions() []string { return locales.Under(sentencePrefix) }

// Label names an action in a few words, for a list to choose from.
func Label(l locales.Language, action string) string { return word(l, "audit.label.", action) }

// word gives the message for a stored code, or the code itself if it has none.
func word(l locales.Language, prefix, code string, args ...locales.Args) string {
	if locales.Has(prefix + code) {
		return l.T(prefix+code, args...)
	}
	return code
}

// Verb words what a cluster request asked for.
func Verb(l locales.Language, operation string) string { return word(l, "audit.verb.", operation) }

// Cause words why Curfew refused a cluster request or cut a shell.
func Cause(l locales.Language, reason string) string { return word(l, "audit.cause.", reason) }

// Event tells an audit event in a sentence.
func Event(l locales.Language, zone *time.Location, e audit.Event) string {
	args := locales.Args{
		Actor: e.Actor, Account: e.Account, Group: e.Group, Cluster: e.Cluster, Role: e.Role,
		Name: e.Name, Value: e.Value, Duration: e.Duration,
	}
	if e.Namespace != "" {
		args.Scope = l.Scope(e.Namespace)
	}
	if e.EndsAt != nil {
		args.Time = l.DateTime(e.EndsAt.In(zone))
	}
	switch e.Action {
	case audit.KubeRequest:
		target := e.Target()
		if e.Operation != e.Verb {
			target = "pod"
		}
		args.Resource = strings.TrimSpace(Verb(l, cmp.Or(e.Operation, e.Verb)) + " " + target + " " + e.Name)
	case audit.GroupJoin, audit.GroupTerm:
		if e.StartsAt != nil {
			args.Value = l.DateTime(e.StartsAt.In(zone))
		}
	case audit.ShellEnd:
		if e.ExitCode != nil {
			args.Value = strconv.Itoa(*e.ExitCode)
		}
	case audit.TenantSettings:
		args.Name = word(l, "setting.", e.Name)
		if e.Name != "name" {
			args.Value = word(l, "audit.switch.", word(l, "setting."+e.Name+".", e.Value))
		}
	case audit.AccountRole, audit.InviteCreate, audit.InviteAccept:
		args.Value = strings.ToLower(word(l, "account.roles.", e.Value))
	case audit.AgentConsent:
		args.Value = word(l, "agent.modes.", e.Value)
	case audit.SSORefuse, audit.SSOUnconfirmed:
		args.Value, args.Name = strings.TrimSuffix(word(l, "sso.refused.", e.Value, locales.Args{Detail: e.Name}), "."), ""
	default:
	}
	return word(l, sentencePrefix, string(e.Action), args)
}
