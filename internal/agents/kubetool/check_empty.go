package kubetool

import (
	"context"
	"net/url"
	"path"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/platform/fault"
)

const metadataOnly = jsonType + ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,"

// checkEmpty refuses to delete a Namespace or a CRD that would take someone's objects with it.
func (r *Reverter) checkEmpty(ctx context.Context, o *object) error {
	if !isNamespace(o) && !isCRD(o) {
		return nil
	}
	all, err := r.Client.Resources(ctx)
	if err != nil {
		return err
	}
	for _, kind := range all {
		where := objectPath{Resource: kind}
		if isNamespace(o) && kind.Namespaced && slices.Contains(kind.Verbs, "delete") && kind.Kind != "Event" {
			where.namespace = o.GetName()
		} else if isNamespace(o) || kind.Name() != o.GetName() {
			continue
		}
		if err := r.unoccupied(ctx, where); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reverter) unoccupied(ctx context.Context, where objectPath) error {
	for next := ""; ; {
		page, err := fetch[metav1.PartialObjectMetadataList](housekeeping(ctx), r.Client, request{
			path: where.path(), accept: metadataOnly, query: url.Values{"limit": {"500"}, "continue": {next}},
		})
		if err != nil {
			return err
		}
		for _, item := range page.Items {
			if !r.removed[item.UID] && item.DeletionTimestamp == nil && !comesByItself(where, item.ObjectMeta) {
				return fault.New(fault.Conflict, "undo.occupied", fault.Args{
					Name: where.Kind + " " + path.Join(item.Namespace, item.Name),
				})
			}
		}
		next = page.Continue
		if next == "" {
			return nil
		}
	}
}

// comesByItself reports what every namespace is given, and what lives and dies with another object in it.
func comesByItself(where objectPath, o metav1.ObjectMeta) bool {
	return where.namespace != "" && (len(o.OwnerReferences) > 0 || where.is("", "Endpoints") ||
		where.is("", "ServiceAccount") && o.Name == "default" || where.is("", "ConfigMap") && o.Name == "kube-root-ca.crt" ||
		where.Kind == "RoleBinding" && o.Labels[binding.ClusterLabel] != "")
}
