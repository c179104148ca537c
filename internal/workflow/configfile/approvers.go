package configfile

import (
	"maps"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/platform/actor"
)

// approverCount foresees the view rule_approvers, as it will be once the file's people and members are applied.
type approverCount struct {
	admins  map[*uuid.UUID]bool
	people  map[*uuid.UUID]bool                // who are enabled, or may join
	members map[*uuid.UUID]map[*uuid.UUID]bool // by group
}

func (p *planner) countApprovers() approverCount {
	count := approverCount{map[*uuid.UUID]bool{}, map[*uuid.UUID]bool{}, map[*uuid.UUID]map[*uuid.UUID]bool{}}
	for handle, id := range p.ids[anyAccount] {
		planned, changed := p.changed[id]
		if !changed {
			planned = p.accounts[*id]
			if *id == uuid.Nil || planned.Pending {
				planned.Role = p.invitations[handle].Role
			}
		}
		if actor.IsBot(handle) || planned.Disabled {
			continue
		}
		count.people[id] = true
		if actor.Role(planned.Role) == actor.Admin {
			count.admins[id] = true
		}
	}
	groups := map[uuid.UUID]*uuid.UUID{}
	for _, id := range p.ids[KindGroup] {
		groups[*id], count.members[id] = id, map[*uuid.UUID]bool{}
	}
	for _, m := range p.memberships {
		if groupID, known := groups[m.GroupID]; known {
			count.members[groupID][p.ids[anyAccount][m.Handle]] = true
		}
	}
	for joiner := range p.joining {
		count.members[joiner.groupID][joiner.accountID] = true
	}
	return count
}

// check refuses a rule that saving it would refuse, because nobody could get its approvals.
func (c approverCount) check(approvals int, groupID, approverGroupID *uuid.UUID) error {
	approvers := maps.Clone(c.admins)
	for id := range c.members[approverGroupID] {
		if c.people[id] {
			approvers[id] = true
		}
	}
	othersMayAsk := len(c.members[groupID]) == 0
	for id := range c.members[groupID] {
		othersMayAsk = othersMayAsk || !approvers[id]
	}
	if len(approvers) < approvals || len(approvers) == approvals && !othersMayAsk {
		return rule.TooFewApprovers(approvals)
	}
	return nil
}
