// Package notice decides what each channel says about access that is about to end, or just has.
// Every function takes the grants of one account, direct and through groups, and the time.
package notice

import (
	"cmp"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/term"

	"github.com/curfew/curfew/internal/kube/scope"
)

// Grant is what the rules need to know of a grant.
type Grant struct {
	ID                   uuid.UUID
	Cluster, Role, Scope string
	term.Term
	GivenBack bool   // its holder revoked it
	Unmatched bool   // at RevokedAt the cluster stopped matching its selector, and the grant itself went on
	Selector  string // empty for a grant that names its cluster
	// On one cluster: its protected namespaces, and those that a list reaches there.
	Protected, Reached []string
	// Deletes names what clean-up will delete when the grant ends.
	Deletes []string
}

// Reaches reports whether a request in the namespace, empty for none, is in the grant's scope.
func (g Grant) Reaches(namespace string) bool { return scope.Reaches(g.Scope, namespace, g.Protected) }

func (g Grant) sameAccess(other Grant) bool { return compareAccess(g, other) == 0 }

func compareAccess(a, b Grant) int {
	return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Role, b.Role), cmp.Compare(a.Scope, b.Scope),
		cmp.Compare(a.Selector, b.Selector))
}
