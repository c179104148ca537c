// Package e2e tests Curfew as its users meet it. All tests share one PostgreSQL server, one cluster and
// one Chromium, each started by the first test that asks; every test has its own database and namespaces.
package e2e

import (
	"context"
	"os"
	"sync"
	"testing"

	"github.com/curfew/curfew/internal/test/testkit/browser"
	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
)

var shared struct {
	once    sync.Once
	cluster *kubecluster.Cluster
	err     error
}

func TestMain(m *testing.M) {
	os.Exit(pgtest.Main(m, browser.Stop, func() {
		if shared.cluster != nil {
			shared.cluster.Stop()
		}
	}))
}

func sharedCluster(t testing.TB) *kubecluster.Cluster {
	t.Helper()
	shared.once.Do(func() { shared.cluster, shared.err = kubecluster.Start(context.Background()) })
	must(t, shared.err)
	return shared.cluster
}

// newPod runs a pod named "web" in a namespace of its own.
func newPod(t testing.TB) *kubecluster.Pod {
	t.Helper()
	pod, err := sharedCluster(t).NewPod(t.Context())
	must(t, err)
	return pod
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
