package kubetool

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
)

// prerequisites are the namespaces that a manifest makes and the kinds that it defines or redefines. The
// cluster cannot dry-run an object that needs one, since a dry run leaves nothing behind.
type prerequisites struct {
	namespaces []string
	kinds      []Resource
}

func isNamespace(o *object) bool { return o.GetAPIVersion() == "v1" && o.GetKind() == "Namespace" }

func isCRD(o *object) bool {
	return o.GetAPIVersion() == "apiextensions.k8s.io/v1" && o.GetKind() == "CustomResourceDefinition"
}

func prerequisitesFirst(documents []document) []document {
	var first, rest []document
	for _, d := range documents {
		if isNamespace(d.object) || isCRD(d.object) {
			first = append(first, d)
		} else {
			rest = append(rest, d)
		}
	}
	return append(first, rest...)
}

// note takes an object that has passed its dry run, so a CRD's names are fit for a path.
func (f *prerequisites) note(o *object, action Effect) {
	spec := func(fields ...string) string {
		text, _, _ := unstructured.NestedString(entries(o, "spec"), fields...)
		return text
	}
	switch {
	case isNamespace(o) && action == Create:
		f.namespaces = append(f.namespaces, o.GetName())
	case isCRD(o) && action != Keep:
		f.kinds = append(f.kinds, Resource{
			Group: spec("group"), Plural: spec("names", "plural"), Kind: spec("names", "kind"),
			Namespaced: spec("scope") == "Namespaced",
		})
	}
}

func (f prerequisites) defines(o *object) (Resource, bool) {
	kind := o.GroupVersionKind()
	at := slices.IndexFunc(f.kinds, func(r Resource) bool { return r.is(kind.Group, kind.Kind) })
	if at < 0 || len(validation.IsDNS1035Label(kind.Version)) > 0 {
		return Resource{}, false
	}
	resource := f.kinds[at]
	resource.Version = kind.Version
	return resource, true
}
