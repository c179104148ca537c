package review

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/outbox/slackapp"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/review/reviewsql"
)

const (
	// maxListed is how many accounts, clusters and namespaces an item's use names.
	maxListed = 50
	// itemsAtOnce is low, since each takes a connection that other work shares.
	itemsAtOnce = 2
)

// PrepareJob asks for the use of a new review's items to be worked out.
type PrepareJob struct {
	TenantID uuid.UUID `json:"tenant_id"`
	ReviewID uuid.UUID `json:"review_id"`
}

// Kind names the job in River.
func (PrepareJob) Kind() string { return "review_prepare" }

// PrepareQueue is a queue of its own, since a large review takes a while.
const PrepareQueue = "reviews"

// InsertOpts names the queue.
func (PrepareJob) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: PrepareQueue} }

// preparation is what all of a review's items share.
type preparation struct {
	*Service
	by      actor.Actor
	now     time.Time
	horizon time.Time // how far back the audit goes, within the Window
	fleet   grant.Fleet
	roles   []role.Role
	// callsToPaths reads the whole workspace's audit, so it does that once and only if some grant could allow one.
	callsToPaths func() ([]reviewsql.CallsToPathsRow, error)

	mu       sync.Mutex                  // guards rulesFor
	rulesFor map[[2]string]binding.Rules // by cluster and ClusterRole
}

// Prepare works out each item's use and proposal, and then tells the reviewers. Run again, it carries on.
func (s *Service) Prepare(ctx context.Context, now time.Time, job PrepareJob) error {
	p, err := s.newPreparation(ctx, now, job.TenantID)
	if err != nil {
		return err
	}
	q := reviewsql.New(s.DB)
	for {
		items, err := q.Unprepared(ctx, job.ReviewID)
		if err != nil {
			return err
		} else if len(items) == 0 {
			break
		}
		if err := p.prepareAll(ctx, items); err != nil {
			return err
		}
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if first, err := reviewsql.New(tx).SetReady(ctx, job.ReviewID, &now); err != nil || first == 0 {
			return err
		}
		return s.tell(ctx, tx, now, job.TenantID, job.ReviewID, mail.ReviewWaiting)
	})
}

func (s *Service) newPreparation(ctx context.Context, now time.Time, tenantID uuid.UUID) (*preparation, error) {
	s.Seals.CatchUp(ctx, tenantID)
	p := &preparation{Service: s, by: actor.System(tenantID), now: now, rulesFor: map[[2]string]binding.Rules{}}
	p.callsToPaths = sync.OnceValues(func() ([]reviewsql.CallsToPathsRow, error) {
		return reviewsql.New(s.DB).CallsToPaths(ctx, tenantID, now.Add(-Window))
	})
	kept, err := tenant.InForce(ctx, s.DB, tenantID, now)
	if err != nil {
		return nil, err
	}
	p.horizon = now.Add(-min(kept.Events, Window))
	p.fleet, err = grant.LoadFleet(ctx, s.DB, tenantID)
	if err != nil {
		return nil, err
	}
	p.roles, err = s.Roles.List(ctx, p.by)
	// A role comes after those that it includes, and one that is not built in after those that are.
	included := func(r role.Role) int {
		return len(slices.DeleteFunc(slices.Clone(p.roles), func(other role.Role) bool {
			return r.BuiltIn && !binding.Includes(r.ClusterRole, other.ClusterRole)
		}))
	}
	p.roles = slices.SortedStableFunc(slices.Values(p.roles), func(a, b role.Role) int {
		return included(a) - included(b)
	})
	return p, err
}

// prepareAll stores a batch in one commit, and holds no transaction while it asks clusters.
func (p *preparation) prepareAll(ctx context.Context, items []reviewsql.ReviewItem) error {
	var workers errgroup.Group
	workers.SetLimit(itemsAtOnce)
	for i := range items {
		workers.Go(func() error { return p.prepare(ctx, &items[i]) })
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	return p.DB.Tx(ctx, func(tx pgx.Tx) error {
		for _, item := range items {
			if err := reviewsql.New(tx).Prepare(ctx, item.ID, item.Use, item.Proposal); err != nil {
				return err
			}
		}
		return nil
	})
}

// prepare fills in an item's use and proposal.
func (p *preparation) prepare(ctx context.Context, item *reviewsql.ReviewItem) (err error) {
	var use Use
	var proposal *Proposal
	switch Kind(item.Kind) {
	case OfGrant:
		use, proposal, err = p.ofGrant(ctx, item.TargetID)
	case OfRule:
		use, err = p.ofRule(ctx, item.TargetID)
	case OfMembership:
		var last []time.Time
		last, err = reviewsql.New(p.DB).MemberUse(ctx, *item.AccountID, *item.GroupID)
		if len(last) > 0 {
			use.LastAt = &last[0]
		}
	}
	item.Use, _ = json.Marshal(use) // neither has anything that fails to encode
	item.Proposal, _ = json.Marshal(proposal)
	return err
}

func (u *Use) add(account string, count int64, at time.Time) {
	u.Count += count
	u.Accounts = listed(u.Accounts, account)
	if u.LastAt == nil || at.After(*u.LastAt) {
		u.LastAt = &at
	}
}

func listed(names []string, name string) []string {
	at, found := slices.BinarySearch(names, name)
	if found || len(names) >= maxListed {
		return names
	}
	return slices.Insert(names, at, name)
}

func (p *preparation) ofRule(ctx context.Context, id uuid.UUID) (use Use, err error) {
	rows, err := reviewsql.New(p.DB).Takes(ctx, p.by.TenantID, id, p.now.Add(-Window))
	for _, row := range rows {
		use.add(row.Handle, row.Takes, row.LastAt)
	}
	return use, err
}

func (p *preparation) ofGrant(ctx context.Context, id uuid.UUID) (use Use, proposal *Proposal, err error) {
	g, _, err := p.Grants.Get(ctx, p.by, p.now, id)
	if err != nil {
		return use, nil, err
	}
	if since := slices.MaxFunc([]time.Time{g.StartsAt, p.horizon}, time.Time.Compare); p.now.Sub(since) < Window {
		use.Since = &since
	}
	rows, err := reviewsql.New(p.DB).Calls(ctx, id, p.now.Add(-Window))
	if err != nil {
		return use, nil, err
	}
	h := history{grant: g, fleet: p.fleet, roles: p.roles, allows: p.authorizer(ctx)}
	for _, row := range rows {
		at := slices.IndexFunc(p.fleet, func(c grant.Labelled) bool { return c.Name == row.Cluster })
		if at < 0 || !scope.Reaches(g.Namespace, row.Namespace, p.fleet[at].Protected) {
			continue
		}
		use.add(row.Actor, row.Calls, row.LastAt)
		use.Clusters, use.Shared = listed(use.Clusters, row.Cluster), use.Shared || row.Shared
		use.Namespaces = listed(use.Namespaces, cmp.Or(row.Namespace, input.WholeCluster))
		asked := upstream.RequestFromReview(authorizationv1.ResourceAttributes{
			Verb: row.Verb, Group: row.ApiGroup, Resource: row.Resource, Subresource: row.Subresource,
			Namespace: row.Namespace,
		})
		if asked.PodSession() {
			asked.Verb, asked.Reads = "create", false // whichever way the client opened it
		}
		if !strings.HasPrefix(row.Resource, "selfsubject") { // which anyone may ask
			h.calls = append(h.calls, call{asked, row.Actor, p.fleet[at], row.Minutes})
		}
	}
	if called, err := p.addCallsToPaths(g, &use); err != nil || called {
		return use, nil, err // no role is compared on a path, so nothing smaller is known to be enough
	}
	use.LeastRole, proposal = h.propose()
	if proposal == nil || proposal.OnDemand == nil {
		return use, proposal, nil
	}
	// A group has one rule for an access, and that one's terms were not replayed.
	taken, err := reviewsql.New(p.DB).HasRule(ctx, *g.GroupID, g.Cluster, proposal.OnDemand.Role)
	if taken {
		h.grant.GroupID = nil
		_, proposal = h.propose()
	}
	return use, proposal, err
}

// addCallsToPaths counts the calls that named no resource, and reports whether there were any. Only cluster-admin or a
// role that an admin added can allow one, and only on the whole cluster.
func (p *preparation) addCallsToPaths(g grant.Grant, use *Use) (called bool, err error) {
	held := g.Target().ClusterRole
	builtIn := slices.ContainsFunc(p.roles, func(r role.Role) bool { return r.BuiltIn && r.ClusterRole == held })
	if g.Namespace != input.WholeCluster || builtIn && held != binding.ClusterAdmin {
		return false, nil
	}
	rows, err := p.callsToPaths()
	for _, row := range rows {
		if row.GrantID == g.ID {
			use.add(row.Actor, row.Calls, row.LastAt)
			called = true
		}
	}
	return called, err
}

func (p *preparation) authorizer(ctx context.Context) authorizer {
	return func(clusterRole string, c call) bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		key := [2]string{c.cluster.Name, clusterRole}
		if _, read := p.rulesFor[key]; !read {
			p.rulesFor[key], _ = p.Grants.Bindings.RulesOf(ctx, c.cluster.ID, clusterRole) // with none it is not proposed
		}
		return p.rulesFor[key].Allow(c.Request)
	}
}

func (s *Service) tell(ctx context.Context, tx pgx.Tx, now time.Time, tenantID, id uuid.UUID, kind mail.Kind) error {
	deciders, err := reviewsql.New(tx).Deciders(ctx, id)
	for i := 0; i < len(deciders) && err == nil; i++ {
		err = s.Mail.Queue(ctx, tx, now, mail.Email{TenantID: tenantID, Kind: kind, AccountID: &deciders[i], AboutID: &id})
		if err == nil {
			err = slackapp.Queue(ctx, tx, now, slackapp.Message{
				TenantID: tenantID, Kind: slackapp.Kind(kind), AccountID: &deciders[i], AboutID: &id,
			})
		}
	}
	return err
}
