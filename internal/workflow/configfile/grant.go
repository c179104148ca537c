package configfile

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

func (e Grant) identity() string {
	return input.Fold(e.Group) + "\n" + input.Fold(e.Account) + "\n" + e.key()
}

func (e Grant) term() string {
	text := "with no end"
	if e.EndsAt != "" {
		text = "until " + e.EndsAt
	}
	if e.StartsAt != "" {
		text = "from " + e.StartsAt + " " + text
	}
	return text
}

func (e Grant) describe() string {
	return e.Group + e.Account + " has " + e.inWords() + ", " + e.term()
}

// moment reads one of a grant's times, and spells it as an export does.
func (p *planner) moment(e Entry, key string, typed *string) (_ *time.Time, ok bool) {
	if *typed == "" {
		return nil, true
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04:05Z07:00", time.DateOnly} {
		if t, err := time.Parse(layout, strings.TrimSpace(*typed)); err == nil {
			t = t.UTC().Truncate(time.Microsecond)
			*typed = t.Format(time.RFC3339Nano)
			return &t, true
		}
	}
	p.wrong.at(e, key, fault.New(fault.Invalid, "config.bad_time"))
	return nil, false
}

// draft reads a grant. A start that has passed is now.
func (p *planner) draft(e *Grant) (d grant.Draft, ok bool) {
	d = grant.Draft{Reason: e.Reason, Cleanup: e.Cleanup}.For(e.asked())
	d.GroupID = p.find(e.Entry, "group", KindGroup, e.Group)
	d.AccountID = p.find(e.Entry, "account", anyAccount, e.Account)
	start, startOK := p.moment(e.Entry, "starts_at", &e.StartsAt)
	end, endOK := p.moment(e.Entry, "ends_at", &e.EndsAt)
	d.StartsAt, d.EndsAt, d.Permanent = start, end, e.Permanent
	if start != nil && !start.After(p.now) {
		d.StartsAt, e.StartsAt = nil, ""
	}
	if e.Permanent == (e.EndsAt != "") && !e.misread {
		p.wrong.at(e.Entry, "ends_at", fault.New(fault.Invalid, "config.no_duration"))
		endOK = false
	}
	return d, p.checkAccess(e.Entry, e.Access) && startOK && endOK &&
		(d.GroupID != nil) == (e.Group != "") && (d.AccountID != nil) == (e.Account != "")
}

func (p *planner) grantPlanner(entries []Grant) func(Grant, ref) {
	m, claimed := newMatcher[Grant](p, KindGrant, paging.Map(entries, func(e Grant) string { return e.Name }))
	for _, row := range p.grants {
		stored := grantOf(row, p.now)
		m.stored[row.ID] = stored
		if !claimed[row.ID] && !row.Requested {
			// An exported name ends in the start of the id, and so finds its grant even after an edit.
			for _, key := range []string{idSuffix(row.ID), stored.identity() + stored.term()} {
				m.alike[key] = append(m.alike[key], row.ID)
			}
		}
	}
	return func(e Grant, it ref) {
		draft, ok := p.draft(&e)
		if !ok {
			return
		}
		identity := e.identity()
		id, was, found := m.match(it, suffixOf(it.name), identity+e.term())
		over := draft.EndsAt != nil && !draft.EndsAt.After(p.now)
		switch {
		case over && !found: // it has run its course
		case over:
			p.add(e.Entry, Delete, it, was.describe(), p.revoke(id))
		case !found:
			p.addMade(e.Entry, Create, it, e.describe(), p.store(e, draft))
		case identity != was.identity() || e.StartsAt != "" && was.StartsAt == "":
			p.addMade(e.Entry, Update, it, difference(was.describe(), e.describe()), p.store(e, draft).after(p.revoke(id)))
		case e.term() == was.term():
			p.keep(it, id)
			p.setCleanup(e, it, id, was)
		default:
			p.keep(it, id)
			p.add(e.Entry, Update, it, difference(was.term(), e.term()), p.move(e, draft, id, was))
			p.setCleanup(e, it, id, was)
		}
	}
}

// store checks a new grant, and gives what makes it. So do move and revoke for their changes.
func (p *planner) store(e Grant, draft grant.Draft) maker {
	disabled := draft.AccountID != nil && p.accounts[*draft.AccountID].Disabled &&
		!p.accounts[*draft.AccountID].Pending
	disabled = disabled && !p.enables(e.Account)
	_, err := draft.Terms(p.now)
	p.ok(e.Entry, draft.CheckHolder(disabled), p.ceilingFault(e.Access), err)
	return func(ctx context.Context) (uuid.UUID, error) {
		made, err := p.Grants.Store(ctx, p.by, p.now, draft)
		for _, reached := range made.Reaches {
			p.touched[reached.ID] = true
		}
		return made.ID, err
	}
}

func (p *planner) move(e Grant, draft grant.Draft, id uuid.UUID, was Grant) func(context.Context) error {
	_, err := draft.Terms(p.now)
	p.ok(e.Entry, err)
	times := grant.Times{End: draft.End}
	if was.StartsAt != "" {
		times.StartsAt = cmp.Or(draft.StartsAt, &p.now)
	}
	return func(ctx context.Context) error {
		_, err := p.Grants.Reschedule(ctx, p.by, p.now, id, times)
		return err
	}
}

func (p *planner) revoke(id uuid.UUID) func(context.Context) error {
	p.replaced[id] = true
	return func(ctx context.Context) error { return p.Grants.Revoke(ctx, p.by, p.now, id) }
}

func (p *planner) setCleanup(e Grant, it ref, id uuid.UUID, was Grant) {
	if e.Cleanup == nil || *e.Cleanup == was.cleansUp || actor.IsBot(was.Account) {
		return
	}
	detail := "cleanup " + difference(strconv.FormatBool(was.cleansUp), strconv.FormatBool(*e.Cleanup))
	p.add(e.Entry, Update, it, detail, func(ctx context.Context) error {
		return p.Grants.SetCleanup(ctx, p.by, p.now, id, *e.Cleanup)
	})
}
