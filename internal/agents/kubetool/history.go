package kubetool

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/curfew/curfew/internal/platform/fault"
)

const changeCause = "kubernetes.io/change-cause"

// Revision is one pod template that a workload has had.
type Revision struct {
	Number    int64
	Name      string // of the ReplicaSet or the ControllerRevision that keeps it
	CreatedAt time.Time
	Current   bool
	Ready     string // "1/2", for a Deployment's
	Images    []string
	Cause     string

	template *object
}

// Template is the revision's pod template, as YAML.
func (r Revision) Template() (string, error) { return asYAML(r.template) }

// History lists the revisions of a Deployment, a StatefulSet or a DaemonSet, oldest first.
func (c *Client) History(ctx context.Context, ref Ref) ([]Revision, error) {
	where, live, err := c.find(ctx, ref)
	if err != nil {
		return nil, err
	}
	return c.revisions(checking(ctx), where, live)
}

func (r Resource) keepsRevisions() bool {
	return r.is("apps", "Deployment") || r.is("apps", "StatefulSet") || r.is("apps", "DaemonSet")
}

func (c *Client) revisions(ctx context.Context, where objectPath, workload *object) (all []Revision, err error) {
	if !where.keepsRevisions() {
		return nil, fault.Field("resource", "tool.no_revisions", fault.Args{Name: where.Kind})
	}
	keepers := Resource{Group: "apps", Version: "v1", Plural: "controllerrevisions"}
	if where.Kind == "Deployment" {
		keepers.Plural = "replicasets"
	}
	list, err := fetch[struct {
		Items []map[string]any `json:"items"`
	}](ctx, c, request{
		path:  objectPath{Resource: keepers, namespace: where.namespace}.path(),
		query: url.Values{"labelSelector": {podSelector(workload)}},
	})
	for _, item := range list.Items {
		if keeper := (&object{Object: item}); metav1.IsControlledBy(keeper, workload) {
			revision := revisionIn(keeper)
			revision.Current = reflect.DeepEqual(revision.template, podTemplate(entries(workload, "spec", "template")))
			all = append(all, revision)
		}
	}
	slices.SortFunc(all, func(a, b Revision) int { return cmp.Compare(a.Number, b.Number) })
	return all, err
}

func revisionIn(keeper *object) Revision {
	r := Revision{
		Name: keeper.GetName(), CreatedAt: keeper.GetCreationTimestamp().Time, Cause: keeper.GetAnnotations()[changeCause],
	}
	if number, ok := keeper.Object["revision"].(int64); ok {
		r.Number, r.template = number, podTemplate(entries(keeper, "data", "spec", "template"))
	} else {
		r.Number, _ = strconv.ParseInt(keeper.GetAnnotations()["deployment.kubernetes.io/revision"], 10, 64) // or else 0
		r.template = podTemplate(entries(keeper, "spec", "template"))
		ready, _ := entries(keeper, "status")["readyReplicas"].(int64)
		wanted, _ := entries(keeper, "spec")["replicas"].(int64)
		r.Ready = fmt.Sprintf("%d/%d", ready, wanted)
	}
	containers, _ := entries(r.template, "spec")["containers"].([]any)
	for _, container := range containers {
		fields, _ := container.(map[string]any)
		r.Images = append(r.Images, textAt(&object{Object: fields}, "image"))
	}
	return r
}

// podTemplate leaves out what a controller adds to its copy.
func podTemplate(fields map[string]any) *object {
	template := (&object{Object: fields}).DeepCopy()
	delete(template.Object, "$patch")
	unstructured.RemoveNestedField(template.Object, "metadata", "labels", "pod-template-hash")
	unstructured.RemoveNestedField(template.Object, "metadata", "creationTimestamp")
	return template
}

// FindRevision picks one by its number. 0 is the latest that differs from the present template.
func FindRevision(all []Revision, number int64) (Revision, error) {
	var numbers []string
	for _, r := range slices.Backward(all) {
		if number == 0 && !r.Current || number != 0 && r.Number == number {
			return r, nil
		}
		numbers = append(numbers, strconv.FormatInt(r.Number, 10))
	}
	return Revision{}, fault.New(fault.NotFound, "tool.no_such_revision", fault.Args{
		Count: int(number), Value: strings.Join(numbers, ", "),
	})
}

// PlanRollback checks what kubectl rollout undo does: it puts back the pod template of an earlier revision.
func (c *Client) PlanRollback(ctx context.Context, ref Ref, number int64) (*Plan, error) {
	where, live, err := c.find(ctx, ref)
	if err != nil {
		return nil, err
	}
	all, err := c.revisions(ctx, where, live)
	if err != nil {
		return nil, err
	} else if entries(live, "spec")["paused"] == true {
		return nil, fault.New(fault.Conflict, "tool.paused")
	}
	revision, err := FindRevision(all, number)
	if err != nil {
		return nil, err
	}
	e := edit{kind: types.JSONPatchType, operations: []operation{setting("/spec/template", revision.template.Object)}}
	// The controller copies the cause to the revision, which would otherwise get that of the one being left.
	if cause, noted := live.GetAnnotations()[changeCause]; noted && cause != revision.Cause && !revision.Current {
		e.operations = append(e.operations, setting("/metadata/annotations/kubernetes.io~1change-cause", revision.Cause))
	}
	plan, err := c.planEdit(ctx, where, live, e)
	if err == nil {
		plan.steps[0].derived, err = e.body(nil)
	}
	return plan, err
}
