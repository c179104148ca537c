package kubetool

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

type object = unstructured.Unstructured

// Get gives an object as YAML, without its managed fields, its last-applied annotation or a Secret's values.
func (c *Client) Get(ctx context.Context, ref Ref) (string, error) {
	_, live, err := c.find(ctx, ref)
	if err != nil {
		return "", err
	}
	return asYAML(presentable(live, nil))
}

func (c *Client) find(ctx context.Context, ref Ref) (objectPath, *object, error) {
	where, err := c.locate(ctx, ref)
	if err != nil {
		return objectPath{}, nil, err
	}
	live, err := fetch[*object](ctx, c, request{path: where.path()})
	if err == nil && live == nil {
		err = errBroken
	}
	return where, live, err
}

// current is nil for an object that does not exist.
func (c *Client) current(ctx context.Context, where objectPath) (*object, error) {
	live, err := fetch[*object](ctx, c, request{path: where.path()})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return live, err
}

// presentable is the copy of an object that may be shown. sent is the manifest that led to it, if any.
func presentable(o, sent *object) *object {
	shown := o.DeepCopy()
	shown.SetManagedFields(nil)
	dropLastApplied(shown)
	if isSecret(shown) {
		conceal(shown, sent)
	}
	return shown
}

// dropLastApplied removes kubectl's copy of the whole manifest, which for a Secret holds its values.
func dropLastApplied(o *object) {
	unstructured.RemoveNestedField(o.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	if left := entries(o, "metadata", "annotations"); left != nil && len(left) == 0 {
		o.SetAnnotations(nil)
	}
}

func without(o *object, metadata ...string) *object {
	bare := o.DeepCopy()
	delete(bare.Object, "status")
	for _, field := range metadata {
		unstructured.RemoveNestedField(bare.Object, "metadata", field)
	}
	return bare
}

// asWritten leaves out what only the cluster writes.
func asWritten(o *object) *object {
	return without(o, "managedFields", "resourceVersion", "uid", "generation", "creationTimestamp")
}

func asYAML(o *object) (string, error) {
	text, err := yaml.Marshal(o.Object)
	return string(text), err
}
