package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
)

const deployment = `---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: %s, name: %s}
spec:
  replicas: %d
  selector: {matchLabels: {app: %[2]s}}
  template:
    metadata: {labels: {app: %[2]s}}
    spec:
      containers: [{name: main, image: "%[4]s", ports: [{containerPort: 80}]}]
`

// workloads gives every pod of the cluster a log that grows and a page on port 80.
type workloads struct {
	kube        *kubecluster.Cluster
	shellTarget string
	serving     map[*kubecluster.Pod]bool
}

func startWorkloads(ctx context.Context, kube *kubecluster.Cluster) (*workloads, error) {
	if err := errors.Join(kube.CreateNamespace(ctx, "apps"), kube.CreateNamespace(ctx, "payments")); err != nil {
		return nil, err
	}
	w := &workloads{kube: kube, shellTarget: "web", serving: map[*kubecluster.Pod]bool{}}
	manifest := ""
	for _, app := range []struct {
		namespace, name, image string
		replicas               int
	}{{
		"apps", "web", "nginx:1.29", 2,
	}, {"apps", "api", "example.com/api:2.4.1", 1}, {"payments", "ledger", "example.com/ledger:1.8.0", 1}} {
		if kube.RunsDeployments() {
			manifest += fmt.Sprintf(deployment, app.namespace, app.name, app.replicas, app.image)
		} else if _, err := kube.RunPod(ctx, app.namespace, app.name, app.image); err != nil {
			return nil, err
		}
	}
	if manifest != "" {
		w.shellTarget = "deploy/web"
		if err := kube.Admin.Apply(ctx, manifest); err != nil {
			return nil, err
		}
		if out, err := kube.Admin.Kubectl(ctx, "wait", "deployments", "--all", "-A",
			"--for=condition=Available", "--timeout=2m").CombinedOutput(); err != nil {
			return nil, fmt.Errorf("start the workloads: %w: %s", err, out)
		}
	}
	w.tick(ctx, time.Now())
	return w, nil
}

// tick leaves whatever fails to the next one.
func (w *workloads) tick(ctx context.Context, now time.Time) {
	var pods corev1.PodList
	if w.kube.Do(ctx, http.MethodGet, "/api/v1/pods", nil, &pods) != nil {
		return
	}
	for _, listed := range pods.Items {
		pod := w.kube.Pod(listed.Namespace, listed.Name)
		pod.Log(fmt.Sprintf("%s GET /orders/%d 200 %dms", now.UTC().Format(time.RFC3339),
			1000+rand.IntN(9000), 2+rand.IntN(40)))
		if w.serving[pod] {
			continue
		}
		if listener, err := pod.Listen(80); err == nil {
			w.serving[pod] = true
			go func() {
				_ = http.Serve(listener, http.HandlerFunc(func(page http.ResponseWriter, _ *http.Request) {
					fmt.Fprintln(page, "Hello from", pod.Name)
				}))
			}()
		}
	}
}
