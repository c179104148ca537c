package configfile

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/identity/trust"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

func (stored state) trustOf(t trust.Trust) Trust {
	return Trust{Bot: stored.accounts[t.AccountID].Name, Issuer: t.Issuer, Audience: t.Audience, Claims: t.Claims}
}

func (e Trust) describe() string {
	return e.Bot + " trusts " + e.Issuer + " for " + e.Audience + " with " + e.Claims.String()
}

// identity quotes the claims, so that no value can pass for two.
func (e Trust) identity() string {
	return fmt.Sprintf("%q %q %q %q", e.Bot, e.Issuer, e.Audience, map[string]string(e.Claims))
}

// trustPlanner replaces a trust that differs, which ends the tokens that came from it.
func (p *planner) trustPlanner(entries []Trust) func(Trust, ref) {
	m, claimed := newMatcher[Trust](p, KindTrust, paging.Map(entries, func(e Trust) string { return e.Name }))
	exists, countByBot := map[string]bool{}, map[string]int{}
	for id, t := range p.trusts {
		stored := p.trustOf(t)
		m.stored[id], exists[stored.identity()] = stored, true
		countByBot[stored.Bot]++
		if !claimed[id] {
			// An exported name ends in the start of the id, and so finds its trust even after an edit.
			m.alike[stored.identity()], m.alike[idSuffix(id)] = []uuid.UUID{id}, []uuid.UUID{id}
		}
	}
	return func(e Trust, it ref) {
		if e.misread {
			return
		}
		e.Bot = strings.TrimPrefix(input.Fold(e.Bot), actor.BotPrefix)
		draft := trust.Draft{Issuer: e.Issuer, Audience: e.Audience, Claims: e.Claims}
		botID := p.find(e.Entry, "bot", anyAccount, actor.BotPrefix+e.Bot)
		checked, err := p.Trusts.Check(draft)
		if !p.ok(e.Entry, err) || botID == nil {
			return
		}
		e.Issuer, e.Audience, e.Claims = checked.Issuer, checked.Audience, checked.Claims
		id, was, found := m.match(it, e.identity(), suffixOf(it.name))
		if found && was.identity() == e.identity() {
			p.keep(it, id)
			return
		}
		step, detail := Create, e.describe()
		create := maker(func(ctx context.Context) (uuid.UUID, error) {
			made, err := p.Trusts.Create(ctx, p.by, p.now, *botID, draft)
			return made.ID, err
		})
		if found {
			step, detail, create = Update, difference(was.describe(), detail), create.after(p.deleteTrust(id))
			delete(exists, was.identity())
			countByBot[was.Bot]--
		}
		if exists[e.identity()] {
			p.ok(e.Entry, fault.Field("claims", "fault.duplicate", fault.Args{Value: input.Excerpt(e.Claims.String())}))
		}
		p.ok(e.Entry, trust.MayAdd(p.by, *botID, countByBot[e.Bot]))
		exists[e.identity()] = true
		countByBot[e.Bot]++
		p.addMade(e.Entry, step, it, detail, create)
	}
}

func (p *planner) deleteTrust(id uuid.UUID) func(context.Context) error {
	p.replaced[id] = true
	return func(ctx context.Context) error { return p.Trusts.Delete(ctx, p.by, p.now, p.trusts[id].AccountID, id) }
}
