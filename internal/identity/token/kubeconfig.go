package token

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/token/tokensql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
)

// Kubeconfig gives a person a kubeconfig for themselves, as YAML: a context for each cluster of the
// workspace, each with a new token for that cluster alone. A bot's comes from an admin.
func (s *Service) Kubeconfig(ctx context.Context, by actor.Actor, now time.Time, terms Terms) ([]byte, error) {
	if err := by.MustBePerson(); err != nil {
		return nil, err
	}
	return s.kubeconfig(ctx, by, now, by.ID, actor.Person, terms)
}

// BotKubeconfig is Kubeconfig for a bot. Admins only.
func (s *Service) BotKubeconfig(
	ctx context.Context, by actor.Actor, now time.Time, botID uuid.UUID, terms Terms,
) ([]byte, error) {
	if err := by.MayManage(); err != nil {
		return nil, err
	}
	return s.kubeconfig(ctx, by, now, botID, actor.Bot, terms)
}

func (s *Service) kubeconfig(
	ctx context.Context, by actor.Actor, now time.Time, accountID uuid.UUID, kind actor.Kind, terms Terms,
) ([]byte, error) {
	config := clientcmdapi.NewConfig()
	err := s.issuing(ctx, by, accountID, kind, func(tx pgx.Tx, holder tokensql.HolderRow) error {
		clusters, err := tokensql.New(tx).Clusters(ctx, by.TenantID)
		if err != nil {
			return err
		}
		held, err := grant.Holdings(ctx, tx, by.TenantID, accountID, now, now)
		if err != nil {
			return err
		}
		for _, cluster := range clusters {
			issued, err := issue(ctx, tx, by, now, holder, &cluster, terms)
			if err != nil {
				return err
			}
			// Only the context bears the bare name, so merged files do not clash with the cluster's own entries.
			entry := "curfew-" + holder.TenantSlug + "-" + cluster.Name
			config.Clusters[entry] = &clientcmdapi.Cluster{
				Server: s.server(holder.TenantSlug, cluster.Name), CertificateAuthorityData: s.GatewayCA,
			}
			config.AuthInfos[entry] = &clientcmdapi.AuthInfo{Token: issued.Token}
			config.Contexts[cluster.Name] = &clientcmdapi.Context{
				Cluster: entry, AuthInfo: entry, Namespace: namespaceOn(cluster.Name, held),
			}
			granted := slices.ContainsFunc(held, func(g grant.Grant) bool { return slices.Contains(g.Clusters, cluster.Name) })
			if config.CurrentContext == "" && (granted || len(held) == 0) {
				config.CurrentContext = cluster.Name
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return clientcmd.Write(*config)
}

// namespaceOn picks the granted namespace that lasts longest.
func namespaceOn(cluster string, soonestFirst []grant.Grant) string {
	for _, g := range slices.Backward(soonestFirst) {
		if namespaces, _ := g.On(cluster); len(namespaces) > 0 && namespaces[0] != input.WholeCluster {
			return namespaces[0]
		}
	}
	return "default"
}
