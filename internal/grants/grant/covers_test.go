package grant_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

// The gateway sends a grant's group with a call that lies in its scope and from which it is not withheld. RBAC then
// allows what the role does.
func allows(target grant.Target, cluster grant.Labelled, call upstream.Request) bool {
	roles := map[string][]string{
		"get": {"view", "edit", "admin"}, "create": {"edit", "admin"}, "bind": {"admin"}, "evict": {"drainer"},
	}
	return len(grant.Fleet{cluster}.Of(target)) > 0 &&
		scope.Reaches(target.Namespace, call.Namespace, cluster.Protected) &&
		!target.ExcludedFrom(call, cluster.Protected) &&
		(target.ClusterRole == binding.ClusterAdmin || slices.Contains(roles[call.Verb], target.ClusterRole))
}

func TestWhatCoversAllowsEveryCallOfWhatItCovers(t *testing.T) {
	protected := grant.UsuallyProtected()
	fleet := grant.Fleet{
		{ID: uuid.New(), Labels: labels.Set{"env": "prod"}, Protected: append(protected, "pay-pci")},
		{ID: uuid.New(), Labels: labels.Set{"env": "test"}, Protected: protected},
	}
	rapid.Check(t, func(t *rapid.T) {
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "choice") }
		draw := func() grant.Target {
			target := grant.Target{Selector: pick("", "env=prod", "env"), Need: binding.Need{
				ClusterRole: pick("view", "edit", "admin", "cluster-admin", "drainer"),
				Namespace:   pick("*", "**", "pay-api", "kube-system", "pay-*", "pay-*, pay-pci", "*, !pay-api"),
			}}
			if target.Selector == "" {
				target.ClusterID = rapid.SampledFrom(fleet).Draw(t, "cluster").ID
			}
			return target
		}
		for range 50 {
			held, wanted := draw(), draw()
			call := upstream.RequestFromReview(authorizationv1.ResourceAttributes{
				Verb: pick("get", "create", "bind", "evict"), Resource: "pods",
				Namespace: pick("", "pay-api", "pay-pci", "kube-system", "ops"),
			})
			if !fleet.Covers(held, held) {
				t.Fatalf("%+v does not cover itself", held)
			}
			for _, cluster := range fleet {
				if fleet.Covers(held, wanted) && allows(wanted, cluster, call) && !allows(held, cluster, call) {
					t.Fatalf("%+v covers %+v, and does not allow %+v", held, wanted, call)
				}
			}
		}
	})
}

func TestAPatternCoversItsNamespacesAndABookingOnlyWhatItOverlaps(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	ana := w.Person("ana", actor.Member)
	give := func(namespace, duration string, in time.Duration) grant.Grant {
		draft := world.Draft(duration).For(grant.Typed("prod", "", "developer", namespace))
		draft.AccountID, draft.StartsAt = &ana.ID, new(w.Now.Add(in))
		return world.Must(w.Grants.Create(w.Ctx, w.Admin, w.Now, draft))
	}
	covering := func(g grant.Grant) int {
		return len(world.Must(w.Grants.Covering(w.Ctx, w.Now, w.Admin.TenantID, g.ID)))
	}
	ending, booked := give("pay-api", "2m", 0), give("pay-api", "1h", 72*time.Hour)
	world.Equal(t, "grants that cover the booking", covering(booked), 0)
	world.Equal(t, "more time goes onto", ending.Outlasting(w.Held(ana), w.Now).ID, ending.ID)
	next := give("pay-api", "1h", 2*time.Minute)
	world.Equal(t, "and with no gap", ending.Outlasting(w.Held(ana), w.Now).ID, next.ID)
	give("pay-*", "1h", 0)
	world.Equal(t, "grants that cover the one that ends", covering(ending), 1)
	own := world.Must(w.Grants.CoveringOwn(w.Ctx, ana, w.Now, grant.Typed("prod", "", "viewer", "pay-web")))
	world.Equal(t, "grants that cover a lesser role on another match", len(own), 1)
}
