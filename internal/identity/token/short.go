package token

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/token/tokensql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/platform/wire"
)

const shortLife = time.Hour

// Short issues a short-lived cluster token to the caller, whose sign-in or API token lasts until signInEnd.
func (s *Service) Short(
	ctx context.Context, by actor.Actor, now, signInEnd time.Time, cluster string,
) (short wire.KubeToken, err error) {
	life := min(shortLife, signInEnd.Sub(now))
	err = s.issuing(ctx, by, by.ID, by.Kind, func(tx pgx.Tx, _ tokensql.HolderRow) error {
		clusters, err := tokensql.New(tx).Clusters(ctx, by.TenantID)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(clusters, func(c tokensql.ClustersRow) bool { return c.Name == input.Fold(cluster) })
		if at < 0 {
			return fault.Field("cluster", "terminal.no_cluster", fault.Args{Value: input.Excerpt(cluster)})
		}
		parent, err := credential.ParentOf(ctx, tx, by, by.ID)
		if err != nil {
			return err
		}
		row := credential.NewToken{
			ID: uuid.New(), TenantID: by.TenantID, AccountID: by.ID, ClusterID: &clusters[at].ID,
			CreatedBy: by.ID, CreatedAt: now, ExpiresAt: now.Add(life),
			ParentID: parent.ID, TrustID: parent.TrustID, Run: parent.Run,
		}
		if by.Kind == actor.Person {
			row.SignInID = &by.SignInID
		}
		short.Token, row.Hash = secret.NewToken(kubePrefix)
		if err := credential.StoreToken(ctx, tx, row); err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, audit.Event{
			Action: audit.TokenCreate, AccountID: &by.ID, Cluster: clusters[at].Name,
			Details: audit.Details{TargetID: &row.ID, Account: by.Handle, EndsAt: &row.ExpiresAt},
		})
	})
	short.ExpiresIn = int(life.Seconds())
	return short, err
}

func (s *Service) server(slug, cluster string) string {
	return s.GatewayURL + "/k8s/" + slug + "/" + cluster
}
