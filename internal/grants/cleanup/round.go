package cleanup

import (
	"context"
	"net/url"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/cleanup/cleanupsql"
	"github.com/curfew/curfew/internal/kube/binding"
)

// callLimit is how long one object may take.
const callLimit = 4 * time.Second

type row = cleanupsql.OutlivingObject

// round is one round of calls to clusters. It puts each binding that it needs in place once.
type round struct {
	*Service
	needs   map[uuid.UUID]binding.Need // by grant
	clients sync.Map                   // of func() (binding.GroupClient, error), by clientKey
}

type clientKey struct {
	clusterID uuid.UUID
	need      binding.Need
	namespace string
	made      bool // the cluster let the grant make the object there
}

func (s *Service) newRound(ctx context.Context, rows []row) (*round, error) {
	var ids []uuid.UUID
	for _, object := range rows {
		ids = append(append(ids, object.GrantID), object.HeldBy...)
	}
	grants, err := cleanupsql.New(s.DB).Grants(ctx, ids)
	r := &round{Service: s, needs: map[uuid.UUID]binding.Need{}}
	for _, g := range grants {
		r.needs[g.ID] = binding.Need{RoleID: g.RoleID, ClusterRole: g.ClusterRole, Namespace: g.Namespace}
	}
	return r, err
}

func (r *round) client(ctx context.Context, object row) (binding.GroupClient, error) {
	key := clientKey{object.ClusterID, r.needs[object.GrantID], object.Namespace, object.Uid != ""}
	once, _ := r.clients.LoadOrStore(key, sync.OnceValues(func() (binding.GroupClient, error) {
		return r.Bindings.GroupClient(ctx, key.clusterID, key.need, key.namespace, key.made)
	}))
	return once.(func() (binding.GroupClient, error))()
}

// pathOf can assume v1, which every kind that a receipt lists has.
func pathOf(object row) string {
	path := "/api/v1"
	if object.ApiGroup != "" {
		path = "/apis/" + url.PathEscape(object.ApiGroup) + "/v1"
	}
	if object.Namespace != "" {
		path += "/namespaces/" + url.PathEscape(object.Namespace)
	}
	return path + "/" + url.PathEscape(object.Resource) + "/" + url.PathEscape(object.Name)
}
