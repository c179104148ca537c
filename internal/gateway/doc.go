// Package gateway is the wing that holds the one path from a caller to a cluster: authorise, audit, forward, and keep
// watching for as long as the answer lasts. kubectl's traffic takes it through handlers/kube, and code
// in this process through Gateway.Transport.
//
// It fails closed. Curfew's credential may impersonate anyone, so a request that reached the cluster
// without an identity, or with one the caller chose, would be worse than any outage. Hence:
//
//   - The outgoing request is built anew, and the identity is put on it last, after every header that
//     the caller could use to remove or add one has been dealt with.
//   - A request is understood with the API server's own parser, and a path that two servers could read
//     differently is refused rather than cleaned. The path that was checked is the one sent.
//   - Curfew decides only whether the caller has a live grant, and so which groups to send. What those
//     groups may do is for the cluster's RBAC to say, also when an open stream is checked again.
//   - A request that changes something, enters a pod or reads a Secret is on record before it leaves.
//
// The package knows nothing of the connection to the caller, nor of what the bytes of a stream mean.
package gateway
