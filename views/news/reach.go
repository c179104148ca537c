package news

import (
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/locales"
)

// Reach says how far a wide grant goes, as in "30 clusters, 12 namespaces". It is empty for any other.
func Reach(l locales.Language, g grant.Grant) string {
	if !g.Target().Wide() {
		return ""
	}
	reach := l.T("scope.clusters", locales.Args{Count: len(g.Clusters)})
	if g.Namespaces != nil {
		reach += ", " + l.T("scope.namespaces", locales.Args{Count: g.NamespaceCount()})
	}
	return reach
}
