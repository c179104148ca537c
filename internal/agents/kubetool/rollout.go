package kubetool

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Phase is how far a rollout has come.
type Phase string

// A kind that counts no updated replicas is Uncounted, and has only its conditions.
const (
	Complete    Phase = "complete"
	Progressing Phase = "in progress"
	Stalled     Phase = "failed"
	Paused      Phase = "paused"
	Uncounted   Phase = "unknown"
)

// Rollout is the state of a workload.
type Rollout struct {
	Phase                            Phase
	Desired, Updated, Available, Old int64
	Conditions                       []Condition
}

// Condition is one of an object's status conditions.
type Condition struct{ Type, Status, Reason, Message string }

// Rollout reads a Deployment, a StatefulSet, a DaemonSet, or any kind whose status is shaped like theirs.
func (c *Client) Rollout(ctx context.Context, ref Ref) (Rollout, error) {
	where, live, err := c.find(ctx, ref)
	if err != nil {
		return Rollout{}, err
	}
	return rolloutOf(where.Resource, live), nil
}

func rolloutOf(resource Resource, o *object) (r Rollout) {
	spec, status := entries(o, "spec"), entries(o, "status")
	count := func(name string) int64 {
		n, _ := status[name].(int64)
		return n
	}
	conditions, _ := status["conditions"].([]any)
	for _, entry := range conditions {
		fields, _ := entry.(map[string]any)
		text := func(name string) string {
			s, _ := fields[name].(string)
			return s
		}
		r.Conditions = append(r.Conditions, Condition{text("type"), text("status"), text("reason"), text("message")})
	}
	var counted bool
	r.Desired, counted = spec["replicas"].(int64)
	r.Updated, r.Available = count("updatedReplicas"), count("availableReplicas")
	r.Old = count("replicas") - r.Updated
	switch {
	case resource.keepsItsPods():
		r.Updated, r.Old = count("replicas"), 0
	case o.GetKind() == "DaemonSet":
		counted, r.Desired = true, count("desiredNumberScheduled")
		r.Updated, r.Available = count("updatedNumberScheduled"), count("numberAvailable")
		r.Old = count("currentNumberScheduled") - r.Updated
	case resource.Group != "apps" && status["updatedReplicas"] == nil:
		counted = false // of a built-in kind it would mean zero
	}
	// A StatefulSet keeps the pods below its partition on the old revision on purpose.
	spared, _, _ := unstructured.NestedInt64(spec, "updateStrategy", "rollingUpdate", "partition")
	observed, tracked := status["observedGeneration"].(int64)
	behind := tracked && observed < o.GetGeneration()
	switch {
	case !counted:
		r.Phase = Uncounted
	case spec["paused"] == true:
		r.Phase = Paused
	case !behind && slices.ContainsFunc(r.Conditions, func(c Condition) bool {
		return c.Reason == "ProgressDeadlineExceeded"
	}):
		r.Phase = Stalled
	case behind || r.Updated < r.Desired-spared || r.Old > spared || r.Available < r.Desired:
		r.Phase = Progressing
	default:
		r.Phase = Complete
	}
	return r
}
