// Package enrol puts Curfew's ServiceAccount or its connector in a cluster, with an admin's own kubeconfig.
package enrol

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"
)

const (
	patience  = time.Minute
	pollEvery = 100 * time.Millisecond
)

// Object is one of the manifest's.
type Object struct {
	Exists bool

	body, found *unstructured.Unstructured
	api         dynamic.ResourceInterface
}

func (o Object) String() string {
	return o.body.GetKind() + " " + path.Join(o.body.GetNamespace(), o.body.GetName())
}

// Plan is the manifest set against a cluster.
type Plan struct {
	Objects []Object
	made    []Object
}

// Look finds out which of a manifest's objects the cluster has. It changes nothing.
func Look(ctx context.Context, config *rest.Config, manifest string) (*Plan, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.Timeout = -1, patience
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	plan := &Plan{}
	for document := range strings.SplitSeq(manifest, "\n---") {
		o := Object{body: &unstructured.Unstructured{}}
		if err := yaml.Unmarshal([]byte(document), o.body); err != nil {
			return nil, err
		}
		resource, _ := meta.UnsafeGuessKindToResource(o.body.GroupVersionKind())
		o.api = client.Resource(resource).Namespace(o.body.GetNamespace())
		// What an attempt that failed has just removed may take a moment to go.
		if err := wait.PollUntilContextTimeout(ctx, pollEvery, patience, true, func(ctx context.Context) (bool, error) {
			found, err := o.api.Get(ctx, o.body.GetName(), metav1.GetOptions{})
			o.found, o.Exists = found, err == nil
			if apierrors.IsNotFound(err) {
				return true, nil
			}
			return o.Exists && found.GetDeletionTimestamp() == nil, err
		}); err != nil {
			return nil, fmt.Errorf("look for %s: %w", o, err)
		}
		plan.Objects = append(plan.Objects, o)
	}
	return plan, nil
}

// Revives reports whether the Secret is to be made for a ServiceAccount that exists. Its token has no time or
// random part, so a cluster that signs with RSA gives it the very token of a Secret that was deleted.
func (p *Plan) Revives() bool {
	has := func(kind string) bool {
		return slices.ContainsFunc(p.Objects, func(o Object) bool { return o.Exists && o.body.GetKind() == kind })
	}
	return has("ServiceAccount") && !has("Secret")
}

// Apply makes what is missing, and returns the ServiceAccount's token. Call Undo if it fails.
func (p *Plan) Apply(ctx context.Context) (token string, err error) {
	var secret Object
	for _, o := range p.Objects {
		if o.body.GetKind() == "Secret" {
			secret = o
		}
		if o.Exists {
			continue
		}
		// An interrupt waits for the answer, so that Undo knows what was made.
		if _, err := o.api.Create(context.WithoutCancel(ctx), o.body, metav1.CreateOptions{}); err != nil {
			return "", fmt.Errorf("create %s: %w", o, err)
		}
		p.made = append(p.made, o)
	}
	if err := wait.PollUntilContextTimeout(ctx, pollEvery, patience, true, func(ctx context.Context) (bool, error) {
		found, err := secret.api.Get(ctx, secret.body.GetName(), metav1.GetOptions{})
		if err == nil {
			token, _, err = unstructured.NestedString(found.Object, "data", "token")
		}
		return token != "", err
	}); err != nil {
		return "", fmt.Errorf("wait for the cluster to put a token in %s: %w", secret, err)
	}
	decoded, err := base64.StdEncoding.DecodeString(token)
	return string(decoded), err
}

// Undo deletes what Apply made, and nothing that was there before. It carries on after an interrupt.
func (p *Plan) Undo(ctx context.Context) (removed int, err error) {
	for _, o := range slices.Backward(p.made) {
		if failed := o.api.Delete(context.WithoutCancel(ctx), o.body.GetName(), metav1.DeleteOptions{}); failed != nil &&
			!apierrors.IsNotFound(failed) {
			err = errors.Join(err, fmt.Errorf("%s is left behind; delete it by hand: %w", o, failed))
		} else {
			removed++
		}
	}
	return removed, err
}
