package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/client/kubeconfig"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/wire"
)

// Kubeconfig is `curfew kubeconfig`.
type Kubeconfig struct {
	Target `embed:""`
}

// Help gives examples.
func (Kubeconfig) Help() string {
	return "Examples:\n\n\tcurfew kubeconfig\n\tKUBECONFIG=~/.kube/work curfew kubeconfig"
}

// Run merges the contexts again. A person's own sign-in comes before a CURFEW_TOKEN, or their contexts would stop
// working in every other terminal.
func (c *Kubeconfig) Run(ctx context.Context) error {
	session, err := c.stored()
	if variable("CURFEW_BOT") != "" || err != nil && inEnvironment() {
		session, err = c.fromEnvironment()
	}
	if err != nil {
		return err
	}
	return showContexts(ctx, session)
}

func listContexts(ctx context.Context, session *apiclient.Session) ([]wire.KubeContext, error) {
	list, err := apiclient.Get[struct{ Contexts []wire.KubeContext }](ctx, session, "/me/contexts")
	return list.Contexts, err
}

// showContexts merges them into the kubeconfig and prints their names.
func showContexts(ctx context.Context, session *apiclient.Session) error {
	contexts, err := listContexts(ctx, session)
	if err != nil {
		return err
	}
	program, err := ownPath()
	if err != nil {
		return err
	}
	file, err := kubeconfig.Edit()
	if err != nil {
		return err
	}
	owner, flags, err := pluginFor(ctx, session)
	if err != nil {
		return err
	}
	merged := file.Merge(owner, program, contexts, flags...)
	if err := file.Save(); err != nil {
		return err
	}
	if len(merged) == 0 {
		say(
			"The workspace has no cluster yet. An admin adds one with `curfew cluster add NAME`; then run `curfew kubeconfig`.",
		)
		return nil
	}
	rows := [][]string{{"CONTEXT", "CLUSTER", "NAMESPACE"}}
	for _, m := range merged {
		if m.Bypassed {
			warn("Your context %q bypasses Curfew, and was left as it is. Curfew's is %q.", m.Cluster, m.Name)
		}
		rows = append(rows, []string{plain(m.Name), plain(m.Cluster), plain(m.Namespace)})
	}
	if err := printTable(rows); err != nil {
		return err
	}
	if file.Current().Owner() == owner {
		say("The current context is %s. Try: kubectl get pods", file.CurrentName())
	} else {
		say("The current context is still %s. To switch: kubectl config use-context %s",
			file.CurrentName(), merged[wire.FirstUsable(contexts)].Name)
	}
	return nil
}

// ownPath is absolute, because desktop clients start plugins with a short PATH. Links are not followed,
// so that it outlives a package manager's upgrade.
func ownPath() (string, error) {
	path, err := exec.LookPath(os.Args[0])
	if err != nil {
		return os.Executable()
	}
	return filepath.Abs(path)
}

// pluginFor gives the workspace and the flags with which `curfew token` uses the same credential as the session.
func pluginFor(ctx context.Context, session *apiclient.Session) (apiclient.Address, []string, error) {
	if session.Stored() {
		return session.Address, nil, nil
	}
	me, err := apiclient.Get[struct{ Tenant string }](ctx, session, "/me/sign-in")
	return apiclient.Address{URL: session.URL, Tenant: me.Tenant}, []string{"--from-environment"}, err
}

// overlayContext writes into dir a context on the cluster that some access names, and gives the variable that makes a
// command use it. For a selector there is none.
func overlayContext(ctx context.Context, session *apiclient.Session, dir string, on grant.Access) ([]string, error) {
	if on.Selector != "" {
		return nil, nil
	}
	contexts, err := listContexts(ctx, session)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(contexts, func(c wire.KubeContext) bool { return c.Cluster == input.Fold(on.Cluster) })
	if at < 0 {
		return nil, fmt.Errorf("the workspace has no cluster %q", on.Cluster)
	}
	program, err := ownPath()
	if err != nil {
		return nil, err
	}
	owner, flags, err := pluginFor(ctx, session)
	if err != nil {
		return nil, err
	}
	file, err := kubeconfig.Load()
	if err != nil {
		return nil, err
	}
	namespace := strings.TrimPrefix(input.Fold(on.Namespace), input.WholeCluster)
	files, err := file.WriteOverlay(filepath.Join(dir, "config"), owner, program, contexts[at], namespace, flags...)
	return []string{"KUBECONFIG=" + files}, err
}
