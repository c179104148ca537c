// Package kube is the wing that holds what talks to a Kubernetes cluster or reads its protocols: connections, RBAC
// bindings, shell frames and the agents' cluster operations. It does not decide who may do what.
package kube
