package api

import (
	"context"
	"net/http"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/connector"
)

type oneCluster struct {
	Cluster         cluster.Cluster   `json:"cluster"`
	ForeignBindings []binding.Foreign `json:"foreign_bindings,omitempty"`
	Connector       *connector.Ticket `json:"connector,omitempty" doc:"Only in the answer that adds a cluster with a connector"`
	grant.Shift
}

type oneTicket struct {
	Connector connector.Ticket `json:"connector"`
}

type clusterList struct {
	Clusters       []cluster.Cluster `json:"clusters"`
	Deleting       []cluster.Cluster `json:"deleting,omitempty" doc:"Deleted, but with bindings still to prune"`
	ConnectorImage string            `json:"connector_image,omitempty" doc:"The image that the operator suggests for connectors"`
	More
}

type clusterChange struct {
	ID     uuid.UUID `path:"id"`
	DryRun bool      `query:"dry_run" doc:"Only say who would gain and lose access by the new labels"`
	Body   cluster.Changes
}

type clusterDeletion struct {
	ID    uuid.UUID `path:"id"`
	Force bool      `query:"force" doc:"Erase the credential now, and leave the bindings in the cluster"`
}

// Clusters adds the workspace's clusters.
func (a *API) Clusters(clusters *cluster.Service) {
	one := func(found cluster.Cluster, err error) (*body[oneCluster], error) {
		return answer(oneCluster{Cluster: found}, err)
	}
	route(a, op(http.MethodGet, workspace+"/clusters", "List clusters"),
		func(ctx context.Context, c call, in *MaybePaged) (*body[clusterList], error) {
			present, leaving, err := clusters.List(ctx, c.Actor)
			if err != nil {
				return nil, err
			}
			page, err := pageOf(*in, present, func(c cluster.Cluster) string { return c.Name })
			return answer(clusterList{page.Items, leaving, clusters.Connectors.Image, More{page.Next}}, err)
		})
	route(a, creates(workspace+"/clusters", "Add a cluster, with a kubeconfig or for a connector"),
		func(ctx context.Context, c call, in *body[cluster.Draft]) (*body[oneCluster], error) {
			if !in.Body.Connector {
				return one(clusters.Create(ctx, c.Actor, c.Now, in.Body))
			}
			made, ticket, err := clusters.CreateForConnector(ctx, c.Actor, c.Now, in.Body)
			return answer(oneCluster{Cluster: made, Connector: &ticket}, err)
		})
	route(a, creates(workspace+"/clusters/{id}/connector-token", "Make a token that takes over once it connects"),
		func(ctx context.Context, c call, in *byID) (*body[oneTicket], error) {
			ticket, err := clusters.NewTicket(ctx, c.Actor, c.Now, in.ID)
			return answer(oneTicket{ticket}, err)
		})
	route(a, op(http.MethodPost, workspace+"/clusters/{id}/rebuilt",
		"Let in a connector that stands in a rebuilt cluster"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, clusters.ConfirmRebuilt(ctx, c.Actor, c.Now, in.ID)
		})
	route(a, op(http.MethodGet, workspace+"/clusters/{id}", "Show a cluster and the foreign bindings found in it"),
		func(ctx context.Context, c call, in *byID) (*body[oneCluster], error) {
			found, foreign, err := clusters.Get(ctx, c.Actor, in.ID)
			return answer(oneCluster{Cluster: found, ForeignBindings: foreign}, err)
		})
	route(a, op(http.MethodPatch, workspace+"/clusters/{id}", "Change a cluster's labels, protection or credential"),
		func(ctx context.Context, c call, in *clusterChange) (*body[oneCluster], error) {
			if in.DryRun {
				marked, shift, err := clusters.PreviewMarks(ctx, c.Actor, c.Now, in.ID, in.Body.Marks)
				return answer(oneCluster{Cluster: marked, Shift: shift}, err)
			}
			changed, shift, err := clusters.Change(ctx, c.Actor, c.Now, in.ID, in.Body)
			return answer(oneCluster{Cluster: changed, Shift: shift}, err)
		})
	route(a, op(http.MethodPost, workspace+"/clusters/{id}/check", "Check a cluster and repair its bindings now"),
		func(ctx context.Context, c call, in *byID) (*body[oneCluster], error) {
			return one(clusters.CheckNow(ctx, c.Actor, c.Now, in.ID))
		})
	route(a, op(http.MethodDelete, workspace+"/clusters/{id}", "Delete a cluster and revoke its grants"),
		func(ctx context.Context, c call, in *clusterDeletion) (*none, error) {
			return nil, clusters.Delete(ctx, c.Actor, c.Now, in.ID, in.Force)
		})
}
