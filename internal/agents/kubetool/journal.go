package kubetool

import (
	"cmp"
	"context"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/curfew/curfew/internal/grants/cleanup"
	"github.com/curfew/curfew/internal/kube/upstream"
)

// Journal stores a write before it is sent; if it fails, nothing is sent. conclude then gets the write as it was
// made, or nil if the cluster refused it. It is not called when the outcome is unknown.
type Journal func(ctx context.Context, w Write) (conclude func(ctx context.Context, made *Write) error, err error)

// Write is an object before and after one write or several in a row. The states hold a Secret's values, and are nil
// where there was no object.
type Write struct {
	Trace
	Before, After *unstructured.Unstructured
}

// Trace is a Write without its states. Its fingerprints would confirm a guess at a Secret, so it is secret too.
type Trace struct {
	Resource  Resource `json:"resource"`
	Namespace string   `json:"namespace"`
	Name      string   `json:"name"`
	From      string   `json:"from"`
	To        string   `json:"to"`
	Confirmed bool     `json:"confirmed"` // the cluster's answer arrived, so To and After are known
	Loss      Loss     `json:"loss"`
	// SetFinalizers says that a write itself changed them. Otherwise they are their controllers' business.
	SetFinalizers bool `json:"set_finalizers,omitempty"`
	// Scaled says that every write went through the scale subresource, which is all that some roles may write.
	Scaled bool `json:"scaled,omitempty"`
}

func begun(where objectPath, before *object) Write {
	return Write{
		Trace:  Trace{Resource: where.Resource, Namespace: where.namespace, Name: where.name, From: fingerprint(before)},
		Before: before,
	}
}

func made(where objectPath, before, after *object) Write {
	w := begun(where, before)
	w.After, w.To, w.Confirmed, w.Loss = after, fingerprint(after), true, lossOf(where.Resource, before, after)
	w.SetFinalizers = before != nil && after != nil && !slices.Equal(before.GetFinalizers(), after.GetFinalizers())
	return w
}

// Then joins a later write of the same object to t. It reports false if anything else changed it between the two.
func (t Trace) Then(next Trace) (Trace, bool) {
	if !t.Confirmed || !next.Confirmed || next.From != t.To || next.Resource.Version != t.Resource.Version {
		return t, false
	}
	t.SetFinalizers = t.SetFinalizers || next.SetFinalizers
	t.Scaled = t.Scaled && next.Scaled
	t.To = next.To
	if t.From != "" { // what was made can be deleted, whatever was done to it
		t.Loss = cmp.Or(t.Loss, next.Loss)
	}
	return t, true
}

// Outline names the object and what was done to it, and shows nothing of its content.
func (t Trace) Outline() Change {
	change := Change{Action: Update, Kind: t.Resource.Kind, Namespace: t.Namespace, Name: t.Name, Loss: t.Loss}
	switch {
	case t.Confirmed && t.From == "" && t.To == "":
		change.Action = Keep
	case t.From == "":
		change.Action = Create
	case t.Confirmed && t.To == "":
		change.Action = Delete
	}
	return change
}

// Change is the Outline with a diff, which hides a Secret's values.
func (w Write) Change() (Change, error) {
	if !w.Confirmed {
		return w.Outline(), nil
	}
	change, err := compareStates(w.place(), w.Before, w.After)
	change.Action, change.Loss = w.Outline().Action, w.Loss
	return change, err
}

func (t Trace) place() objectPath { return objectPath{t.Resource, t.Namespace, t.Name} }

func compareStates(where objectPath, before, after *object) (Change, error) {
	return compare(where, withoutBookkeeping(before), withoutBookkeeping(after), newValues(before, after))
}

// bookkeeping are the beginnings of annotations in which controllers keep what is really status.
var bookkeeping = []string{
	"deployment.kubernetes.io/", "deprecated.daemonset.template.generation", "autoscaling.alpha.kubernetes.io/c",
	"pv.kubernetes.io/", "volume.kubernetes.io/", "volume.beta.kubernetes.io/storage-provisioner",
	"cni.projectcalico.org/containerID", "cni.projectcalico.org/podIP", "k8s.v1.cni.cncf.io/network-status",
	"cloud.google.com/neg-status", "ingress.kubernetes.io/backends",
}

func withoutBookkeeping(o *object) *object {
	if o == nil {
		return nil
	}
	bare, annotations := o.DeepCopy(), o.GetAnnotations()
	maps.DeleteFunc(annotations, func(key, _ string) bool {
		return slices.ContainsFunc(bookkeeping, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	})
	bare.SetAnnotations(annotations)
	if len(annotations) == 0 {
		bare.SetAnnotations(nil)
	}
	return bare
}

// intended is an object without all that the cluster and its controllers write by themselves.
func intended(o *object) *object {
	if o == nil {
		return nil
	}
	bare := asWritten(withoutBookkeeping(o))
	bare.SetFinalizers(nil)
	if bare.GetKind() == pods.Kind {
		unstructured.RemoveNestedField(bare.Object, "spec", "nodeName")
	}
	return bare
}

// fingerprint stays the same until someone changes the object, or deletes it and makes it again. It is empty for none.
func fingerprint(o *object) string {
	if o == nil {
		return ""
	}
	digest := content(intended(o))
	return string(o.GetUID()) + " " + hex.EncodeToString(digest[:])
}

// CleansUpAfterUndo reports that undoing w makes an object again which clean-up deletes when its maker's grant ends.
// Undo is not exempt from that, or deleting such an object and undoing the deletion would be a way to keep it.
func (w Write) CleansUpAfterUndo() bool {
	if w.Before == nil || w.After != nil && w.After.GetUID() == w.Before.GetUID() {
		return false
	}
	creation := upstream.RequestFromReview(authorizationv1.ResourceAttributes{
		Verb: "create", Group: w.Resource.Group, Resource: w.Resource.Plural,
	})
	body, _ := w.Before.MarshalJSON()                          // it was stored as JSON
	judged, _ := cleanup.Classify(w.Resource.Plural, "", body) // what cannot be read is not removable
	return cleanup.Concerns(creation, "") && judged.Removable
}
