// Package kube is the wing that holds what talks to a Kubernetes cluster or reads its protocols: connections, the
// connector with its tunnel and ceiling, scopes, RBAC bindings, shell frames and the agents' cluster operations. It
// knows nothing of who holds a grant.
package kube
