package request

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/workflow/request/requestsql"
	"github.com/curfew/curfew/locales"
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
	ByAgent   bool
}

// Advise gives the sentence that ends a person's refusal: the least role that would allow the call, whether a rule
// gives it at once, and the link to the filled form. It remembers that for LastRefusal. It gives "" to a bot, when no
// role would help, and while it is still busy with another refusal of the same account.
func (s *Service) Advise(ctx context.Context, by actor.Actor, now time.Time, refused Refused) (string, error) {
	q := refused.Call
	namespace, err := input.Scope("", cmp.Or(q.Namespace, input.WholeCluster))
	if wanted := err == nil && by.Kind == actor.Person && q.IsResourceRequest; !wanted {
		return "", nil
	} else if _, busy := s.advising.LoadOrStore(by.ID, true); busy {
		return "", nil
	}
	defer s.advising.Delete(by.ID)
	ctx, cancel := context.WithTimeout(ctx, adviceLimit)
	defer cancel()
	roles, err := requestsql.New(s.DB).Roles(ctx, by.TenantID)
	if err != nil {
		return "", err
	}
	needs := paging.Map(roles, func(r requestsql.RolesRow) binding.Need {
		return binding.Need{RoleID: r.ID, ClusterRole: r.ClusterRole, Namespace: namespace}
	})
	least, err := s.Grants.Bindings.Least(ctx, refused.ClusterID, needs, q)
	if err != nil || least < 0 {
		return "", err
	}
	remedy := Remedy{
		input.Excerpt(q.Verb + " " + path.Join(q.Resource, q.Subresource)), refused.Cluster, roles[least].Name, namespace,
	}
	if !refused.ByAgent {
		if err := requestsql.New(s.DB).SaveRefusal(ctx, requestsql.SaveRefusalParams{
			AccountID: by.ID, TenantID: by.TenantID, At: now,
			Call: remedy.Call, Cluster: remedy.Cluster, Role: remedy.Role, Namespace: remedy.Namespace,
		}); err != nil {
			return "", err
		}
	}
	offers, err := rule.OffersTo(ctx, s.DB, by.TenantID, by.ID, now)
	var atOnce time.Duration
	for _, o := range offers {
		if !o.Emergency {
			atOnce = max(atOnce, o.Longest(grant.Target{ClusterID: refused.ClusterID, Need: needs[least]}, nil, now))
		}
	}
	return s.advice(by.TenantSlug, remedy, atOnce, refused.ByAgent), err
}

// advice is English, like all else that kubectl prints.
func (s *Service) advice(slug string, r Remedy, atOnce time.Duration, toAgent bool) string {
	who, how := "you", "run `curfew request --last -r REASON`"
	if toAgent {
		who, how = "the user", "call request_access, which a person must approve"
	}
	wait := "it needs an approval"
	if atOnce >= grant.MinLength {
		wait = "a rule gives it to " + who + " at once for up to " + input.FormatDuration(atOnce)
	}
	form := url.Values{"cluster": {r.Cluster}, "role": {r.Role}, "namespace": {r.Namespace}, "tenant": {slug}}
	return fmt.Sprintf("the role %s on %s would allow this, and %s; %s, or open %s/requests/new?%s",
		r.Role, locales.English.Scope(r.Namespace), wait, how, s.PublicURL, form.Encode())
}

// LastRefusal gives what would have allowed the actor's last refused call, or nil if there was none in the last day.
func (s *Service) LastRefusal(ctx context.Context, by actor.Actor, now time.Time) (*Remedy, error) {
	row, err := requestsql.New(s.DB).LastRefusal(ctx, by.ID, now.Add(-input.Day))
	if postgres.IsMissing(err) {
		return nil, nil
	}
	return new(Remedy(row)), err
}
