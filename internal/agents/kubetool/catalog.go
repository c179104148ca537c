package kubetool

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	discoveryv2 "k8s.io/api/apidiscovery/v2"

	"github.com/curfew/curfew/internal/platform/fault"
)

const (
	catalogLifetime = time.Minute
	// The beta, which Kubernetes 1.27 to 1.29 serve, has the same shape.
	aggregated = jsonType + ";g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList," +
		jsonType + ";g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,"
)

// Catalogs remembers briefly which resources each cluster serves. That is the same for all its callers.
type Catalogs struct {
	mu        sync.Mutex // guards byCluster
	byCluster map[uuid.UUID][]Resource
}

func (c *Catalogs) get(id uuid.UUID) []Resource {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byCluster[id]
}

func (c *Catalogs) keep(id uuid.UUID, resources []Resource) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byCluster == nil {
		c.byCluster = map[uuid.UUID][]Resource{}
	}
	if c.byCluster[id] == nil {
		time.AfterFunc(catalogLifetime, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			delete(c.byCluster, id)
		})
	}
	c.byCluster[id] = resources
}

// discover asks for every version of every resource, in the cluster's order of preference.
func (c *Client) discover(ctx context.Context) (all []Resource, err error) {
	for _, root := range []string{"/api", "/apis"} {
		list, err := fetch[discoveryv2.APIGroupDiscoveryList](ctx, c, request{path: root, accept: aggregated})
		if err != nil {
			return nil, err
		} else if list.Kind != "APIGroupDiscoveryList" {
			return nil, fault.New(fault.Upstream, "tool.old_cluster")
		}
		for _, group := range list.Items {
			for _, version := range group.Versions {
				for _, r := range version.Resources {
					if r.ResponseKind == nil || r.ResponseKind.Kind == "" {
						continue // it has nothing but subresources
					}
					all = append(all, Resource{
						Group: group.Name, Version: version.Version, Plural: r.Resource,
						Singular: r.SingularResource, Kind: r.ResponseKind.Kind,
						ShortNames: r.ShortNames, Verbs: r.Verbs, Namespaced: r.Scope == discoveryv2.ScopeNamespace,
						scalable: slices.ContainsFunc(r.Subresources, func(s discoveryv2.APISubresourceDiscovery) bool {
							return s.Subresource == scaleSubresource
						}),
					})
				}
			}
		}
	}
	c.Catalogs.keep(c.ClusterID, all)
	return all, nil
}

// lookUp asks the cluster again before it gives up, since a CRD may just have been made.
func (c *Client) lookUp(ctx context.Context, pick func([]Resource) (Resource, error)) (Resource, error) {
	if found, err := pick(c.Catalogs.get(c.ClusterID)); err == nil {
		return found, nil
	}
	all, err := c.discover(ctx)
	if err != nil {
		return Resource{}, err
	}
	return pick(all)
}

// Resources lists what the cluster serves, each in its preferred version.
func (c *Client) Resources(ctx context.Context) ([]Resource, error) {
	all, err := c.discover(ctx)
	return preferred(all), err
}

func preferred(all []Resource) (found []Resource) {
	seen := map[string]bool{}
	for _, r := range all {
		if !seen[r.Name()] {
			found, seen[r.Name()] = append(found, r), true
		}
	}
	return found
}
