package kubetool

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"pgregory.net/rapid"
)

func objectOf(t *testing.T, text string) *object {
	t.Helper()
	documents, err := parseManifest(text)
	if err != nil {
		t.Fatal(err)
	}
	return documents[0].object
}

func TestWhoDeploysAnObject(t *testing.T) {
	const helm = "annotations: {meta.helm.sh/release-name: shop}"
	for metadata, want := range map[string]string{
		helm: "&{Helm shop}",
		helm + ", labels: {helm.toolkit.fluxcd.io/name: store}":                                     "&{Flux store}",
		"labels: {kustomize.toolkit.fluxcd.io/name: apps}":                                          "&{Flux apps}",
		`annotations: {argocd.argoproj.io/tracking-id: "shop:/Pod:a/b"}`:                            "&{Argo CD shop}",
		"labels: {app.kubernetes.io/instance: shop}, managedFields: [{manager: argocd-controller}]": "&{Argo CD shop}",
		"labels: {app.kubernetes.io/instance: shop}":                                                "<nil>",
		helm + ", ownerReferences: [{name: shop, controller: true}]":                                "<nil>",
	} {
		o := objectOf(t, "{apiVersion: v1, kind: Pod, metadata: {name: a, "+metadata+"}}")
		if got := fmt.Sprint(deployerOf(o)); got != want {
			t.Errorf("%s: %s, want %s", metadata, got, want)
		}
	}
}

func TestADeployerGetsBackItsOwnFieldsAndNewOnesOfTheSpec(t *testing.T) {
	owner := func(manager, fields string) string {
		return "{manager: " + manager + ", operation: Apply, apiVersion: v1, fieldsV1: {f:spec: {" + fields + "}}}"
	}
	state := func(spec string, owners ...string) *object {
		return objectOf(t, "{apiVersion: v1, kind: Thing, spec: {"+spec+"}, metadata: {name: a, managedFields: ["+
			strings.Join(owners, ", ")+"]}}")
	}
	for _, deployer := range deployManagers {
		owners, err := handedBack(
			state("taken: 1, kept: 1, defaulted: 1", owner(deployer, "f:taken: {}, f:kept: {}")),
			state("taken: 2, kept: 1, defaulted: 1, added: 1, replicas: 3", owner(deployer, "f:kept: {}"),
				owner("curfew-agent-1", "f:taken: {}, f:defaulted: {}, f:added: {}, f:replicas: {}")))
		if err != nil || len(owners) != 1 {
			t.Fatal(owners, err)
		}
		if got, _ := owners[0].FieldsV1.MarshalJSON(); string(got) != `{"f:spec":{"f:added":{},"f:kept":{},"f:taken":{}}}` {
			t.Errorf("%s owns %s", deployer, got)
		}
	}
}

func TestWhatCannotBeUndone(t *testing.T) {
	const (
		claim = "apiVersion: v1, kind: PersistentVolumeClaim, spec: {resources: {requests: {storage: SIZE}}}"
		set   = "apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: SIZE, volumeClaimTemplates: [{}], " +
			"persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}"
		frozen = "apiVersion: v1, kind: ConfigMap, immutable: SIZE"
	)
	for _, c := range []struct {
		fields, from, to string
		want             Loss
	}{
		{claim, "1Gi", "", LostVolume}, {claim, "1Gi", "2Gi", LostSize}, {claim, "1Gi", "1024Mi", ""},
		{set, "3", "2", LostVolume}, {set, "2", "3", ""}, {set, "2", "", ""},
		{frozen, "false", "true", LostEditing}, {frozen, "true", "", ""},
		{"apiVersion: batch/v1, kind: Job", "1", "", LostRun},
	} {
		state := func(size string) *object {
			if size == "" {
				return nil
			}
			return objectOf(t, "{metadata: {name: a}, "+strings.Replace(c.fields, "SIZE", size, 1)+"}")
		}
		kind := state(c.from).GroupVersionKind()
		if got := lossOf(Resource{Group: kind.Group, Kind: kind.Kind}, state(c.from), state(c.to)); got != c.want {
			t.Errorf("%+v: %q", c, got)
		}
	}
}

func TestAWriteWhoseAnswerWasLostIsNotUndoneBlindly(t *testing.T) {
	before := objectOf(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {level: info}}")
	w := begun(objectPath{name: "a"}, before)
	if err := w.obstacle(before); !errors.Is(err, errAsItWas) {
		t.Errorf("unchanged: %v", err)
	}
	changed := objectOf(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {level: debug}}")
	for _, live := range []*object{changed, nil} {
		if err := w.obstacle(live); !strings.Contains(fmt.Sprint(err), "never learned") {
			t.Errorf("%v: %v", live, err)
		}
	}
}

func anyFields(depth int) *rapid.Generator[map[string]any] {
	values := []*rapid.Generator[any]{rapid.SampledFrom([]any{"a", int64(1), []any{"a"}, []any{}})}
	if depth > 0 {
		values = append(values, anyFields(depth-1).AsAny())
	}
	return rapid.MapOf(rapid.SampledFrom([]string{"a", "b", "c"}), rapid.OneOf(values...))
}

// merged is MergePatch as RFC 7386 defines it.
func merged(target, patch any) any {
	changes, isMap := patch.(map[string]any)
	if !isMap {
		return patch
	}
	result := map[string]any{}
	was, _ := target.(map[string]any)
	maps.Copy(result, was)
	for key, value := range changes {
		result[key] = merged(result[key], value)
		if value == nil {
			delete(result, key)
		}
	}
	return result
}

func TestADifferenceTurnsOneStateIntoTheOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from, to := anyFields(3).Draw(t, "from"), anyFields(3).Draw(t, "to")
		if got := merged(from, mergePatch(from, to)); !reflect.DeepEqual(got, to) {
			t.Fatalf("got %v", got)
		}
	})
}

// grantEnded is as the gateway's refusal, which it also gives for a write that it has forwarded.
type grantEnded struct{}

func (grantEnded) Error() string { return "the grant has ended" }
func (grantEnded) Status() int   { return 403 }

func TestAWriteThatWasCutOnItsWayStaysInTheJournal(t *testing.T) {
	for failure, wantDropped := range map[error]bool{
		apierrors.NewBadRequest("no"):      true,
		apierrors.NewTimeoutError("no", 1): false,
		grantEnded{}:                       false,
	} {
		dropped := false
		plan := (&Client{}).planOf(step{send: func(context.Context, *object) (*object, error) { return nil, failure }})
		_, err := plan.Run(t.Context(), func(context.Context, Write) (func(context.Context, *Write) error, error) {
			return func(_ context.Context, made *Write) error {
				dropped = made == nil
				return nil
			}, nil
		})
		if !errors.Is(err, failure) || dropped != wantDropped {
			t.Errorf("%v: dropped %t, with %v", failure, dropped, err)
		}
	}
}

func TestAPatchChangesNothingThatItsDiffLeavesOut(t *testing.T) {
	const applied = "kubectl.kubernetes.io/last-applied-configuration"
	pointer := "/metadata/annotations/" + strings.ReplaceAll(applied, "/", "~1")
	for patch, refused := range map[string]bool{
		"{spec: {a: 1}, status: {approved: true}}":                              true,
		"metadata: {managedFields: [{}]}":                                       true,
		"metadata: {annotations: {" + applied + ": x}}":                         true,
		"[{op: add, path: " + pointer + ", value: x}]":                          true,
		"[{op: add, path: /metadata/annotations, value: {" + applied + ": x}}]": true,
		"[{op: copy, from: /data, path: /metadata/annotations}]":                true,
		"[{op: replace, path: '', value: {status: {}}}]":                        true,
		"[{op: remove, path: /status/conditions/0}]":                            true,
		"[{op: test, path: /status/phase, value: x}]":                           false,
		"[{op: add, path: /metadata/annotations, value: {status: x}}]":          false,
		"{spec: {status: x}, metadata: {annotations: {a: b}}}":                  false,
	} {
		if _, err := parsePatch(patch, ""); (err != nil) != refused ||
			refused && !strings.Contains(err.Error(), "no diff would show") {
			t.Errorf("%s: %v", patch, err)
		}
	}
}
