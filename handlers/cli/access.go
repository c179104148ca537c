package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/client/kubeconfig"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

// Access is the flags that name a role on some namespaces of some clusters.
type Access struct {
	Cluster         string   `placeholder:"NAME" predictor:"clusters" help:"The cluster."`
	ClusterSelector string   `short:"l" placeholder:"SELECTOR" help:"In place of --cluster: all that match, such as env=prod."`
	Role            string   `placeholder:"NAME" predictor:"roles" help:"The role, such as viewer or developer."`
	Namespace       []string `short:"n" aliases:"namespaces" placeholder:"NAME" predictor:"namespaces" help:"The namespace, '*' for the whole cluster, or a list such as 'payments-*,shared'."`
	Cleanup         *bool    `help:"With --no-cleanup, the tokens, bindings and debugging pods that are made stay when the access ends." negatable:""`
	StartsAt        string   `placeholder:"TIME" help:"Start later, such as '2030-01-31 22:00' in your zone."`
}

func (a Access) namespaces() string {
	return strings.Join(scope.Split(strings.Join(a.Namespace, ",")), ", ")
}

func (a Access) asked() grant.Access {
	asked := grant.Typed(a.Cluster, a.ClusterSelector, a.Role, a.namespaces())
	asked.Cluster = a.Cluster // so that the server refuses both at once
	return asked
}

// names reports whether the flags that were given, and an id if one was, fit a grant.
func (a Access) names(g grant.Grant, id string) bool {
	fits := func(typed string, values ...string) bool {
		return typed == "" || slices.Contains(values, input.Fold(typed))
	}
	return fits(id, g.ID.String(), shortID(g.ID)) && fits(a.Role, g.Role) && fits(a.namespaces(), g.Namespace) &&
		(fits(a.Cluster, g.Clusters...) || fits(a.Cluster, g.Cluster)) &&
		(a.ClusterSelector == "" || scope.Parsed(a.ClusterSelector).String() == g.ClusterSelector)
}

// inCurrentContext fills in the cluster and the namespace that kubectl would use, where no flag names one.
func (a Access) inCurrentContext(session *apiclient.Session) Access {
	cluster, namespace := currentContext(session)
	if a.Cluster+a.ClusterSelector == "" {
		a.Cluster = cluster
	}
	if a.Namespace == nil && cluster != "" && input.Fold(a.Cluster) == cluster {
		a.Namespace = []string{namespace}
	}
	return a
}

// currentContext gives kubectl's cluster and namespace, or nothing unless its context is one of the session's.
func currentContext(session *apiclient.Session) (cluster, namespace string) {
	file, err := kubeconfig.Load()
	if err != nil {
		return "", ""
	}
	mark := file.Current()
	if mark.URL != session.URL || session.Tenant != "" && mark.Tenant != session.Tenant {
		return "", ""
	}
	return mark.Cluster, file.CurrentNamespace()
}

func (a Access) whole() bool {
	return a.Cluster+a.ClusterSelector != "" && a.Role != "" && a.namespaces() != ""
}

// moment reads a flag's time, in the machine's zone unless it names one. It is nil for a flag that was not given.
func moment(flag, typed string) (*time.Time, error) {
	typed = strings.TrimSpace(typed)
	if typed == "" {
		return nil, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, typed, time.Local); err == nil {
			return &t, nil
		}
	}
	return nil, fmt.Errorf("write %s like '2030-01-31 22:00', or 2030-01-31T22:00:00Z", flag)
}

// Choices completes the names of one kind: clusters, roles or namespaces. A shell has nowhere to show a failure, so
// there are no names then.
func Choices(ctx context.Context, kind string) []string {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	session, err := Target{}.session()
	if err != nil {
		return nil
	}
	all, _ := apiclient.Get[map[string][]string](ctx, session, "/me/choices")
	return slices.DeleteFunc(all[kind], func(name string) bool {
		_, err := input.Label("", name)
		return err != nil
	})
}

// collect reads every page of one of the API's lists. The path must have a query.
func collect[T any](ctx context.Context, session *apiclient.Session, path, collection string) ([]T, error) {
	all := []T{}
	for cursor := ""; ; {
		page, err := apiclient.Get[map[string]json.RawMessage](ctx, session, path+"&limit=500&cursor="+cursor)
		if err != nil {
			return nil, err
		}
		var items []T
		if err := json.Unmarshal(page[collection], &items); err != nil && page[collection] != nil {
			return nil, fmt.Errorf("read the list of %s: %w", collection, err)
		}
		all = append(all, items...)
		if page["next_cursor"] == nil {
			return all, nil
		} else if err := json.Unmarshal(page["next_cursor"], &cursor); err != nil {
			return nil, fmt.Errorf("read the cursor of the list of %s: %w", collection, err)
		}
	}
}

// shortID is as much of an id as the tables show, and the commands take.
func shortID(id uuid.UUID) string { return id.String()[:8] }

// only gives the one thing that a command is about. Of several it lists some.
func only[T any](found []T, what string, describe func(T) string) (one T, err error) {
	switch len(found) {
	case 0:
		return one, fmt.Errorf("no %s matches", what)
	case 1:
		return found[0], nil
	}
	return one, fmt.Errorf("more than one %s matches; give the id of one:\n%s", what,
		strings.Join(paging.Map(found[:min(len(found), 20)], describe), "\n"))
}
