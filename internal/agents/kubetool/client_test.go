package kubetool

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/curfew/curfew/internal/platform/fault"
)

type silentCluster struct{}

func (silentCluster) RoundTrip(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func TestASlowClusterIsNamedAsTheCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		defer cancel()
		_, err := (&Client{Transport: silentCluster{}, Catalogs: &Catalogs{}}).Get(ctx, Ref{Resource: "pods", Name: "web"})
		if !fault.Is(err, fault.Upstream) || !strings.Contains(err.Error(), "The cluster did not answer") {
			t.Error(err)
		}
	})
}

func TestRolloutPhases(t *testing.T) {
	for body, want := range map[string]Phase{
		"spec: {replicas: 2}, status: {replicas: 2, updatedReplicas: 2, " +
			"availableReplicas: 2}": Complete,
		"spec: {replicas: 2}, status: {replicas: 3, updatedReplicas: 2, " +
			"availableReplicas: 2}": Progressing,
		"spec: {replicas: 2}, status: {replicas: 2, updatedReplicas: 2, " +
			"availableReplicas: 1}": Progressing,
		"spec: {replicas: 2}, status: {replicas: 2, updatedReplicas: 2, availableReplicas: 2, " +
			"observedGeneration: 1}": Progressing,
		"spec: {replicas: 2}, status: {conditions: [{reason: ProgressDeadlineExceeded}]}": Stalled,
		"spec: {replicas: 2, paused: true}":                                               Paused,
		"spec: {}":                                                                        Uncounted,
	} {
		documents, err := parseManifest(
			"{apiVersion: apps/v1, kind: Deployment, metadata: {name: shop, generation: 2}, " + body + "}",
		)
		if err != nil {
			t.Fatal(err)
		}
		if got := rolloutOf(Resource{Group: "apps", Kind: "Deployment"}, documents[0].object).Phase; got != want {
			t.Errorf("%s: %s, want %s", body, got, want)
		}
	}
}

func TestOnlySomeKindsCountUpdatedPods(t *testing.T) {
	set := &object{Object: map[string]any{
		"spec": map[string]any{
			"replicas": int64(2),
		}, "status": map[string]any{"replicas": int64(2), "availableReplicas": int64(2)},
	}}
	if got := rolloutOf(Resource{Group: "apps", Kind: "ReplicaSet"}, set); got.Phase != Complete || got.Old != 0 {
		t.Errorf("got %+v", got)
	}
	if got := rolloutOf(Resource{Group: "monitoring.example", Kind: "Alerter"}, set); got.Phase != Uncounted {
		t.Errorf("a custom kind: got %+v", got)
	}
}
