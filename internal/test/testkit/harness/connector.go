package harness

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/kube/connector"
)

// Ticketed is the answer of a route that makes a connector's token.
type Ticketed struct {
	Cluster   cluster.Cluster
	Connector connector.Ticket
}

// AddConnectorCluster registers a cluster that waits for its connector.
func (c *Client) AddConnectorCluster(name string) Ticketed {
	c.curfew.t.Helper()
	return Decode[Ticketed](c.Create("/tenants/me/clusters", JSON(cluster.Draft{Name: name, Connector: true})))
}

// ConnectorConfig writes the files of a connector that reaches its cluster with kubeconfig.
func ConnectorConfig(t testing.TB, ticket connector.Ticket, kubeconfig string) connector.Config {
	t.Helper()
	dir := t.TempDir()
	config := connector.Config{
		URL: ticket.URL, Token: ticket.Token, CA: filepath.Join(dir, "ca.pem"), Kubeconfig: filepath.Join(dir, "kubeconfig"),
		Settings: ceiling.Settings{Roles: "any", ClusterWideRoles: "any", DenyNamespaces: "none"},
	}
	for name, text := range map[string]string{config.CA: ticket.CA, config.Kubeconfig: kubeconfig} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return config
}

// Connector runs in the test's own process.
type Connector struct {
	*connector.Connector
	Log *Log
	// Stop is what SIGTERM does, and waits for the end.
	Stop func()
}

// StartConnector runs one until the test ends, without waiting for it to connect.
func StartConnector(t testing.TB, config connector.Config) *Connector {
	t.Helper()
	c := &Connector{Log: &Log{}}
	var err error
	c.Connector, err = connector.New(config, slog.New(slog.NewTextHandler(c.Log, nil)))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- c.Run(ctx, context.Background()) }()
	c.Stop = sync.OnceFunc(func() {
		if cancel(); <-ended != nil || t.Failed() {
			t.Error("the connector's log:\n" + c.Log.String())
		}
	})
	t.Cleanup(c.Stop)
	return c
}

// Connect is StartConnector, and waits until Curfew has put it in service.
func Connect(t testing.TB, config connector.Config) *Connector {
	t.Helper()
	c := StartConnector(t, config)
	Eventually(t, "the connector to connect", c.Connected)
	return c
}

// ConnectorEnv is config as variables, apart from the kubeconfig.
func ConnectorEnv(config connector.Config) []string {
	return append(config.Variables(),
		"CURFEW_CONNECTOR_URL="+config.URL, "CURFEW_CONNECTOR_TOKEN="+config.Token, "CURFEW_CONNECTOR_CA="+config.CA,
		"CURFEW_CONNECTOR_LISTEN="+config.Listen)
}

// SpawnConnector runs curfew connector in a process of its own until the test ends, and waits for it to connect.
func SpawnConnector(t testing.TB, config connector.Config, env ...string) *Process {
	t.Helper()
	return RunUntil(t, Command(t, append(ConnectorEnv(config), env...), "connector", "--kubeconfig", config.Kubeconfig),
		"msg=connected")
}
