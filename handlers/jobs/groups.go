package jobs

import (
	"time"

	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/schedule"
)

// Groups starts and closes the memberships that have a term, and reads the schedules that give some of them.
func (r *Runner) Groups(groups *group.Service, schedules *schedule.Service) {
	r.often(500*time.Millisecond, "memberships", groups.Sweep)
	r.often(time.Second, "next_shifts", schedules.Advance)
	r.often(2*time.Second, "sync_schedules", schedules.SyncDue)
}
