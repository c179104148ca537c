package kubetool

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/curfew/curfew/internal/platform/fault"
)

// PlanDelete checks the deletion of one object.
func (c *Client) PlanDelete(ctx context.Context, ref Ref) (*Plan, error) {
	where, live, err := c.find(ctx, ref)
	if err != nil {
		return nil, err
	}
	remove := func(ctx context.Context, options metav1.DeleteOptions) error {
		options.PropagationPolicy = new(metav1.DeletePropagationBackground)
		body, err := json.Marshal(options)
		if err == nil {
			// The cluster reads the options in the body alone. The query is for the audit.
			_, err = fetch[struct{}](ctx, c, request{
				method: http.MethodDelete, path: where.path(), query: url.Values{
					"dryRun": options.DryRun,
				}, contentType: jsonType, body: body,
			})
		}
		return err
	}
	if err := remove(ctx, metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}); err != nil {
		return nil, err
	}
	change, err := describe(where, live, nil, nil)
	return &Plan{client: c, steps: []step{{Change: change, where: where, live: live, send: func(
		ctx context.Context, live *object,
	) error {
		return remove(ctx, metav1.DeleteOptions{
			Preconditions: &metav1.Preconditions{UID: new(live.GetUID()), ResourceVersion: new(live.GetResourceVersion())},
		})
	}}}}, err
}

// PlanScale checks a change of replicas, through the scale subresource.
func (c *Client) PlanScale(ctx context.Context, ref Ref, replicas int64) (*Plan, error) {
	where, live, err := c.find(ctx, ref)
	if err != nil {
		return nil, err
	} else if !where.scalable {
		return nil, fault.Field("resource", "tool.not_scalable", fault.Args{Name: where.Kind})
	}
	before, err := fetch[map[string]any](ctx, c, request{path: where.path() + "/scale"})
	if err != nil {
		return nil, err
	}
	present, _, _ := unstructured.NestedInt64(before, "spec", "replicas") // a Scale leaves out a zero
	wanted := withField(replicas, "spec", "replicas")
	if _, err := c.merge(ctx, where.path()+"/scale", wanted, true); err != nil {
		return nil, err
	}
	change, err := describe(where, withField(present, "spec", "replicas"), wanted, nil)
	return &Plan{
		client: c, steps: []step{{Change: change, where: where, live: live, send: c.merging(where.path()+"/scale", wanted)}},
	}, err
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
	after, err := c.merge(ctx, where.path(), wanted, true)
	if err != nil {
		return nil, err
	}
	change, err := describe(where, live, after, nil)
	return &Plan{
		client: c, steps: []step{{Change: change, where: where, live: live, send: c.merging(where.path(), wanted)}},
	}, err
}

func withField[T string | int64](value T, fields ...string) *object {
	o := &object{Object: map[string]any{}}
	_ = unstructured.SetNestedField(o.Object, value, fields...) // nothing is in the way in an empty object
	return o
}

func (c *Client) merging(path string, patch *object) func(context.Context, *object) error {
	return func(ctx context.Context, live *object) error {
		conditional := patch.DeepCopy()
		conditional.SetResourceVersion(live.GetResourceVersion())
		_, err := c.merge(ctx, path, conditional, false)
		return err
	}
}

func (c *Client) merge(ctx context.Context, path string, patch *object, dryRun bool) (*object, error) {
	body, err := json.Marshal(patch.Object)
	if err != nil {
		return nil, err
	}
	return fetch[*object](ctx, c, request{
		method: http.MethodPatch, path: path, query: writeOptions(dryRun),
		contentType: string(types.MergePatchType), body: body,
	})
}
