package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/client/enrol"
	"github.com/curfew/curfew/internal/client/kubeconfig"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
)

const clustersPath = "/tenants/me/clusters"

// ClusterAdd is `curfew cluster add`.
type ClusterAdd struct {
	Name          string `arg:"" help:"The cluster's name in Curfew."`
	Target        `embed:""`
	Context       string  `placeholder:"NAME" help:"The kubectl context to use. Default: the current one."`
	Server        string  `placeholder:"URL" help:"Where Curfew reaches the API server. Default: where you do."`
	TLSServerName *string `name:"tls-server-name" placeholder:"NAME" help:"The name in the API server's certificate. Default: the context's."`
	ProxyURL      *string `placeholder:"URL" help:"The proxy that Curfew goes through; empty for none. Default: the context's."`
	Replace       bool    `help:"Allow a cluster of this name to move to another server, or to a rebuilt cluster, with its grants."`
	Yes           bool    `short:"y" help:"Do not ask."`

	Connector bool             `group:"Connector" help:"Install a connector, which dials out, instead of giving Curfew a credential."`
	Image     string           `group:"Connector" help:"Curfew's container image. Default: the installed one, or the one that the server suggests."`
	Wait      time.Duration    `group:"Connector" default:"20s" help:"How long to wait for it to connect."`
	Ceiling   ceiling.Settings `embed:""`
}

// Help gives examples.
func (ClusterAdd) Help() string {
	return "Examples:\n\n\tcurfew cluster add prod --connector --roles view,edit --cluster-wide-roles none\n" +
		"\tcurfew cluster add prod --context eks-prod --server https://10.0.0.1 --tls-server-name kubernetes --yes"
}

// Run makes the ServiceAccount and registers the cluster, or leaves both as they were.
func (c *ClusterAdd) Run(ctx context.Context) (err error) {
	c.Name, err = input.Label("NAME", c.Name)
	if err != nil {
		return err
	}
	session, err := c.session()
	if err != nil {
		return err
	}
	if err := mustBeAdmin(ctx, session); err != nil {
		return err
	}
	own, reach, err := c.readContext()
	if err != nil {
		return err
	}
	known, image, err := c.registered(ctx, session)
	switch {
	case err != nil:
		return err
	case c.Connector && (c.Server != "" || c.TLSServerName != nil || c.ProxyURL != nil):
		return errors.New("--server, --tls-server-name and --proxy-url say how Curfew dials a cluster, and a connector " +
			"dials Curfew")
	case c.Connector:
		return c.addConnector(ctx, session, own, known, image)
	case c.Image != "" || c.Ceiling != ceiling.Settings{}:
		return errors.New("an image and a ceiling are a connector's; pass --connector")
	case known != nil && known.Connection == cluster.ViaConnector && !c.Replace:
		return fmt.Errorf("%s has a connector; pass --connector to renew it, or --replace to give Curfew a credential "+
			"with no ceiling instead", c.Name)
	}
	if known != nil && !strings.EqualFold(known.Server, reach.Server) && !c.Replace {
		return fmt.Errorf("%s is already the cluster at %s; give that as --server, choose another name, or pass "+
			"--replace to move it and its grants to %s", c.Name, known.Server, reach.Server)
	}
	plan, err := enrol.Look(ctx, own, cluster.Manifest)
	if err != nil {
		return fmt.Errorf("the context %s does not work as a cluster admin's: %w", c.Context, err)
	}
	c.describe(plan, own, reach, session)
	if !c.Yes {
		if err := confirm(ctx, "Go ahead?"); err != nil {
			return err
		}
	}
	token, err := plan.Apply(ctx)
	if err == nil {
		err = c.register(ctx, session, known, reach, token)
	}
	if err != nil {
		removed, undoErr := plan.Undo(ctx)
		if removed > 0 {
			say("Removed the %d objects that were just made.", removed)
		}
		return errors.Join(err, undoErr)
	}
	c.sayReady(session)
	return nil
}

func (c *ClusterAdd) sayReady(session *apiclient.Session) {
	say("%s is ready. Grant access at %s/admin/grants/new, and run `curfew kubeconfig` to get its context.",
		c.Name, session.URL)
}

func mustBeAdmin(ctx context.Context, session *apiclient.Session) error {
	me, err := apiclient.Get[struct{ Account account.Account }](ctx, session, "/me")
	if err != nil {
		return err
	}
	return actor.Actor{Role: me.Account.Role}.MayManage()
}

// readContext gives how the admin reaches the cluster, and how Curfew will.
func (c *ClusterAdd) readContext() (own *rest.Config, reach *clientcmdapi.Cluster, err error) {
	file, err := kubeconfig.Load()
	if err != nil {
		return nil, nil, err
	}
	c.Context = cmp.Or(strings.TrimSpace(c.Context), file.CurrentName())
	switch {
	case c.Context == "":
		return nil, nil, errors.New("kubectl has no current context; name one with --context")
	case file.MarkOf(c.Context) != kubeconfig.Mark{}:
		return nil, nil, fmt.Errorf("the context %s goes through Curfew; name the cluster's own with --context", c.Context)
	}
	config, err := clientcmd.NewDefaultClientConfigLoadingRules().Load()
	if err != nil {
		return nil, nil, err
	}
	config.CurrentContext = c.Context
	if err := clientcmdapi.MinifyConfig(config); err != nil {
		return nil, nil, err
	}
	own, err = clientcmd.NewDefaultClientConfig(*config, nil).ClientConfig()
	if err != nil {
		return nil, nil, err
	}
	if err := rest.LoadTLSFiles(own); err != nil {
		return nil, nil, err
	}
	return own, &clientcmdapi.Cluster{
		Server:        serverURL(cmp.Or(strings.TrimSpace(c.Server), own.Host)),
		TLSServerName: strings.TrimSpace(*cmp.Or(c.TLSServerName, &own.ServerName)),
		ProxyURL:      strings.TrimSpace(*cmp.Or(c.ProxyURL, &config.Clusters[config.Contexts[c.Context].Cluster].ProxyURL)),

		CertificateAuthorityData: own.CAData, InsecureSkipTLSVerify: own.Insecure,
	}, nil
}

// serverURL takes an address without a scheme, as kubectl does.
func serverURL(typed string) string {
	if !strings.Contains(typed, "://") {
		typed = "https://" + typed
	}
	return strings.TrimRight(typed, "/")
}

// registered gives the cluster of this name, or nil, and the image that the server suggests for connectors.
func (c *ClusterAdd) registered(
	ctx context.Context, session *apiclient.Session,
) (known *cluster.Cluster, image string, err error) {
	list, err := apiclient.Get[struct {
		Clusters []cluster.Cluster
		Image    string `json:"connector_image"`
	}](ctx, session, clustersPath)
	if at := slices.IndexFunc(list.Clusters, func(one cluster.Cluster) bool { return one.Name == c.Name }); at >= 0 {
		known = &list.Clusters[at]
		known.Server = strings.TrimRight(known.Server, "/")
	}
	return known, list.Image, err
}

func (c *ClusterAdd) describe(
	plan *enrol.Plan, own *rest.Config, reach *clientcmdapi.Cluster, session *apiclient.Session,
) {
	say("In the context %s (%s):", c.Context, own.Host)
	for _, o := range plan.Objects {
		if o.Exists {
			say("  keep    %s", o)
		} else {
			say("  create  %s", o)
		}
	}
	say("That ServiceAccount may impersonate anyone and bind any role. Its token goes to %s,", session.URL)
	say("which will reach the cluster %s at %s.", c.Name, reach.Server)
	if proxy, err := url.Parse(reach.ProxyURL); err == nil && reach.ProxyURL != "" {
		say("It will go through the proxy %s.", proxy.Redacted())
	}
	if plan.Revives() {
		warn("The token will most likely be the same as before. To replace one that leaked, delete the ServiceAccount too.")
	}
	if reach.InsecureSkipTLSVerify {
		warn("The context does not check the cluster's certificate, and neither will Curfew.")
	}
}

func (c *ClusterAdd) register(
	ctx context.Context, session *apiclient.Session, known *cluster.Cluster, reach *clientcmdapi.Cluster, token string,
) error {
	text, err := clientcmd.Write(clientcmdapi.Config{
		CurrentContext: c.Context,
		Contexts:       map[string]*clientcmdapi.Context{c.Context: {Cluster: c.Name, AuthInfo: c.Name}},
		Clusters:       map[string]*clientcmdapi.Cluster{c.Name: reach},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{c.Name: {Token: token}},
	})
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // the answer decides whether the objects stay
	if known != nil {
		err = c.replace(ctx, session, known, string(text))
	} else {
		_, err = apiclient.Send[apiclient.Nothing](ctx, session, http.MethodPost, clustersPath, cluster.Draft{
			Name: c.Name, Kubeconfig: string(text),
		})
		if apiclient.IsTransient(err) {
			if made, _, _ := c.registered(ctx, session); made != nil {
				return nil // only the answer was lost
			}
		}
	}
	if apiclient.StatusOf(err) == http.StatusUnprocessableEntity && apiclient.FieldOf(err) != cluster.RebuiltField {
		say("Curfew's own check of the cluster failed. If it reaches the cluster otherwise than you do, pass " +
			"--server, --tls-server-name or --proxy-url.")
	}
	return err
}

// replace shows the grants before it lets them go to a cluster that Curfew does not recognise.
func (c *ClusterAdd) replace(
	ctx context.Context, session *apiclient.Session, known *cluster.Cluster, file string,
) error {
	send := func(rebuilt bool) error {
		_, err := apiclient.Send[apiclient.Nothing](ctx, session, http.MethodPatch, clustersPath+"/"+known.ID.String(),
			cluster.Replacement{Kubeconfig: file, Rebuilt: rebuilt})
		return err
	}
	err := send(false)
	if apiclient.FieldOf(err) != cluster.RebuiltField {
		return err
	} else if !c.Replace {
		return fmt.Errorf("%w\nPass --replace to confirm it", err)
	}
	say("%v", err)
	if !c.Yes {
		if err := confirm(ctx, "Was it rebuilt?"); err != nil {
			return err
		}
	}
	return send(true)
}
