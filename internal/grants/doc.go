// Package grants is the wing that holds what access exists: clusters, roles, grants, the rules that give them at
// once, and the notices of their end.
package grants
