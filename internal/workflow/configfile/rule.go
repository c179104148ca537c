package configfile

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

func (e Rule) identity() string { return input.Fold(e.Group) + "\n" + e.key() }

func (e Rule) cleansUp() bool { return e.Cleanup == nil || *e.Cleanup }

func (e Rule) approvals() int { return *cmp.Or(e.Approvals, new(1)) }

func (e Rule) describe() string {
	text := e.Group + " may take " + e.inWords()
	if e.AtOnce != "" {
		text += ", " + e.AtOnce + " at once and " + e.PerDay + " a day"
	} else {
		text += " when approved"
	}
	if e.Emergency {
		text += ", in an emergency"
	}
	if !e.cleansUp() {
		text += ", without clean-up"
	}
	if e.ApproverGroup != "" {
		text += ", decided by " + e.ApproverGroup
	}
	if e.approvals() > 1 {
		text += ", with " + strconv.Itoa(e.approvals()) + " approvals"
	}
	if e.AtMost != "" {
		text += ", approved for " + e.AtMost + " at most"
	}
	if e.ReasonPattern != "" {
		text += ", for a reason that matches " + e.ReasonPattern
	}
	if e.SlackChannel != "" {
		text += ", posted to " + e.SlackChannel
	}
	return text
}

func (e Rule) sameAs(stored Rule) bool {
	length := func(typed string) string {
		if d, err := input.Duration("", typed); err == nil {
			return input.FormatDuration(d)
		}
		return typed
	}
	channel, channelErr := input.SlackChannel("slack_channel", e.SlackChannel)
	return e.identity() == stored.identity() && length(e.AtOnce) == stored.AtOnce && length(e.PerDay) == stored.PerDay &&
		input.Fold(e.ApproverGroup) == input.Fold(stored.ApproverGroup) && e.Emergency == stored.Emergency &&
		e.cleansUp() == stored.cleansUp() && e.approvals() == stored.approvals() && length(e.AtMost) == stored.AtMost &&
		strings.TrimSpace(e.ReasonPattern) == stored.ReasonPattern && channelErr == nil && channel == stored.SlackChannel
}

func (p *planner) rulePlanner(entries []Rule) func(Rule, ref) {
	m, claimed := newMatcher[Rule](p, KindRule, paging.Map(entries, func(e Rule) string { return e.Name }))
	exists := map[string]bool{} // by identity, of which there may be one rule
	for _, row := range p.rules {
		stored := ruleOf(row)
		m.stored[row.ID], exists[stored.identity()] = stored, true
		if !claimed[row.ID] {
			m.alike[stored.identity()] = []uuid.UUID{row.ID}
		}
	}
	approvers := sync.OnceValue(p.countApprovers)
	return func(e Rule, it ref) {
		draft := rule.Draft{
			AtOnce: e.AtOnce, PerDay: e.PerDay, Emergency: e.Emergency, Cleanup: e.Cleanup,
			Approvals: e.Approvals, AtMost: e.AtMost, ReasonPattern: e.ReasonPattern, SlackChannel: e.SlackChannel,
		}.For(e.asked()).Completed()
		e.AtOnce, e.PerDay = draft.AtOnce, draft.PerDay
		groupID := p.find(e.Entry, "group", KindGroup, e.Group)
		draft.ApproverGroupID = p.find(e.Entry, "approver_group", KindGroup, e.ApproverGroup)
		if !e.misread {
			p.ok(e.Entry, required("group", e.Group))
		}
		if !p.checkAccess(e.Entry, e.Access) || groupID == nil || draft.ApproverGroupID == nil && e.ApproverGroup != "" {
			return
		}
		identity := e.identity()
		id, was, found := m.match(it, identity)
		if found {
			p.keep(it, id)
			if e.sameAs(was) {
				return
			}
			p.replaced[id] = true
			delete(exists, was.identity())
		}
		if exists[identity] {
			p.ok(e.Entry, rule.ErrDuplicate)
		}
		exists[identity] = true
		_, err := draft.Limits()
		if p.ok(e.Entry, p.ceilingFault(e.Access), err) && e.approvals() > 1 {
			p.ok(e.Entry, approvers().check(e.approvals(), groupID, draft.ApproverGroupID))
		}
		if found {
			p.add(e.Entry, Update, it, difference(was.describe(), e.describe()), func(ctx context.Context) error {
				draft.GroupID = *groupID
				_, err := p.Rules.Update(ctx, p.by, p.now, id, draft)
				return err
			})
			return
		}
		p.addMade(e.Entry, Create, it, e.describe(), func(ctx context.Context) (uuid.UUID, error) {
			draft.GroupID = *groupID
			made, err := p.Rules.Create(ctx, p.by, p.now, draft)
			return made.ID, err
		})
	}
}
