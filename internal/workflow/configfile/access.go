package configfile

import (
	"cmp"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

// matcher pairs a file's rules or grants with the stored ones: by the name that an earlier file gave, or else by what
// they are. So an export applies back, and a renamed entry keeps its rule or grant.
type matcher[T any] struct {
	*run
	stored map[uuid.UUID]T
	alike  map[string][]uuid.UUID // of those that no name in this file stands for
	former map[uuid.UUID]ref      // the name that each had, if this file no longer has it
}

func newMatcher[T any](r *run, kind Kind, names []string) (m matcher[T], claimed map[uuid.UUID]bool) {
	m = matcher[T]{r, map[uuid.UUID]T{}, map[string][]uuid.UUID{}, map[uuid.UUID]ref{}}
	claimed = map[uuid.UUID]bool{}
	for _, name := range names {
		claimed[r.marks[ref{kind, input.Fold(name)}].id] = true
	}
	for it, was := range r.marks {
		if it.kind == kind && !claimed[was.id] {
			m.former[was.id] = it
		}
	}
	return m, claimed
}

// match takes the first of the keys that something unclaimed has.
func (m matcher[T]) match(it ref, keys ...string) (id uuid.UUID, was T, found bool) {
	if was, found = m.stored[m.marks[it].id]; found {
		return m.marks[it].id, was, true
	}
	for _, key := range keys {
		for _, id := range m.alike[key] {
			if was, found = m.stored[id]; !found {
				continue
			}
			if old, renamed := m.former[id]; renamed {
				m.manage(it, id, m.marks[old].made)
				m.release(old)
			}
			delete(m.stored, id)
			return id, was, true
		}
	}
	return id, was, false
}

// known reports whether the names in an access exist, with a suggestion for each that does not.
func (r *run) known(e Entry, a Access) bool {
	cluster, role := r.find(e, "cluster", KindCluster, a.Cluster), r.find(e, "role", KindRole, a.Role)
	return (cluster != nil || a.Cluster == "") && (role != nil || a.Role == "")
}

func (e Rule) identity() string { return input.Fold(e.Group) + "\n" + e.key() }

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
	if e.ApproverGroup != "" {
		text += ", decided by " + e.ApproverGroup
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
	return e.identity() == stored.identity() && length(e.AtOnce) == stored.AtOnce && length(e.PerDay) == stored.PerDay &&
		input.Fold(e.ApproverGroup) == input.Fold(stored.ApproverGroup) && e.Emergency == stored.Emergency
}

func (r *run) ruleApplier(entries []Rule) func(Rule, ref) {
	m, claimed := newMatcher[Rule](r, KindRule, paging.Map(entries, func(e Rule) string { return e.Name }))
	for _, row := range r.rules {
		if m.stored[row.ID] = ruleOf(row); !claimed[row.ID] {
			m.alike[ruleOf(row).identity()] = []uuid.UUID{row.ID}
		}
	}
	return func(e Rule, it ref) {
		draft := rule.Draft{AtOnce: e.AtOnce, PerDay: e.PerDay, Emergency: e.Emergency}.For(e.asked()).Completed()
		e.AtOnce, e.PerDay = draft.AtOnce, draft.PerDay
		groupID := r.find(e.Entry, "group", KindGroup, e.Group)
		draft.ApproverGroupID = r.find(e.Entry, "approver_group", KindGroup, e.ApproverGroup)
		if e.Group == "" && !e.misread {
			r.wrong.at(e.Entry, "group", fault.New(fault.Invalid, "input.required"))
		}
		if !r.known(e.Entry, e.Access) || e.misread || groupID == nil ||
			draft.ApproverGroupID == nil && e.ApproverGroup != "" {
			return
		}
		draft.GroupID = *groupID
		switch id, was, found := m.match(it, e.identity()); {
		case !found:
			if made, err := r.Rules.Create(r.ctx, r.by, r.now, draft); r.ok(e.Entry, err) {
				r.manage(it, made.ID, true)
				r.changed(Create, it, e.describe())
			}
		case e.sameAs(was):
			r.manage(it, id, false)
		default:
			if _, err := r.Rules.Update(r.ctx, r.by, r.now, id, draft); r.ok(e.Entry, err) {
				r.manage(it, id, false)
				r.changed(Update, it, difference(was.describe(), e.describe()))
			}
		}
	}
}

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
func (r *run) moment(e Entry, key string, typed *string) (_ *time.Time, ok bool) {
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
	r.wrong.at(e, key, fault.New(fault.Invalid, "config.bad_time"))
	return nil, false
}

// draft reads a grant. A start that has passed is now.
func (r *run) draft(e *Grant) (d grant.Draft, ok bool) {
	d = grant.Draft{Reason: e.Reason}.For(e.asked())
	d.GroupID, d.AccountID = r.find(e.Entry, "group", KindGroup, e.Group), r.find(e.Entry, "account", KindBot, e.Account)
	start, startOK := r.moment(e.Entry, "starts_at", &e.StartsAt)
	end, endOK := r.moment(e.Entry, "ends_at", &e.EndsAt)
	if d.StartsAt, d.EndsAt, d.Permanent = start, end, e.Permanent; start != nil && !start.After(r.now) {
		d.StartsAt, e.StartsAt = nil, ""
	}
	if e.Permanent == (e.EndsAt != "") && !e.misread {
		r.wrong.at(e.Entry, "ends_at", fault.New(fault.Invalid, "config.no_duration"))
		endOK = false
	}
	return d, r.known(e.Entry, e.Access) && !e.misread && startOK && endOK &&
		(d.GroupID != nil) == (e.Group != "") && (d.AccountID != nil) == (e.Account != "")
}

func (r *run) grantApplier(entries []Grant) func(Grant, ref) {
	m, claimed := newMatcher[Grant](r, KindGrant, paging.Map(entries, func(e Grant) string { return e.Name }))
	for _, row := range r.grants {
		stored := grantOf(row, r.now)
		if m.stored[row.ID] = stored; !claimed[row.ID] && !row.Requested {
			// An exported name ends in the start of the id, and so finds its grant even after an edit.
			for _, key := range []string{"-" + row.ID.String()[:8], stored.identity() + stored.term()} {
				m.alike[key] = append(m.alike[key], row.ID)
			}
		}
	}
	return func(e Grant, it ref) {
		draft, ok := r.draft(&e)
		if !ok {
			return
		}
		id, was, found := m.match(it, it.name[max(0, len(it.name)-9):], e.identity()+e.term())
		over := draft.EndsAt != nil && !draft.EndsAt.After(r.now)
		switch {
		case over && !found: // it has run its course
		case over:
			r.revoke(e.Entry, it, id, was)
		case !found:
			if r.store(e, it, draft) {
				r.changed(Create, it, e.describe())
			}
		case e.identity() != was.identity() || e.StartsAt != "" && was.StartsAt == "":
			if r.ok(e.Entry, r.Grants.Revoke(r.ctx, r.by, r.now, id)) && r.store(e, it, draft) {
				r.changed(Update, it, difference(was.describe(), e.describe()))
			}
		case e.term() == was.term():
			r.manage(it, id, false)
		default:
			times := grant.Times{End: draft.End}
			if was.StartsAt != "" {
				times.StartsAt = cmp.Or(draft.StartsAt, &r.now)
			}
			if _, err := r.Grants.Reschedule(r.ctx, r.by, r.now, id, times); r.ok(e.Entry, err) {
				r.manage(it, id, false)
				r.changed(Update, it, difference(was.term(), e.term()))
			}
		}
	}
}

func (r *run) store(e Grant, it ref, draft grant.Draft) bool {
	made, err := r.Grants.Store(r.ctx, r.by, r.now, draft)
	if !r.ok(e.Entry, err) {
		return false
	}
	for _, site := range made.Sites {
		r.touched[site.ID] = true
	}
	r.manage(it, made.ID, true)
	return true
}

func (r *run) revoke(e Entry, it ref, id uuid.UUID, was Grant) {
	if r.ok(e, r.Grants.Revoke(r.ctx, r.by, r.now, id)) {
		r.changed(Delete, it, was.describe())
	}
}
