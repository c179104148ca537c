package kubetool

import (
	"context"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
)

// Description is an object with all that bears on how it is doing.
type Description struct {
	Target    string
	YAML      string
	ManagedBy *Deployer
	Rollout   Rollout
	Revisions []Revision
	// Pods are the object itself, or those that it selects, runs or serves as a volume; the likeliest at fault first.
	Pods     []corev1.Pod
	MorePods bool
	// Events are its own and, for a workload, those of its revisions and pods; the newest first.
	Events     []Event
	MoreEvents bool
	// Gaps are why parts of it could not be read. A role may allow an object and not its events.
	Gaps []error
}

// Describe gathers what kubectl describe does, for any kind. A Secret's values are hidden.
func (c *Client) Describe(ctx context.Context, ref Ref) (Description, error) {
	where, live, err := c.find(ctx, ref)
	if err != nil {
		return Description{}, err
	}
	ctx = housekeeping(ctx)
	d := Description{
		Target:    Change{Kind: where.Kind, Namespace: where.namespace, Name: where.name}.Target(),
		ManagedBy: deployerOf(live), Rollout: rolloutOf(where.Resource, live),
	}
	gap := func(err error) {
		if err != nil {
			d.Gaps = append(d.Gaps, err)
		}
	}
	if where.keepsRevisions() {
		d.Revisions, err = c.revisions(ctx, where, live)
		gap(err)
	}
	d.Pods, d.MorePods, err = c.relatedPods(ctx, where, live)
	gap(err)
	gap(d.readEvents(ctx, c, where, podSelector(live) != ""))

	shown := presentable(live, nil)
	shown.SetUID("")
	shown.SetResourceVersion("")
	for _, told := range []string{"conditions", "containerStatuses", "initContainerStatuses"} {
		delete(entries(shown, "status"), told)
	}
	d.YAML, err = asYAML(shown)
	return d, err
}

func (c *Client) relatedPods(ctx context.Context, where objectPath, o *object) (_ []corev1.Pod, more bool, _ error) {
	switch {
	case where.is("", pods.Kind):
		var pod corev1.Pod
		err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &pod)
		return []corev1.Pod{pod}, false, err
	case where.is("", "Node"):
		return c.listPods(ctx, "", url.Values{"fieldSelector": {"spec.nodeName=" + fields.EscapeValue(where.name)}})
	case where.is("", "PersistentVolumeClaim"):
		all, more, err := c.listPods(ctx, where.namespace, url.Values{})
		return slices.DeleteFunc(all, func(pod corev1.Pod) bool {
			return !slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
				return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == where.name
			})
		}), more, err
	}
	return c.podsOf(ctx, where, o)
}

func (d *Description) readEvents(ctx context.Context, c *Client, where objectPath, withPods bool) error {
	about := fields.Set{"involvedObject.kind": where.Kind, "involvedObject.name": where.name}
	withPods = withPods && where.Namespaced
	if withPods {
		about = fields.Set{} // a field selector takes one name only
	}
	found, complete, err := c.events(ctx, objectPath{Resource: events, namespace: where.namespace}, about)
	d.Events, d.MoreEvents = found, err == nil && !complete
	if !withPods {
		return err
	}
	related := map[string]bool{strings.ToLower(where.Kind) + "/" + where.name: true}
	for _, pod := range d.Pods {
		related["pod/"+pod.Name] = true
	}
	for _, revision := range d.Revisions {
		related["replicaset/"+revision.Name] = true
	}
	d.Events = slices.DeleteFunc(found, func(e Event) bool {
		// A pod that is gone is known by its name, which is its ReplicaSet's and a suffix.
		pod, isPod := strings.CutPrefix(e.Object, "pod/")
		return !related[e.Object] && (!isPod || !related["replicaset/"+pod[:max(strings.LastIndex(pod, "-"), 0)]])
	})
	return err
}
