package enrol

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/ceiling"
)

// Installed is what a cluster's own objects say of its connector. It is zero where there is none.
type Installed struct {
	ClusterID, Image string
	ceiling.Settings
}

// Installed reads the connector that Look found. The ceiling comes from here and not from Curfew, which it binds.
func (p *Plan) Installed() (in Installed, err error) {
	at := slices.IndexFunc(p.Objects, func(o Object) bool { return o.Exists && o.body.GetKind() == "Deployment" })
	if at < 0 {
		return in, nil
	}
	var found appsv1.Deployment
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(p.Objects[at].found.Object, &found); err != nil {
		return in, fmt.Errorf("read %s: %w", p.Objects[at], err)
	}
	container := found.Spec.Template.Spec.Containers[0] // the API server takes none without one
	in.ClusterID, in.Image = found.Labels[binding.ClusterLabel], container.Image
	for _, variable := range container.Env {
		switch variable.Name {
		case "CURFEW_CONNECTOR_ROLES":
			in.Roles = variable.Value
		case "CURFEW_CONNECTOR_CLUSTER_WIDE_ROLES":
			in.ClusterWideRoles = variable.Value
		case "CURFEW_CONNECTOR_DENY_NAMESPACES":
			in.DenyNamespaces = variable.Value
		case "CURFEW_CONNECTOR_VIEW_ONLY_NAMESPACES":
			in.ViewOnlyNamespaces = variable.Value
		}
	}
	return in, nil
}

// Update makes what is missing and brings the rest up to date. Call Undo if it fails.
func (p *Plan) Update(ctx context.Context) error {
	for _, o := range p.Objects {
		// An interrupt waits for the answer, so that Undo knows what was made.
		if _, err := o.api.Apply(context.WithoutCancel(ctx), o.body.GetName(), o.body,
			metav1.ApplyOptions{FieldManager: "curfew", Force: true}); err != nil {
			return fmt.Errorf("apply %s: %w", o, err)
		}
		if !o.Exists {
			p.made = append(p.made, o)
		}
	}
	return nil
}
