package mcp

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/curfew/curfew/internal/agents/kubetool"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// The arguments that tools share. None is a pointer or a slice, whose schemas would allow null.
type (
	onCluster struct {
		Cluster string `json:"cluster,omitempty" jsonschema:"A name from list_clusters. May be left out when there is only one"`
	}
	inNamespace struct {
		onCluster
		Namespace string `json:"namespace,omitempty" jsonschema:"May be left out when the grants cover only one"`
	}
	onResource struct {
		inNamespace
		Resource string `json:"resource" jsonschema:"As kubectl takes it: pods, deploy, certificates.cert-manager.io"`
	}
	onObject struct {
		inNamespace
		Resource string `json:"resource,omitempty" jsonschema:"As kubectl takes it: deploy/web, or a kind alone and then name"`
		Name     string `json:"name,omitempty" jsonschema:"The object's name, unless resource has it"`
	}
)

// clusterArguments are those of a tool that works on a cluster.
type clusterArguments interface {
	cluster() string
	ref() kubetool.Ref
}

func (a onCluster) cluster() string     { return a.Cluster }
func (onCluster) ref() kubetool.Ref     { return kubetool.Ref{} }
func (a inNamespace) ref() kubetool.Ref { return kubetool.Ref{Namespace: a.Namespace} }
func (a onResource) ref() kubetool.Ref {
	return kubetool.Ref{Resource: a.Resource, Namespace: a.Namespace}
}

func (a onObject) ref() kubetool.Ref {
	return kubetool.Ref{Resource: a.Resource, Namespace: a.Namespace, Name: a.Name}
}

// schemaOf panics at the start, and in every test, if A is no fit for a schema.
func schemaOf[A any]() *jsonschema.Resolved {
	schema, err := jsonschema.For[A](nil)
	if err != nil {
		panic(err)
	}
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{} // some models' APIs refuse an object without
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		panic(err)
	}
	return resolved
}

// readArguments takes null for an argument left out, as models write it. It refuses one that is not known: a
// write that ignored dry_run would do what its caller meant to avoid.
func readArguments[A any](schema *jsonschema.Resolved, raw json.RawMessage) (arguments A, err error) {
	given := map[string]any{}
	if len(raw) > 0 && string(raw) != "null" {
		err = json.Unmarshal(raw, &given)
	}
	maps.DeleteFunc(given, func(_ string, value any) bool { return value == nil })
	for name, value := range given {
		if property := schema.Schema().Properties[name]; property != nil {
			given[name] = unquoted(value, property.Type)
		}
	}
	if _, isText := given["patch"].(string); err == nil && !isText && given["patch"] != nil {
		var text []byte // models write a patch as JSON as often as they quote it
		text, err = json.Marshal(given["patch"])
		given["patch"] = string(text)
	}
	if err == nil {
		err = schema.Validate(given)
	}
	if err == nil {
		raw, err = json.Marshal(given) // which also writes 5.0 as 5
	}
	if err == nil {
		err = json.Unmarshal(raw, &arguments)
	}
	if err != nil {
		return arguments, fault.New(fault.Invalid, "tool.arguments", fault.Args{
			Detail: input.Clip(strings.TrimPrefix(err.Error(), "validating root: "), 300),
			Value:  strings.Join(slices.Sorted(maps.Keys(schema.Schema().Properties)), ", "),
		})
	}
	return arguments, nil
}

// unquoted reads "3" as 3 and "true" as true where the schema wants a number or a boolean, because models often
// quote them. Anything else is left for validation to judge.
func unquoted(value any, wanted string) any {
	text, quoted := value.(string)
	if !quoted {
		return value
	}
	var inside any
	if json.Unmarshal([]byte(strings.ToLower(text)), &inside) != nil {
		return value
	}
	_, isNumber := inside.(float64)
	_, isBoolean := inside.(bool)
	if isNumber && (wanted == "integer" || wanted == "number") || isBoolean && wanted == "boolean" {
		return inside
	}
	return value
}
