package kubetool

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

const maxNamesListed = 8000 // characters

// Resource is one version of one kind of object.
type Resource struct {
	Group, Version, Plural, Singular, Kind string
	ShortNames, Verbs                      []string
	Namespaced                             bool

	scalable bool
}

// Name is what kubectl takes without doubt: "pods", "deployments.apps".
func (r Resource) Name() string { return strings.TrimSuffix(r.Plural+"."+r.Group, ".") }

// APIVersion is as a manifest writes it.
func (r Resource) APIVersion() string { return path.Join(r.Group, r.Version) }

func (r Resource) is(group, kind string) bool { return r.Group == group && r.Kind == kind }

// keepsItsPods reports a kind that does not replace its pods when its template changes.
func (r Resource) keepsItsPods() bool {
	return r.is("apps", "ReplicaSet") || r.is("", "ReplicationController")
}

// resolve reads a resource as kubectl does: a plural, a singular, a kind or a short name, with or without
// a version and a group. A real name goes before another resource's short one.
func resolve(all []Resource, typed string) (Resource, error) {
	name, qualifier, _ := strings.Cut(input.Fold(typed), ".")
	qualifies := func(r Resource) bool {
		return qualifier == "" || qualifier == r.Group ||
			strings.TrimSuffix(qualifier, ".") == strings.TrimSuffix(r.Version+"."+r.Group, ".")
	}
	for _, named := range []func(Resource) bool{
		func(r Resource) bool {
			return name == r.Plural || name == r.Singular || name == strings.ToLower(r.Kind)
		},
		func(r Resource) bool { return slices.Contains(r.ShortNames, name) },
	} {
		if at := slices.IndexFunc(all, func(r Resource) bool { return name != "" && named(r) && qualifies(r) }); at >= 0 {
			return all[at], nil
		}
	}
	var names []string
	for _, r := range preferred(all) {
		if slices.Contains(r.Verbs, "get") {
			names = append(names, r.Name())
		}
	}
	return Resource{}, fault.Field("resource", "tool.unknown_resource",
		fault.Args{Name: input.Excerpt(typed), Value: input.Clip(strings.Join(names, ", "), maxNamesListed)})
}

// Ref is an object, or a collection, as a call names it.
type Ref struct{ Resource, Namespace, Name string }

// objectPath is a Ref that has been checked. Without a namespace it is the whole cluster.
type objectPath struct {
	Resource
	namespace, name string
}

func (p objectPath) path() string {
	root := "/apis"
	if p.Group == "" {
		root = "/api"
	}
	if p.namespace != "" {
		return path.Join(root, p.APIVersion(), "namespaces", p.namespace, p.Plural, p.name)
	}
	return path.Join(root, p.APIVersion(), p.Plural, p.name)
}

func (c *Client) resource(ctx context.Context, typed string) (Resource, error) {
	return c.lookUp(ctx, func(all []Resource) (Resource, error) { return resolve(all, typed) })
}

func (c *Client) locate(ctx context.Context, ref Ref) (objectPath, error) {
	resource, name, err := c.named(ctx, ref)
	if err != nil {
		return objectPath{}, err
	}
	return c.object(resource, ref.Namespace, name)
}

// named reads the kind and the name, which may come together as deploy/web in either argument.
func (c *Client) named(ctx context.Context, ref Ref) (Resource, string, error) {
	kind, name, _ := strings.Cut(strings.TrimSpace(ref.Resource), "/")
	otherKind, otherName := splitName(ref.Name)
	if cmp.Or(kind, otherKind) == "" {
		return Resource{}, "", fault.Field("resource", "input.required")
	}
	resource, err := c.resource(ctx, cmp.Or(kind, otherKind))
	other := resource
	if err == nil && otherKind != "" {
		other, err = c.resource(ctx, otherKind)
	}
	if err == nil && (other.Name() != resource.Name() || name != "" && otherName != "" && name != otherName) {
		err = fault.Field("name", "tool.two_objects", fault.Args{
			Name: input.Excerpt(ref.Name), Value: input.Excerpt(ref.Resource),
		})
	}
	return resource, cmp.Or(name, otherName), err
}

// splitName gives no kind for a plain name, or for a path that is more than a kind and a name.
func splitName(typed string) (kind, name string) {
	typed = strings.TrimSpace(typed)
	kind, name, _ = strings.Cut(typed, "/")
	if strings.Count(typed, "/") != 1 || strings.Trim(kind, ".") == "" {
		return "", typed
	}
	return kind, name
}

func (r Ref) namesKind() bool {
	kind, _ := splitName(r.Name)
	return kind != "" || strings.TrimSpace(r.Resource) != ""
}

// object refuses any name that could lead the path to another resource.
func (c *Client) object(resource Resource, namespace, name string) (objectPath, error) {
	p := objectPath{Resource: resource, name: strings.TrimSpace(name)}
	if p.name == "" {
		return objectPath{}, fault.Field("name", "input.required")
	} else if p.name == "." || p.name == ".." || strings.ContainsAny(p.name, "/%") || p.name != input.Clip(p.name, 253) {
		return objectPath{}, fault.Field("name", "tool.bad_name", fault.Args{Value: input.Excerpt(name)})
	}
	if !resource.Namespaced {
		return p, nil
	}
	scope, err := c.scope(namespace)
	if err == nil && scope == input.WholeCluster {
		err = fault.Field("namespace", "tool.name_a_namespace", fault.Args{Value: strings.Join(c.Scopes, ", ")})
	}
	p.namespace = scope
	return p, err
}

func (c *Client) collection(resource Resource, namespace string) (objectPath, error) {
	if !resource.Namespaced {
		return objectPath{Resource: resource}, nil
	}
	scope, err := c.scope(namespace)
	return objectPath{Resource: resource, namespace: strings.TrimPrefix(scope, input.WholeCluster)}, err
}

// scope guesses only where the grants leave no choice.
func (c *Client) scope(namespace string) (string, error) {
	switch {
	case strings.TrimSpace(namespace) != "":
		return input.Scope("namespace", namespace)
	case slices.Contains(c.Scopes, input.WholeCluster):
		return input.WholeCluster, nil
	case len(c.Scopes) == 1:
		return c.Scopes[0], nil
	case len(c.Scopes) == 0:
		return "default", nil // any will do: the gateway refuses, and says what became of the grants
	}
	return "", fault.Field("namespace", "tool.name_a_namespace", fault.Args{Value: strings.Join(c.Scopes, ", ")})
}
