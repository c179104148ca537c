package kubetool

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// What stands in for a value. One that a manifest sets reads as replaced even when it is the same as
// before, or a diff would confirm a guess.
const (
	hidden   = "(hidden)"
	replaced = "(hidden, new value)"
)

// Besides kubectl, kapp, Rancher and OpenShift copy a Secret's values into its annotations, so only those
// that are known to hold none are shown.
var plainAnnotations = []string{
	"kubernetes.io/service-account.", "meta.helm.sh/", "helm.sh/", "cert-manager.io/", "argocd.argoproj.io/",
}

func isSecret(o *object) bool { return o.GetKind() == "Secret" }

// entries gives a map inside an object, not a copy of it.
func entries(o *object, fields ...string) map[string]any {
	if o == nil {
		return nil
	}
	value, _, _ := unstructured.NestedFieldNoCopy(o.Object, fields...)
	found, _ := value.(map[string]any)
	return found
}

// sets counts a null too, which a server-side apply stores as an empty value.
func sets(sent *object, key string, fields ...string) bool {
	_, found := entries(sent, fields...)[key]
	return found
}

func conceal(secret, sent *object) {
	for _, field := range []string{"data", "stringData"} {
		values := entries(secret, field)
		if values == nil {
			delete(secret.Object, field) // it is absent, or of a shape that a cluster has yet to refuse
		}
		for key := range values {
			values[key] = hidden
			if sets(sent, key, "data") || sets(sent, key, "stringData") {
				values[key] = replaced
			}
		}
	}
	annotations := entries(secret, "metadata", "annotations")
	for key := range annotations {
		plain := slices.ContainsFunc(plainAnnotations, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
		if !plain && !sets(sent, key, "metadata", "annotations") {
			annotations[key] = hidden
		}
	}
}

// vetSecret refuses a manifest that would empty a value by a null, and all that vetSecretPatch does.
func vetSecret(sent, live *object) error {
	for _, values := range concealed(sent) {
		for key, value := range values {
			if value == nil {
				return fault.New(fault.Invalid, "tool.null_value", fault.Args{Name: input.Excerpt(key)})
			}
		}
	}
	return vetSecretPatch(sent, live)
}

// vetSecretPatch refuses a write that would store the placeholders, and one to an immutable Secret, which the
// cluster would accept only if it guessed the present values.
func vetSecretPatch(sent, live *object) error {
	for _, values := range concealed(sent) {
		for key, value := range values {
			if value == hidden || value == replaced {
				return fault.New(fault.Invalid, "tool.placeholder", fault.Args{Name: input.Excerpt(key)})
			}
		}
	}
	if live != nil && live.Object["immutable"] == true && len(entries(sent, "data"))+len(entries(sent, "stringData")) > 0 {
		return fault.New(fault.Invalid, "tool.immutable_secret")
	}
	return nil
}

func concealed(secret *object) []map[string]any {
	return []map[string]any{
		entries(secret, "data"), entries(secret, "stringData"), entries(secret, "metadata", "annotations"),
	}
}

// newValues stands in for the manifest that led from one state of a Secret to another.
func newValues(before, after *object) *object {
	values := maps.Clone(entries(after, "data"))
	maps.DeleteFunc(values, func(key string, value any) bool {
		return reflect.DeepEqual(entries(before, "data")[key], value)
	})
	return &object{Object: map[string]any{"data": values}}
}

// ReadSecret gives a Secret's values, or only one. The caller has decided that it may.
func (c *Client) ReadSecret(ctx context.Context, namespace, name, key string) (map[string][]byte, error) {
	where, err := c.locate(ctx, Ref{Resource: "secrets", Namespace: namespace, Name: name})
	if err != nil {
		return nil, err
	}
	secret, err := fetch[corev1.Secret](ctx, c, request{path: where.path(), reveals: true})
	key = strings.TrimSpace(key)
	if err != nil || key == "" {
		return secret.Data, err
	}
	if value, found := secret.Data[key]; found {
		return map[string][]byte{key: value}, nil
	}
	return nil, fault.Field("key", "input.choice", fault.Args{
		Value: strings.Join(slices.Sorted(maps.Keys(secret.Data)), ", "),
	})
}
