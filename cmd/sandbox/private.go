package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/kube/connector"
	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
)

// connectPrivate runs a connector beside the second cluster, and returns once it has connected.
func connectPrivate(
	ctx context.Context, kube *kubecluster.Cluster, ticket connector.Ticket, dir string, log *slog.Logger,
) (stop func(), err error) {
	config := connector.Config{
		URL: ticket.URL, Token: ticket.Token, CA: filepath.Join(dir, "gateway.pem"), Kubeconfig: kube.Admin.Kubeconfig,
		Settings: ceiling.Settings{Roles: "view,edit", ClusterWideRoles: "none", DenyNamespaces: "curfew-system,kube-*"},
	}
	if err := os.WriteFile(config.CA, []byte(ticket.CA), 0o600); err != nil {
		return nil, err
	}
	running, err := connector.New(config, log)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan error)
	go func() { ended <- running.Run(ctx, ctx) }()
	if err := wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, true,
		func(context.Context) (bool, error) { return running.Connected(), nil }); err != nil {
		cancel()
		return nil, errors.Join(err, <-ended)
	}
	return func() {
		cancel()
		if err := <-ended; err != nil {
			log.Warn("the connector failed", "error", err)
		}
	}, nil
}
