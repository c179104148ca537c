package kubetool

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/curfew/curfew/internal/platform/input"
)

// AgentManager begins the name of every agent's field manager.
const AgentManager = "curfew-agent"

// deployManagers are the names under which Helm, Argo CD and Flux apply.
var deployManagers = []string{"helm", "argocd-controller", "kustomize-controller", "helm-controller"}

// Deployer is the tool that deploys an object from a source of its own.
type Deployer struct {
	Tool string `json:"tool" enum:"Helm,Argo CD,Flux"`
	Name string `json:"name" doc:"Of the release, the Application or the Kustomization"`
}

// deployerOf is nil for an object that no such tool manages. Flux and Argo CD go first, since they deploy charts too.
func deployerOf(o *object) *Deployer {
	if o == nil || metav1.GetControllerOf(o) != nil { // a ReplicaSet inherits its Deployment's annotations
		return nil
	}
	labels, annotations := o.GetLabels(), o.GetAnnotations()
	application, _, _ := strings.Cut(annotations["argocd.argoproj.io/tracking-id"], ":")
	if application == "" && slices.ContainsFunc(o.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool {
		return e.Manager == "argocd-controller" || e.Manager == "argocd-application-controller"
	}) {
		application = labels["app.kubernetes.io/instance"]
	}
	for _, d := range []Deployer{
		{"Flux", cmp.Or(labels["helm.toolkit.fluxcd.io/name"], labels["kustomize.toolkit.fluxcd.io/name"])},
		{"Argo CD", cmp.Or(application, labels["argocd.argoproj.io/instance"])},
		{"Helm", annotations["meta.helm.sh/release-name"]},
	} {
		if d.Name != "" {
			return &Deployer{d.Tool, input.Excerpt(d.Name)}
		}
	}
	return nil
}

// handBack leaves agents owning nothing of an object. A server-side apply fails on any field that another manager
// has changed, however it was changed, so the next deploy would.
func (c *Client) handBack(ctx context.Context, where objectPath, before *object) error {
	return c.reassign(ctx, where, func(now *object) ([]metav1.ManagedFieldsEntry, error) {
		return handedBack(before, now)
	})
}

// reassign rewrites who owns an object's fields, and changes nothing else. No owners leave it as it is.
func (c *Client) reassign(
	ctx context.Context, where objectPath, owners func(now *object) ([]metav1.ManagedFieldsEntry, error),
) error {
	ctx = housekeeping(ctx)
	for attempt := 1; ; attempt++ {
		now, err := c.current(ctx, where)
		if err != nil || now == nil {
			return err
		}
		wanted, err := owners(now)
		if err != nil || len(wanted) == 0 || reflect.DeepEqual(wanted, now.GetManagedFields()) {
			return err
		}
		fields := &object{}
		fields.SetManagedFields(wanted)
		_, err = c.patch(ctx, where.path(), merging(fields), now)
		if !apierrors.IsConflict(err) || attempt == maxAttempts {
			return err
		}
	}
}

// handedBack gives the deployer what agents took from it, and what they added to the spec: left beside the
// deployer's own values, that could be invalid, as a valueFrom is beside a value. All else that they set has no owner.
func handedBack(before, now *object) ([]metav1.ManagedFieldsEntry, error) {
	byAgent := func(e metav1.ManagedFieldsEntry) bool { return strings.HasPrefix(e.Manager, AgentManager) }
	byDeployer := func(e metav1.ManagedFieldsEntry) bool {
		return slices.Contains(deployManagers, e.Manager) && e.Operation == metav1.ManagedFieldsOperationApply &&
			e.Subresource == "" && e.APIVersion == now.GetAPIVersion()
	}
	agents, agentsErr := owned(now, byAgent)
	had, hadErr := owned(before, byDeployer)
	has, hasErr := owned(now, byDeployer)
	if err := errors.Join(agentsErr, hadErr, hasErr); err != nil {
		return nil, err
	}
	for path := range agents.All() {
		if had.Has(path) || followsSource(path) && !holds(before.Object, path) {
			has.Insert(path.Copy())
		}
	}
	owners := slices.DeleteFunc(now.GetManagedFields(), byAgent)
	if len(owners) == 0 { // the cluster would then make up an owner of every field
		owners = []metav1.ManagedFieldsEntry{{
			Manager: AgentManager, Operation: metav1.ManagedFieldsOperationUpdate, APIVersion: now.GetAPIVersion(),
			FieldsType: "FieldsV1", FieldsV1: &metav1.FieldsV1{},
		}}
		return owners, owners[0].FieldsV1.UnmarshalJSON([]byte(`{"f:metadata":{"f:name":{}}}`))
	}
	at := slices.IndexFunc(owners, byDeployer)
	if at < 0 { // it deploys on the client's side, and so has no conflicts
		return owners, nil
	}
	fields, err := has.ToJSON()
	owners[at].FieldsV1 = &metav1.FieldsV1{}
	return owners, errors.Join(err, owners[at].FieldsV1.UnmarshalJSON(fields))
}

// followsSource leaves out the replicas, which a deploy would drop to one, and a restart's stamp.
func followsSource(path fieldpath.Path) bool {
	text := path.String()
	return strings.HasPrefix(text, ".spec.") && text != ".spec.replicas" &&
		!strings.HasPrefix(text, ".spec.template.metadata")
}

func owned(o *object, by func(metav1.ManagedFieldsEntry) bool) (*fieldpath.Set, error) {
	all := fieldpath.NewSet()
	for _, entry := range o.GetManagedFields() {
		if !by(entry) || entry.FieldsV1 == nil {
			continue
		}
		var fields fieldpath.Set
		text, err := entry.FieldsV1.MarshalJSON()
		err = errors.Join(err, fields.FromJSON(bytes.NewReader(text)))
		if err != nil {
			return nil, fmt.Errorf("read the fields of %s: %w", entry.Manager, err)
		}
		all = all.Union(&fields)
	}
	return all, nil
}

// holds reports whether there is anything at a path.
func holds(inside any, path fieldpath.Path) bool {
	if len(path) == 0 || inside == nil {
		return inside != nil
	}
	if fields, ok := inside.(map[string]any); ok {
		return path[0].FieldName != nil && holds(fields[*path[0].FieldName], path[1:])
	}
	items, _ := inside.([]any)
	return slices.ContainsFunc(items, func(item any) bool { return selects(path[0], item) && holds(item, path[1:]) })
}

func selects(element fieldpath.PathElement, item any) bool {
	if element.Key == nil {
		return element.Value != nil && value.Equals(*element.Value, value.NewValueInterface(item))
	}
	fields, _ := item.(map[string]any)
	return !slices.ContainsFunc(*element.Key, func(key value.Field) bool {
		return !value.Equals(key.Value, value.NewValueInterface(fields[key.Name]))
	})
}
