package review

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/workflow/review/reviewsql"
)

// OwnedGroup is a group as its owners see it.
type OwnedGroup struct {
	Group   group.Group               `json:"group"`
	Members paging.Page[group.Member] `json:"-"`
	Grants  []grant.Grant             `json:"grants" doc:"The latest 500"`
	Rules   []rule.Rule               `json:"rules"`

	Truncated bool `json:"truncated,omitempty" doc:"The group has older grants than those"`
}

// Owned gives a group's owners, admins and auditors its members, grants and rules.
func (s *Service) Owned(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, members paging.Request,
) (owned OwnedGroup, err error) {
	owned.Group, err = s.Groups.Get(ctx, by, id)
	if err != nil {
		return owned, err
	}
	owned.Members, err = s.Groups.Members(ctx, by, id, members)
	if err != nil {
		return owned, err
	}
	system := actor.System(by.TenantID)
	grants, err := s.Grants.List(ctx, system, now, grant.Filter{HolderID: id}, paging.Request{Limit: paging.MaxLimit})
	if err != nil {
		return owned, err
	}
	owned.Truncated = grants.Next != ""
	ruleIDs, err := reviewsql.New(s.DB).RulesOf(ctx, id)
	owned.Grants, owned.Rules = grants.Items, make([]rule.Rule, len(ruleIDs))
	for i := 0; i < len(ruleIDs) && err == nil; i++ {
		owned.Rules[i], err = s.Rules.Get(ctx, system, ruleIDs[i])
	}
	return owned, err
}
