package kubetool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

var patchTypes = map[string]types.PatchType{
	"": types.StrategicMergePatchType, "strategic": types.StrategicMergePatchType,
	"merge": types.MergePatchType, "json": types.JSONPatchType,
}

// edit is a patch: the operations of a JSON patch, or the fields of any other.
type edit struct {
	kind       types.PatchType
	fields     *object
	operations []operation
}

type operation = map[string]any

func merging(fields *object) edit { return edit{kind: types.MergePatchType, fields: fields} }

func setting(path string, value any) operation {
	return operation{"op": "add", "path": path, "value": value}
}

// PlanPatch checks what kubectl patch does. kind is strategic, merge or json. Without one it is strategic, or merge
// for a custom resource, which takes no other.
func (c *Client) PlanPatch(ctx context.Context, ref Ref, text, kind string) (*Plan, error) {
	e, err := parsePatch(text, input.Fold(kind))
	if err != nil {
		return nil, err
	}
	where, live, err := c.find(ctx, ref)
	if err != nil {
		return nil, err
	}
	if isSecret(live) {
		if e.kind == types.JSONPatchType { // its test and copy would give the values away
			return nil, fault.Field("type", "tool.json_patch_of_secret")
		} else if err := vetSecretPatch(e.fields, live); err != nil {
			return nil, err
		}
		e.kind = types.MergePatchType // a strategic one's errors may quote the object
	}
	plan, err := c.planEdit(ctx, where, live, e)
	if input.Fold(kind) == "" && apierrors.IsUnsupportedMediaType(err) {
		return c.planEdit(ctx, where, live, merging(e.fields))
	}
	return plan, err
}

func parsePatch(text, kind string) (e edit, err error) {
	var known bool
	e.kind, known = patchTypes[kind]
	if !known {
		return e, fault.Field("type", "input.choice", fault.Args{Value: "strategic, merge, json"})
	}
	text = jsonAsYAML(text)
	var node yamlv3.Node
	if err := yamlv3.Unmarshal([]byte(text), &node); err != nil {
		return e, fault.Field("patch", "tool.bad_patch", fault.Args{Detail: input.Clip(err.Error(), 200)})
	} else if vet(&node, 0, new(maxExpanded)) != nil {
		return e, fault.Field("patch", "tool.patch_repeats")
	}
	asJSON, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		return e, fault.Field("patch", "tool.bad_patch", fault.Args{Detail: input.Clip(err.Error(), 200)})
	}
	if kind == "json" || kind == "" && bytes.HasPrefix(asJSON, []byte("[")) {
		e.kind, err = types.JSONPatchType, utiljson.Unmarshal(asJSON, &e.operations)
	} else {
		e.fields = &object{}
		err = utiljson.Unmarshal(asJSON, &e.fields.Object)
	}
	if err != nil || len(e.operations)+len(entries(e.fields)) == 0 || !e.takesVersion() {
		return e, fault.Field("patch", "tool.patch_shape")
	}
	if at := slices.IndexFunc(unshown, e.touches); at >= 0 {
		return e, fault.Field("patch", "tool.patch_unshown", fault.Args{Name: strings.Join(unshown[at], ".")})
	}
	return e, nil
}

// unshown are the fields that no diff has, so that nobody could approve a change to them.
var unshown = [][]string{
	{"status"}, {"metadata", "managedFields"}, {"metadata", "annotations", corev1.LastAppliedConfigAnnotation},
}

// touches reports whether the patch writes to a field, by itself or as part of one around it.
func (e edit) touches(field []string) bool {
	has := func(value any, inner []string) bool {
		fields, _ := value.(map[string]any)
		_, found, _ := unstructured.NestedFieldNoCopy(fields, inner...)
		return found
	}
	return has(entries(e.fields), field) || slices.ContainsFunc(e.operations, func(o operation) bool {
		pointer, _ := o["path"].(string)
		steps := strings.Split(pointer, "/")[1:]
		shared := min(len(steps), len(field))
		if o["op"] == "test" || !slices.EqualFunc(steps[:shared], field[:shared], func(step, name string) bool {
			return strings.ReplaceAll(step, "~1", "/") == name
		}) {
			return false
		}
		return shared == len(field) || o["from"] != nil || has(o["value"], field[shared:])
	})
}

// takesVersion is false for a patch whose metadata is no map, to which no condition could be added.
func (e edit) takesVersion() bool {
	_, touched := entries(e.fields)["metadata"]
	return !touched || entries(e.fields, "metadata") != nil
}

func (c *Client) planEdit(ctx context.Context, where objectPath, live *object, e edit) (*Plan, error) {
	after, err := c.patch(ctx, where.path(), e, nil)
	if err != nil {
		return nil, err
	}
	change, err := compare(where, live, after, e.fields)
	return c.planOf(step{
		Change: change, where: where, live: live, sent: e.fields,
		send: func(ctx context.Context, live *object) (*object, error) { return c.patch(ctx, where.path(), e, live) },
	}), err
}

// body makes the patch conditional on an object's version, if one is given.
func (e edit) body(on *object) ([]byte, error) {
	switch {
	case e.kind == types.JSONPatchType && on != nil:
		return json.Marshal(append(slices.Clone(e.operations), setting("/metadata/resourceVersion", on.GetResourceVersion())))
	case e.kind == types.JSONPatchType:
		return json.Marshal(e.operations)
	}
	fields := e.fields.DeepCopy()
	if on != nil {
		fields.SetResourceVersion(on.GetResourceVersion())
	}
	return json.Marshal(fields.Object)
}

// patch writes on condition that the object is still the version given. With none it is a dry run.
func (c *Client) patch(ctx context.Context, path string, e edit, on *object) (*object, error) {
	body, err := e.body(on)
	if err != nil {
		return nil, err
	}
	after, err := fetch[*object](ctx, c, request{
		method: http.MethodPatch, path: path, query: c.writeOptions(on == nil), contentType: string(e.kind), body: body,
	})
	return after, withoutEcho(err)
}

// withoutEcho takes the patched object out of a refusal. The cluster quotes all of it, a Secret's values included,
// when it cannot decode the result.
func withoutEcho(err error) error {
	refusal, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		return err
	}
	if _, echo, found := strings.Cut(refusal.ErrStatus.Message, "patch: Invalid value: "); found {
		refusal.ErrStatus.Message, refusal.ErrStatus.Details = "the patched object is invalid", nil
		if quoted, err := strconv.QuotedPrefix(echo); err == nil {
			refusal.ErrStatus.Message += echo[len(quoted):]
		}
	}
	return refusal
}
