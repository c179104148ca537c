package jobs

import (
	"time"

	"github.com/curfew/curfew/internal/identity/sso"
)

// SignOn keeps confirming people with their providers.
func (r *Runner) SignOn(signOn *sso.Service) {
	r.often(2*time.Second, "sso confirmations", signOn.Confirm)
}
