package tunnel

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/kube/tunnel/tunnelsql"
	"github.com/curfew/curfew/internal/platform/input"
)

// Connector is one that is connected, to any replica.
type Connector struct {
	Version     string    `json:"version"`
	Address     string    `json:"address" doc:"Where it dialled from"`
	ConnectedAt time.Time `json:"connected_at"`

	Ceiling ceiling.Ceiling `json:"-"`
}

// Present lists the connectors of each cluster that has any, oldest first. Those that are draining are left out.
func Present(ctx context.Context, db tunnelsql.DBTX, clusterIDs ...uuid.UUID) (map[uuid.UUID][]Connector, error) {
	rows, err := tunnelsql.New(db).Present(ctx, clusterIDs)
	present := map[uuid.UUID][]Connector{}
	for _, row := range rows {
		limit, err := ceiling.Read(row.Ceiling)
		if err != nil {
			return nil, err
		}
		present[row.ClusterID] = append(present[row.ClusterID], Connector{row.Version, row.Address, row.ConnectedAt, limit})
	}
	return present, err
}

// Register tells the other replicas that this one holds a link. Call Hold once tx commits.
func (h *Hub) Register(ctx context.Context, tx tunnelsql.DBTX, clusterID uuid.UUID, link *Link, c Connector) error {
	return tunnelsql.New(tx).Insert(ctx, tunnelsql.InsertParams{
		ID: link.id, ClusterID: clusterID, Replica: h.address, Version: input.Excerpt(c.Version), Address: c.Address,
		Ceiling: c.Ceiling.JSON(), ConnectedAt: c.ConnectedAt, SeenAt: time.Now(),
	})
}

// DisconnectAll drops all of a cluster's connectors. Each replica stops using them at its next beat.
func DisconnectAll(ctx context.Context, tx tunnelsql.DBTX, clusterID uuid.UUID) error {
	return tunnelsql.New(tx).Dismiss(ctx, clusterID)
}
