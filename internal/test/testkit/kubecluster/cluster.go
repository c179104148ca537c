// Package kubecluster runs a throwaway Kubernetes cluster: a real etcd and kube-apiserver, and a node
// whose pods are not containers. Commands executed in a pod run on this machine as this user, so every
// listener is on loopback and demands a credential.
package kubecluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/curfew/curfew/internal/platform/child"
	"github.com/curfew/curfew/internal/test/testkit/tools"
)

// Cluster is a running cluster.
type Cluster struct {
	URL   string
	CA    []byte // PEM
	Token string // of the user "admin", who may do anything
	Admin *Shell

	dir       string
	programs  tools.Kubernetes
	identity  identity
	client    *http.Client
	processes []*child.Process
	node      *node
	cancel    context.CancelFunc
	loops     sync.WaitGroup
}

// Start returns once pods can run and the view, edit and admin roles have their rules. It installs
// what is missing. ctx bounds the start alone.
func Start(ctx context.Context) (*Cluster, error) {
	programs, err := tools.FindKubernetes(ctx)
	if err != nil {
		return nil, err
	}
	return start(ctx, programs)
}

func start(ctx context.Context, programs tools.Kubernetes) (*Cluster, error) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	for attempt := 1; ; attempt++ {
		c := &Cluster{programs: programs, Token: rand.Text()}
		err := c.boot(ctx)
		if err == nil {
			return c, nil
		}
		c.Stop()
		// Another program can take a port between its choice and its use.
		if !errors.Is(err, errEnded) || attempt == 3 {
			return nil, fmt.Errorf("start a cluster: %w", err)
		}
	}
}

func (c *Cluster) boot(ctx context.Context) (err error) {
	var background context.Context
	background, c.cancel = context.WithCancel(context.Background())
	c.dir, err = os.MkdirTemp("", "curfew-cluster-")
	if err != nil {
		return err
	}
	c.identity, err = newIdentity()
	if err != nil {
		return err
	}
	c.CA = c.identity.certPEM
	if err := c.startControlPlane(ctx); err != nil {
		return err
	}
	if err := c.startControllers(background); err != nil {
		return err
	}
	if err := c.startNode(background); err != nil {
		return err
	}
	return c.await(ctx, c.rolesAggregated)
}

// Stop ends every process of the cluster and deletes its files.
func (c *Cluster) Stop() {
	c.cancel()
	c.loops.Wait()
	if c.node != nil {
		c.node.stop()
	}
	for _, process := range c.processes {
		_ = process.Stop(time.Second)
	}
	if c.client != nil {
		c.client.CloseIdleConnections()
	}
	_ = os.RemoveAll(c.dir)
}

// Config reaches the cluster as its admin, with no client-side rate limit.
func (c *Cluster) Config() *rest.Config {
	return &rest.Config{Host: c.URL, BearerToken: c.Token, QPS: -1, TLSClientConfig: rest.TLSClientConfig{CAData: c.CA}}
}

// Kubeconfig is the admin's, with everything embedded.
func (c *Cluster) Kubeconfig() string { return Kubeconfig(c.URL, c.CA, c.Token) }

func (c *Cluster) file(name string) string { return filepath.Join(c.dir, name) }
