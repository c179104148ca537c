package jobs

import (
	"time"

	"github.com/curfew/curfew/internal/identity/group"
)

// Groups starts and closes the memberships that have a term.
func (r *Runner) Groups(groups *group.Service) {
	r.often(500*time.Millisecond, "memberships", groups.Sweep)
}
