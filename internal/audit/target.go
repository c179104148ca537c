package audit

import (
	"cmp"
	"path"
	"strings"
)

// Target is what a cluster request was for, as RBAC writes it: "pods/exec", "deployments.apps", "/version".
func (d Details) Target() string {
	return cmp.Or(path.Join(strings.TrimSuffix(d.Resource+"."+d.APIGroup, "."), d.Subresource), d.Path)
}

// operation is the same rule as audit_operation in SQL. A shell is a get over WebSocket and a create over SPDY.
func (d Details) operation() string {
	if d.Resource == "pods" && (d.Subresource == "exec" || d.Subresource == "attach" || d.Subresource == "portforward") {
		return d.Subresource
	}
	return d.Verb
}
