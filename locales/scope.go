package locales

import (
	"strings"
)

// Scope is a grant's scope as it reads in a sentence: "namespace apps", "the whole cluster". Of a long list it gives
// the start.
func (l Language) Scope(scope string) string {
	const shown = 8
	switch entries := strings.Split(scope, ", "); {
	case scope == "*":
		return l.T("ui.whole_cluster")
	case scope == "**":
		return l.T("scope.every_namespace")
	case len(entries) > shown:
		return l.T("scope.long_list", Args{Name: strings.Join(entries[:shown], ", "), Count: len(entries) - shown})
	case strings.ContainsAny(scope, ",*"):
		return l.T("scope.list", Args{Name: scope})
	}
	return l.T("ui.namespace", Args{Name: scope})
}
