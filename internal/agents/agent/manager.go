package agent

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/agents/kubetool"
)

const managerPrefix = kubetool.AgentManager + "-"

// FieldManager is the name under which the session owns fields. Were it shared, one agent's apply would remove
// what another had applied.
func (s Session) FieldManager() string { return managerPrefix + s.ID.String() }

// IsEndedManager gives a test, for one tool call, of whether a field manager is that of a session that is over.
func (s *Service) IsEndedManager(ctx context.Context, now time.Time) func(manager string) bool {
	known := map[string]bool{}
	return func(manager string) bool {
		if _, asked := known[manager]; !asked && strings.HasPrefix(manager, managerPrefix) {
			id, err := uuid.Parse(strings.TrimPrefix(manager, managerPrefix))
			if err == nil {
				_, err = Usable(ctx, s.DB, now, id)
			}
			known[manager] = errors.Is(err, ErrEnded)
		}
		return known[manager]
	}
}
