package cluster

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/cluster/clustersql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/kube/tunnel"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Draft is a cluster as an admin adds it.
type Draft struct {
	Name       string `json:"name"`
	Kubeconfig string `json:"kubeconfig,omitempty" doc:"Its text, YAML or JSON, with embedded data only. The current context is used"`
	Connector  bool   `json:"connector,omitempty" doc:"In place of a kubeconfig: the cluster will dial in"`
	Marks
}

// Create adds a cluster once its credential has passed every check. Admins only. A failed check is
// Invalid, on the kubeconfig; a name in use is a Conflict.
func (s *Service) Create(ctx context.Context, by actor.Actor, now time.Time, draft Draft) (Cluster, error) {
	if err := by.MayManage(); err != nil {
		return Cluster{}, err
	}
	name, nameErr := input.Label("name", draft.Name)
	config, configErr := parseKubeconfig(draft.Kubeconfig)
	if err := errors.Join(nameErr, configErr, draft.Check()); err != nil {
		return Cluster{}, err
	}
	id := uuid.New()
	made, err := s.store(ctx, by, now, id, config, audit.ClusterCreate, func(tx pgx.Tx, _ health) error {
		return insert(ctx, tx, by, now, id, name, draft.Marks)
	})
	if err == nil {
		postgres.AfterCommit(ctx, func(ctx context.Context) { s.syncIfReached(ctx, now, id) })
	}
	return made, err
}

// Replacement is a new credential for a cluster.
type Replacement struct {
	Kubeconfig string `json:"kubeconfig"`
	Rebuilt    bool   `json:"rebuilt,omitempty" doc:"Confirms that the grants go to a cluster other than the one they were for"`
}

// ReplaceCredential gives a cluster another kubeconfig and keeps its grants. Admins only.
// The old credential stays when the new one fails a check, or is for another cluster.
func (s *Service) ReplaceCredential(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, with Replacement,
) (Cluster, error) {
	if err := by.MayManage(); err != nil {
		return Cluster{}, err
	}
	if _, err := get(ctx, s.DB, by.TenantID, id); err != nil {
		return Cluster{}, err
	}
	config, err := parseKubeconfig(with.Kubeconfig)
	if err != nil {
		return Cluster{}, err
	}
	return s.store(ctx, by, now, id, config, audit.ClusterCredential, func(tx pgx.Tx, found health) error {
		q := clustersql.New(tx)
		return successor{found.fingerprint, config.credential.Server, with.Rebuilt}.mayTakeOver(ctx, q, now, id)
	})
}

// store checks a kubeconfig and makes it the credential of the row that prepare leaves in place.
func (s *Service) store(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, config kubeconfig,
	action audit.Action, prepare func(pgx.Tx, health) error,
) (stored Cluster, err error) {
	found, err := vet(ctx, id, config)
	if err != nil {
		return Cluster{}, err
	}
	sealed, err := s.Conns.Encrypt(id, config.credential)
	if err != nil {
		return Cluster{}, err
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := clustersql.New(tx)
		if err := prepare(tx, found); err != nil {
			return err
		}
		if err := q.SetCredential(ctx, clustersql.SetCredentialParams{
			ID: id, Server: config.credential.Server, Context: config.context, Credential: sealed,
			CredentialExpiresAt: config.expiresAt, OwnNamespace: config.ownNamespace,
			UnverifiedTls: config.credential.UnverifiedTLS, Version: found.version, Namespaces: found.namespaces, CheckedAt: now,
			Fingerprint: found.fingerprint,
		}); err != nil {
			return err
		}
		if err := tunnel.DisconnectAll(ctx, tx, id); err != nil {
			return err
		}
		stored, err = get(ctx, tx, by.TenantID, id)
		if err != nil {
			return err
		}
		if err := s.DB.Enqueue(ctx, tx, binding.SyncJob{ClusterID: id}); err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, audit.Event{
			Action: action, Cluster: stored.Name, Details: audit.Details{TargetID: &id, Value: stored.Server},
		})
	})
	return stored, err
}

func vet(ctx context.Context, id uuid.UUID, config kubeconfig) (health, error) {
	about := fault.Args{Name: config.context}
	conn, err := upstream.Dial(config.credential)
	switch {
	case errors.Is(err, upstream.ErrBadServer):
		return health{}, refuse("cluster.kubeconfig.server", about)
	case errors.Is(err, upstream.ErrBadProxy):
		return health{}, refuse("cluster.kubeconfig.proxy", about)
	case err != nil:
		return health{}, refuse("cluster.kubeconfig.pem", about)
	}
	defer conn.CloseIdle()
	found := check(ctx, conn, id, "", ceiling.Ceiling{})
	if found.problem != "" {
		return health{}, found.problem.Fault(Direct, config.context, found.detail)
	}
	return found, nil
}
