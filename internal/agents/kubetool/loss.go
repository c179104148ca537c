package kubetool

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/curfew/curfew/internal/platform/fault"
)

// Loss is why a write cannot be taken back. It is empty for one that can.
type Loss string

// The losses.
const (
	LostVolume   Loss = "volume"
	LostContents Loss = "contents"
	LostToOwner  Loss = "owned"
	LostRun      Loss = "job"
	LostSize     Loss = "grown"
	LostEditing  Loss = "immutable"
	LostAnyway   Loss = "terminating"
)

func (l Loss) fault() *fault.Error { return fault.New(fault.Conflict, "undo.loss."+string(l)) }

func lossOf(r Resource, before, after *object) Loss {
	switch {
	case before == nil:
		return ""
	case before.GetDeletionTimestamp() != nil:
		return LostAnyway
	case after != nil:
		return lossByChange(r, before, after)
	case r.holdsData() || dropsVolumes(before, "whenDeleted"):
		return LostVolume
	case isNamespace(before) || isCRD(before):
		return LostContents
	case r.is("batch", "Job"):
		return LostRun
	case metav1.GetControllerOf(before) != nil:
		return LostToOwner
	}
	return ""
}

func lossByChange(r Resource, before, after *object) Loss {
	replicas := func(o *object) int64 {
		n, _ := entries(o, "spec")["replicas"].(int64)
		return n
	}
	size := func(o *object) *resource.Quantity {
		asked, _ := resource.ParseQuantity(textAt(o, "spec", "resources", "requests", "storage")) // or else zero
		return &asked
	}
	switch {
	case r.Group == "" && after.Object["immutable"] == true && before.Object["immutable"] != true:
		return LostEditing
	case r.holdsData() && size(after).Cmp(*size(before)) > 0:
		return LostSize
	case dropsVolumes(after, "whenScaled") && replicas(after) < replicas(before):
		return LostVolume
	}
	return ""
}

func (r Resource) holdsData() bool {
	return r.is("", "PersistentVolumeClaim") || r.is("", "PersistentVolume") ||
		r.is("snapshot.storage.k8s.io", "VolumeSnapshot") || r.is("snapshot.storage.k8s.io", "VolumeSnapshotContent")
}

// dropsVolumes reports a StatefulSet whose claims go with its pods.
func dropsVolumes(o *object, when string) bool {
	return textAt(o, "spec", "persistentVolumeClaimRetentionPolicy", when) == "Delete" &&
		entries(o, "spec")["volumeClaimTemplates"] != nil
}

func textAt(o *object, fields ...string) string {
	text, _, _ := unstructured.NestedString(o.Object, fields...)
	return text
}
