package cluster

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/cluster/clustersql"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// RebuiltField is the input that confirms that another cluster takes the place of the registered one.
const RebuiltField = "rebuilt"

const grantsListed = 30

// successor is the cluster that a new credential reaches.
type successor struct {
	fingerprint, server string
	rebuilt             bool // an admin has confirmed that it may be another one
}

// mayTakeOver keeps one cluster's grants from opening another. A cluster that the workspace knows under another
// name is always refused. One that it does not know needs confirming, and the refusal lists the grants at stake.
func (n successor) mayTakeOver(ctx context.Context, q *clustersql.Queries, now time.Time, id uuid.UUID) error {
	known, err := q.Identity(ctx, id)
	if err != nil {
		return err
	}
	// A cluster that has not answered since before fingerprints were kept is known only by its address. One that waits
	// for its first connector has neither.
	sameAddress := known.Server == "" || strings.TrimRight(known.Server, "/") == strings.TrimRight(n.server, "/")
	if known.Fingerprint == n.fingerprint || known.Fingerprint == "" && sameAddress {
		return nil
	}
	other, err := q.NameByFingerprint(ctx, known.TenantID, n.fingerprint)
	switch {
	case err == nil:
		return refuse("cluster.other_known", fault.Args{Name: other, Cluster: known.Name})
	case !postgres.IsMissing(err):
		return err
	case n.rebuilt:
		return nil
	}
	grants, err := q.LiveGrants(ctx, id, now)
	if err != nil {
		return err
	}
	if len(grants) == 0 {
		return fault.Field(RebuiltField, "cluster.other_unused", fault.Args{Cluster: known.Name})
	}
	listed := strings.Join(grants[:min(len(grants), grantsListed)], "; ")
	if len(grants) > grantsListed {
		listed += "; …"
	}
	return fault.Field(RebuiltField, "cluster.other", fault.Args{Cluster: known.Name, Count: len(grants), Value: listed})
}
