package binding

import (
	"context"
	"errors"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/curfew/curfew/internal/kube/binding/bindingsql"
	"github.com/curfew/curfew/internal/platform/input"
)

// Problem says why a grant gives no rights yet. Each has a message, binding.problem.<name>.
type Problem string

// The problems. InPlace is none.
const (
	InPlace       Problem = ""
	Pending       Problem = "pending"
	NoNamespace   Problem = "no_namespace"
	NoClusterRole Problem = "no_cluster_role"
	AboveCeiling  Problem = "above_ceiling"
	Refused       Problem = "refused"
	Unreachable   Problem = "unreachable"
)

// State is what Curfew last found for a binding.
type State struct {
	Problem Problem `json:"problem" enum:"pending,no_namespace,no_cluster_role,above_ceiling,refused,unreachable"`
	Detail  string  `json:"detail,omitempty" doc:"The cluster's own words"`
	Cluster string  `json:"cluster,omitempty" doc:"For a grant with a selector, a cluster where this is so"`
}

func failed(err error) State {
	state := State{Problem: Unreachable, Detail: input.Clip(err.Error(), 400)}
	if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok && refusal.ErrStatus.Code < 500 {
		state.Problem = Refused
		if about := refusal.ErrStatus.Details; apierrors.IsNotFound(err) && about != nil && about.Kind == "namespaces" {
			return State{Problem: NoNamespace}
		}
	}
	return state
}

// Forget deletes all that was found in a cluster whose credential tx is erasing.
func Forget(ctx context.Context, tx pgx.Tx, clusterID uuid.UUID) error {
	return bindingsql.New(tx).Forget(ctx, clusterID)
}
