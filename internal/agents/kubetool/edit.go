package kubetool

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/curfew/curfew/internal/platform/fault"
)

// PlanDelete checks the deletion of one object.
func (c *Client) PlanDelete(ctx context.Context, ref Ref) (*Plan, error) {
	where, live, err := c.find(ctx, ref)
	if err != nil {
		return nil, err
	}
	if err := c.remove(ctx, where, live, true); err != nil {
		return nil, err
	}
	change, err := compare(where, live, nil, nil)
	return c.planOf(step{Change: change, where: where, live: live, send: func(
		ctx context.Context, live *object,
	) (*object, error) {
		return nil, c.remove(ctx, where, live, false)
	}}), err
}

func (c *Client) planOf(s step) *Plan { return &Plan{client: c, steps: []step{s}} }

func (c *Client) remove(ctx context.Context, where objectPath, live *object, dryRun bool) error {
	options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	if dryRun {
		options.DryRun = []string{metav1.DryRunAll}
	} else {
		options.Preconditions = &metav1.Preconditions{
			UID: new(live.GetUID()), ResourceVersion: new(live.GetResourceVersion()),
		}
	}
	body, err := json.Marshal(options)
	if err != nil {
		return err
	}
	// The cluster reads the options in the body alone. The query is for the audit.
	_, err = fetch[struct{}](ctx, c, request{
		method: http.MethodDelete, path: where.path(), query: url.Values{"dryRun": options.DryRun},
		contentType: jsonType, body: body,
	})
	return err
}

const scaleSubresource = "scale"

func (p objectPath) scalePath() string { return p.path() + "/" + scaleSubresource }

// PlanScale checks a change of replicas, through the scale subresource.
func (c *Client) PlanScale(ctx context.Context, ref Ref, replicas int64) (*Plan, error) {
	where, live, err := c.find(ctx, ref)
	if err != nil {
		return nil, err
	} else if !where.scalable {
		return nil, fault.Field("resource", "tool.not_scalable", fault.Args{Name: where.Kind})
	}
	before, err := fetch[map[string]any](ctx, c, request{path: where.scalePath()})
	if err != nil {
		return nil, err
	}
	present, _, _ := unstructured.NestedInt64(before, "spec", "replicas") // a Scale leaves out a zero
	wanted := withField(replicas, "spec", "replicas")
	edit := merging(wanted)
	if _, err := c.patch(ctx, where.scalePath(), edit, nil); err != nil {
		return nil, err
	}
	change, err := compare(where, withField(present, "spec", "replicas"), wanted, nil)
	change.ManagedBy = deployerOf(live)
	if replicas < present && dropsVolumes(live, "whenScaled") {
		change.Loss = LostVolume
	}
	return c.planOf(step{Change: change, where: where, subresource: scaleSubresource, live: live, send: func(
		ctx context.Context, live *object,
	) (*object, error) {
		if _, err := c.patch(ctx, where.scalePath(), edit, live); err != nil {
			return nil, err
		}
		return c.scaled(ctx, where, live)
	}}), err
}

// errUnobserved says that a write was made, and that what it left could not be read.
var errUnobserved = fault.New(fault.Upstream, "tool.unobserved")

// scaled gives the object as scaling left it. The cluster answers with a Scale, which does not say where in the
// spec a custom kind keeps its replicas.
func (c *Client) scaled(ctx context.Context, where objectPath, before *object) (*object, error) {
	now, err := c.current(housekeeping(ctx), where)
	if err != nil || now == nil || now.GetUID() != before.GetUID() || now.GetGeneration() > before.GetGeneration()+1 {
		return nil, errUnobserved
	}
	after := before.DeepCopy()
	after.Object["spec"] = now.Object["spec"]
	return after, nil
}

// PlanRestart checks what kubectl rollout restart does: it stamps the pod template.
func (c *Client) PlanRestart(ctx context.Context, ref Ref, stamp time.Time) (*Plan, error) {
	where, live, err := c.find(ctx, ref)
	switch {
	case err != nil:
		return nil, err
	case entries(live, "spec", "template") == nil || where.keepsItsPods() || where.is("batch", "Job"):
		return nil, fault.Field("resource", "tool.not_restartable", fault.Args{Name: where.Kind})
	case entries(live, "spec")["paused"] == true:
		return nil, fault.New(fault.Conflict, "tool.paused")
	}
	wanted := withField(stamp.UTC().Format(time.RFC3339), "spec", "template", "metadata",
		"annotations", "kubectl.kubernetes.io/restartedAt")
	return c.planEdit(ctx, where, live, merging(wanted))
}

func withField[T string | int64](value T, fields ...string) *object {
	o := &object{Object: map[string]any{}}
	_ = unstructured.SetNestedField(o.Object, value, fields...) // nothing is in the way in an empty object
	return o
}
