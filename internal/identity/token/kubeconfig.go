package token

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/curfew/curfew/internal/identity/token/tokensql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/wire"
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
		contexts, err := s.contexts(ctx, tx, by, now, accountID, clusters)
		if err != nil {
			return err
		}
		for i, cluster := range clusters {
			issued, err := issue(ctx, tx, by, now, holder, &cluster, terms)
			if err != nil {
				return err
			}
			// Only the context bears the bare name, so merged files do not clash with the cluster's own entries.
			entry := "curfew-" + holder.TenantSlug + "-" + cluster.Name
			config.Clusters[entry] = &clientcmdapi.Cluster{
				Server: contexts[i].Server, CertificateAuthorityData: s.GatewayCA,
			}
			config.AuthInfos[entry] = &clientcmdapi.AuthInfo{Token: issued.Token}
			config.Contexts[cluster.Name] = &clientcmdapi.Context{
				Cluster: entry, AuthInfo: entry, Namespace: contexts[i].Namespace,
			}
		}
		if len(contexts) > 0 {
			config.CurrentContext = contexts[wire.FirstUsable(contexts)].Cluster
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return clientcmd.Write(*config)
}
