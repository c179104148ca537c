package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/client/enrol"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/kube/connector"
	"github.com/curfew/curfew/internal/kube/tunnel"
)

// withConnector is the answer of both routes that make a connector's token.
type withConnector struct {
	Cluster   cluster.Cluster
	Connector connector.Ticket
}

// addConnector installs a connector, or gives the installed one a new token, image or ceiling.
func (c *ClusterAdd) addConnector(
	ctx context.Context, session *apiclient.Session, own *rest.Config, known *cluster.Cluster, suggestedImage string,
) error {
	install, err := c.planConnector(ctx, own, known, suggestedImage)
	if err != nil {
		return err
	}
	if !c.Yes {
		if err := confirm(ctx, "Go ahead?"); err != nil {
			return err
		}
	}
	var made withConnector
	if known == nil {
		made, err = apiclient.Send[withConnector](ctx, session, http.MethodPost, clustersPath,
			cluster.Draft{Name: c.Name, Connector: true})
	} else {
		made, err = apiclient.Send[withConnector](ctx, session, http.MethodPost,
			clustersPath+"/"+known.ID.String()+"/connector-token", apiclient.Nothing{})
		made.Cluster = *known
	}
	if err != nil {
		return err
	}
	path := clustersPath + "/" + made.Cluster.ID.String()
	install.Ticket = made.Connector
	if install.OnLoopback() {
		warn("The connector will dial %s, which no pod can reach. Start the server with CURFEW_KUBE_PUBLIC_URL and "+
			"CURFEW_KUBE_LISTEN set to an address that the cluster can reach, and run this again.", install.URL)
	}
	plan, err := lookAt(ctx, own, install)
	if err == nil {
		err = plan.Update(ctx)
		if err != nil {
			_, undoErr := plan.Undo(ctx)
			err = errors.Join(err, undoErr)
		}
	}
	if err != nil && known == nil {
		_, undoErr := apiclient.Send[apiclient.Nothing](context.WithoutCancel(ctx), session, http.MethodDelete, path,
			apiclient.Nothing{})
		err = errors.Join(err, undoErr)
	}
	if err != nil {
		return err
	}
	if known != nil && known.Connection == cluster.Direct {
		say("Once the connector has connected, Curfew drops its own credential. Then delete the ClusterRoleBinding "+
			"curfew-gateway, and the ServiceAccount curfew in %s.", connector.Namespace)
	}
	return c.awaitConnector(ctx, session, install, path, session.URL+"/admin/clusters/"+made.Cluster.ID.String())
}

func lookAt(ctx context.Context, own *rest.Config, install connector.Install) (*enrol.Plan, error) {
	manifest, err := install.Manifest()
	if err != nil {
		return nil, err
	}
	return enrol.Look(ctx, own, manifest)
}

// planConnector says what will be done. What no flag gives stays as it is installed.
func (c *ClusterAdd) planConnector(
	ctx context.Context, own *rest.Config, known *cluster.Cluster, suggestedImage string,
) (install connector.Install, err error) {
	install.Token, _ = tunnel.Owner{}.NewToken() // the objects' names do not depend on it
	plan, err := lookAt(ctx, own, install)
	if err != nil {
		return install, fmt.Errorf("the context %s does not work as a cluster admin's: %w", c.Context, err)
	}
	present, err := plan.Installed()
	if err != nil {
		return install, err
	}
	if present.Image != "" && !c.Replace && (known == nil || known.ID.String() != present.ClusterID) {
		return install, fmt.Errorf("the context %s already has a connector, which is not that of %s; pass --replace to "+
			"take it over, or install a second one with the Helm chart", c.Context, c.Name)
	}
	install.Image, err = connector.ImageName(cmp.Or(c.Image, present.Image, suggestedImage))
	if err != nil {
		return install, fmt.Errorf("--%w", err)
	}
	limit := c.Ceiling
	if !strings.EqualFold(limit.DenyNamespaces, "none") { // which lifts the view-only ones too
		limit.ViewOnlyNamespaces = cmp.Or(limit.ViewOnlyNamespaces, present.ViewOnlyNamespaces)
	}
	limit.Roles = cmp.Or(limit.Roles, present.Roles)
	limit.ClusterWideRoles = cmp.Or(limit.ClusterWideRoles, present.ClusterWideRoles)
	limit.DenyNamespaces = cmp.Or(limit.DenyNamespaces, present.DenyNamespaces)
	install.Ceiling, err = limit.Parse()
	if err != nil {
		return install, err
	}
	say("In the context %s (%s):", c.Context, own.Host)
	for _, o := range plan.Objects {
		if o.Exists {
			say("  update  %s", o)
		} else {
			say("  create  %s", o)
		}
	}
	say("The connector runs the image %s and keeps the cluster's credential. Its ceiling:", install.Image)
	limit = install.Ceiling.Settings()
	say("  roles in a namespace:       %s", limit.Roles)
	say("  roles on the whole cluster: %s", limit.ClusterWideRoles)
	say("  namespaces out of reach:    %s", limit.DenyNamespaces)
	say("  namespaces only to view:    %s", limit.ViewOnlyNamespaces)
	if c.Image == "" && suggestedImage != "" && install.Image != suggestedImage {
		warn("The installed image stays, and an earlier release may not enforce all of this ceiling. To upgrade it, "+
			"pass --image %s.", suggestedImage)
	}
	return install, nil
}

// awaitConnector does not fail for a connector that is slow to come, since its image may take minutes to pull.
func (c *ClusterAdd) awaitConnector(
	ctx context.Context, session *apiclient.Session, install connector.Install, path, page string,
) error {
	say("The connector is installed. Waiting up to %s for it to connect.", c.Wait)
	var now cluster.Cluster
	err := wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, c.Wait, true, func(context.Context) (bool, error) {
		found, err := apiclient.Get[withConnector](ctx, session, path)
		now = found.Cluster
		return !now.TokenWaiting && now.Healthy, err
	})
	switch {
	case err == nil:
		if err := confirmCeiling(ctx, session, install, path); err != nil {
			return err
		}
		c.sayReady(session)
	case !wait.Interrupted(err) || ctx.Err() != nil:
		return err
	case now.RefusalText != "":
		return fmt.Errorf("the connector was refused: %s\nIt keeps trying; see %s", now.RefusalText, page)
	default:
		say("It has not connected yet. Follow it at %s, or with: kubectl -n %s logs deployment/%s",
			page, connector.Namespace, connector.Name)
	}
	return nil
}

// ceilingStoredWithin is how long after a connector has connected Curfew may still show the earlier ceiling.
const ceilingStoredWithin = 10 * time.Second

// confirmCeiling fails if the connector allows more than was installed, as an image does that lacks one of the
// settings.
func confirmCeiling(ctx context.Context, session *apiclient.Session, install connector.Install, path string) error {
	var reported ceiling.Ceiling
	enforced := func(context.Context) (bool, error) {
		found, err := apiclient.Get[withConnector](ctx, session, path)
		if found.Cluster.Ceiling != nil {
			reported = *found.Cluster.Ceiling
		}
		return reported.Within(install.Ceiling).Settings() == reported.Settings(), err
	}
	err := wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, ceilingStoredWithin, true, enforced)
	if !wait.Interrupted(err) || ctx.Err() != nil {
		return err
	}
	return fmt.Errorf("the connector has connected, but enforces only %s; run this again with an --image that is "+
		"newer than %s", reported, install.Image)
}
