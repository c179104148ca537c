package request

import (
	"cmp"
	"context"
	"path"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/workflow/request/requestsql"
)

// adviceLimit bounds how long a refusal waits for its advice.
const adviceLimit = time.Second

// Remedy is the least access that would have allowed a refused call.
type Remedy struct {
	Call      string `json:"call" example:"delete pods"`
	Cluster   string `json:"cluster"`
	Role      string `json:"role"`
	Namespace string `json:"namespace"`
}

// Access is what to ask for.
func (r Remedy) Access() grant.Access { return grant.Typed(r.Cluster, "", r.Role, r.Namespace) }

// Refused is a call that was refused for want of a role.
type Refused struct {
	ClusterID uuid.UUID
	Cluster   string
	Call      upstream.Request
	Command   string       // as in kubectl's header Kubectl-Command
	Lost      notice.Grant // the grant that the refusal names, if it names one
	ByAgent   bool
}

// Advise finds the request that cures a person's refusal, and remembers it for LastRefusal. It gives nil to a bot, when
// no role would help, and while it is still busy with another refusal of the same account.
func (s *Service) Advise(ctx context.Context, by actor.Actor, now time.Time, refused Refused) (*Advice, error) {
	namespace, err := input.Scope("", cmp.Or(refused.Call.Namespace, input.WholeCluster))
	if wanted := err == nil && by.Kind == actor.Person && refused.Call.IsResourceRequest; !wanted {
		return nil, nil
	} else if _, busy := s.advising.LoadOrStore(by.ID, true); busy {
		return nil, nil
	}
	defer s.advising.Delete(by.ID)
	ctx, cancel := context.WithTimeout(ctx, adviceLimit)
	defer cancel()
	choices, err := s.sufficientRoles(ctx, by, now, refused, namespace)
	if err != nil || len(choices) == 0 {
		return nil, err
	}
	advice := choose(choices, refused)
	if advice.aggregate != "" {
		return &advice, nil
	}
	advice.Form = s.PublicURL + "/requests/new?" + advice.Query() + "&tenant=" + by.TenantSlug
	if refused.ByAgent {
		return &advice, nil
	}
	return &advice, requestsql.New(s.DB).SaveRefusal(ctx, requestsql.SaveRefusalParams{
		AccountID: by.ID, TenantID: by.TenantID, At: now,
		Call: advice.Call, Cluster: advice.Cluster, Role: advice.Role, Namespace: advice.Namespace,
	})
}

// sufficientRoles lists the roles that would allow the refused command in a namespace, from the least.
func (s *Service) sufficientRoles(
	ctx context.Context, by actor.Actor, now time.Time, refused Refused, namespace string,
) ([]Advice, error) {
	roles, err := requestsql.New(s.DB).Roles(ctx, by.TenantID)
	if err != nil {
		return nil, err
	}
	needs := paging.Map(roles, func(r requestsql.RolesRow) binding.Need {
		return binding.Need{RoleID: r.ID, ClusterRole: r.ClusterRole, Namespace: namespace}
	})
	calls := callsOf(refused.Command, refused.Call)
	indexes, err := s.Grants.Bindings.Allowing(ctx, refused.ClusterID, needs, calls...)
	if err == nil && len(indexes) == 0 { // as when the command reads one kind of object in order to change another
		calls = calls[:1]
		indexes, err = s.Grants.Bindings.Allowing(ctx, refused.ClusterID, needs, calls...)
	}
	if err != nil {
		return nil, err
	}
	allowances, err := rule.AllowancesOf(ctx, s.DB, by.TenantID, by.ID, now)
	last := calls[len(calls)-1]
	call := input.Excerpt(last.Verb + " " + path.Join(last.Resource, last.Subresource))
	return paging.Map(indexes, func(i int) Advice {
		advice := Advice{Remedy: Remedy{call, refused.Cluster, roles[i].Name, namespace}, toAgent: refused.ByAgent}
		if len(indexes) == 1 && needs[i].ClusterRole == binding.ClusterAdmin && isCustom(last.APIGroup) {
			advice.aggregate = aggregation(last)
		}
		for _, allowance := range allowances {
			switch gives := allowance.Longest(grant.Target{ClusterID: refused.ClusterID, Need: needs[i]}, nil, now); {
			case gives < grant.MinLength:
			case !allowance.Emergency:
				advice.atOnce = max(advice.atOnce, gives)
			case !refused.ByAgent:
				advice.inEmergency = max(advice.inEmergency, gives)
			}
		}
		return advice
	}), err
}

// choose takes the least role that a rule gives at once, or else the least. The grant that was lost is asked for again
// if it is that role, or if it would do and no rule helps, unless it is cluster-admin.
func choose(choices []Advice, refused Refused) Advice {
	at := slices.IndexFunc(choices, func(a Advice) bool { return a.atOnce > 0 })
	if at < 0 {
		at = slices.IndexFunc(choices, func(a Advice) bool { return a.inEmergency > 0 })
	}
	chosen, lost := choices[max(at, 0)], refused.Lost
	applies := !lost.Unmatched && (lost.Scope == chosen.Namespace ||
		lost.Reaches(refused.Call.Namespace) && !scope.Protects(lost.Protected, refused.Call.Namespace))
	if at >= 0 || lost.Role == binding.ClusterAdmin {
		chosen.Renews = applies && lost.Role == chosen.Role && lost.Scope == chosen.Namespace && lost.Selector == ""
	} else {
		chosen.Renews = applies && slices.ContainsFunc(choices, func(a Advice) bool { return a.Role == lost.Role })
	}
	return chosen
}

// LastRefusal gives what would have allowed the actor's last refused call, or nil if there was none in the last day.
func (s *Service) LastRefusal(ctx context.Context, by actor.Actor, now time.Time) (*Remedy, error) {
	row, err := requestsql.New(s.DB).LastRefusal(ctx, by.ID, now.Add(-input.Day))
	if postgres.IsMissing(err) {
		return nil, nil
	}
	return new(Remedy(row)), err
}
