package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/client/kubeconfig"
	"github.com/curfew/curfew/internal/platform/input"
)

// Token is `curfew token`.
type Token struct {
	Target  `embed:""`
	Cluster string `xor:"for" placeholder:"NAME" help:"Default: that of kubectl's current context, or the only one."`
	API     bool   `xor:"for" help:"Print a JWT for the JSON API instead."`

	FromEnvironment bool `help:"Use CURFEW_TOKEN or CURFEW_BOT, and never a sign-in on this machine."`
}

// Help gives examples.
func (Token) Help() string {
	return "kubectl runs this for you. Example for scripts:\n\n\tcurl -H \"Authorization: Bearer $(curfew " +
		"token --api)\" https://curfew.example.com/me/grants"
}

type execCredential struct {
	APIVersion string     `json:"apiVersion"`
	Kind       string     `json:"kind"`
	Status     execStatus `json:"status"`
}

type execStatus struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expirationTimestamp"`
}

// Run prints an ExecCredential, from the cache if it can.
func (c *Token) Run(ctx context.Context) error {
	open := c.session
	if c.FromEnvironment {
		open = c.fromEnvironment
	}
	session, err := open()
	if err != nil {
		return err
	}
	if c.API {
		return printAPIToken(ctx, session)
	}
	cluster := input.Fold(c.Cluster)
	if cluster == "" {
		cluster, err = defaultCluster(ctx, session)
		if err != nil {
			return err
		}
	}
	// client-go keeps a token until it expires, and comes back sooner only after a 401.
	refused := os.Getenv("KUBERNETES_EXEC_INFO") != "" && session.AskedAgain(os.Getppid(), cluster)
	short, err := session.ClusterToken(ctx, cluster, refused)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(execCredential{kubeconfig.ExecVersion, "ExecCredential", execStatus(short)})
}

// printAPIToken tries the token first, so that a script never gets one whose sign-in has ended.
func printAPIToken(ctx context.Context, session *apiclient.Session) error {
	if _, err := apiclient.Get[apiclient.Nothing](ctx, session, "/me/sign-in"); err != nil {
		return err
	}
	bearer, err := session.APIToken(ctx, "")
	if err == nil {
		_, err = fmt.Println(plain(bearer))
	}
	return err
}

func defaultCluster(ctx context.Context, session *apiclient.Session) (string, error) {
	if file, err := kubeconfig.Load(); err == nil && file.Current().Owner() == session.Address {
		return file.Current().Cluster, nil
	}
	contexts, err := listContexts(ctx, session)
	if err != nil {
		return "", err
	} else if len(contexts) != 1 {
		return "", errors.New("say which cluster, with --cluster NAME")
	}
	return contexts[0].Cluster, nil
}
