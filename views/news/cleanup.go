package news

import (
	"strings"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/locales"
)

// WillDelete says what clean-up will delete when a grant ends, or is empty.
func WillDelete(l locales.Language, g grant.Grant) string {
	if len(g.WillDelete) == 0 {
		return ""
	}
	return l.T("cleanup.will_delete", locales.Args{Value: input.Clip(strings.Join(g.WillDelete, ", "), 300)})
}
