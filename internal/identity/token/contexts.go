package token

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/token/tokensql"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/wire"
)

// Contexts gives any account one for each cluster of its workspace, by name.
func (s *Service) Contexts(ctx context.Context, by actor.Actor, now time.Time) ([]wire.KubeContext, error) {
	clusters, err := tokensql.New(s.DB).Clusters(ctx, by.TenantID)
	if err != nil {
		return nil, err
	}
	return s.contexts(ctx, s.DB, by, now, by.ID, clusters)
}

// contexts sets each to the granted namespace that lasts longest, or else to one that a rule gives at once.
func (s *Service) contexts(
	ctx context.Context, db tokensql.DBTX, by actor.Actor, now time.Time, accountID uuid.UUID,
	clusters []tokensql.ClustersRow,
) ([]wire.KubeContext, error) {
	soonestFirst, err := grant.Holdings(ctx, db, by.TenantID, accountID, now, now)
	if err != nil {
		return nil, err
	}
	allowances, err := rule.AllowancesOf(ctx, db, by.TenantID, accountID, now)
	return paging.Map(clusters, func(c tokensql.ClustersRow) wire.KubeContext {
		made := wire.KubeContext{Cluster: c.Name, Server: s.server(by.TenantSlug, c.Name), CA: string(s.GatewayCA)}
		var namespaces []string
		for _, g := range slices.Backward(soonestFirst) {
			granted, reaches := g.On(c.Name)
			made.Granted = made.Granted || reaches
			namespaces = append(namespaces, granted...)
		}
		for _, allowance := range allowances {
			if !made.Granted && slices.Contains(allowance.Clusters, c.Name) {
				made.Eligible = true
				namespaces = append(namespaces, scope.Names(allowance.Namespace)...)
			}
		}
		namespaces = slices.DeleteFunc(namespaces, func(name string) bool { return name == input.WholeCluster })
		made.Namespace = append(namespaces, "default")[0]
		return made
	}), err
}
