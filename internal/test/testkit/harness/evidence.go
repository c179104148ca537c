package harness

import (
	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/workflow/receipt"
)

// Seals reads and checks the audit's chains, as the server's own commands do.
func (c *Curfew) Seals() *seal.Service {
	return &seal.Service{DB: c.DB, Keys: c.Keys, Now: c.Clock.Now, Tally: receipt.Tally}
}
