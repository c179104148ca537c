package configfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/identity/trust"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/workflow/configfile/configfilesql"
)

func (w state) trustOf(t trust.Trust) Trust {
	entry := Trust{Issuer: t.Issuer, Audience: t.Audience, Claims: t.Claims}
	if at := slices.IndexFunc(w.accounts, func(a configfilesql.AccountsRow) bool { return a.ID == t.AccountID }); at >= 0 {
		entry.Bot = w.accounts[at].Name
	}
	return entry
}

func (e Trust) describe() string {
	return e.Bot + " trusts " + e.Issuer + " for " + e.Audience + " with " + e.Claims.String()
}

// identity quotes the claims, so that no value can pass for two.
func (e Trust) identity() string {
	return fmt.Sprintf("%q %q %q %q", e.Bot, e.Issuer, e.Audience, map[string]string(e.Claims))
}

// trustApplier replaces a trust that differs, which ends the tokens that came from it.
func (r *run) trustApplier(entries []Trust) func(Trust, ref) {
	m, claimed := newMatcher[Trust](r, KindTrust, paging.Map(entries, func(e Trust) string { return e.Name }))
	for id, t := range r.trusts {
		if m.stored[id] = r.trustOf(t); !claimed[id] {
			// An exported name ends in the start of the id, and so finds its trust even after an edit.
			m.alike[m.stored[id].identity()], m.alike["-"+id.String()[:8]] = []uuid.UUID{id}, []uuid.UUID{id}
		}
	}
	return func(e Trust, it ref) {
		if e.misread {
			return
		}
		e.Bot = strings.TrimPrefix(input.Fold(e.Bot), "bot:")
		draft := trust.Draft{Issuer: e.Issuer, Audience: e.Audience, Claims: e.Claims}
		botID := r.find(e.Entry, "bot", KindBot, "bot:"+e.Bot)
		checked, err := r.Trusts.Check(draft)
		if !r.ok(e.Entry, err) || botID == nil {
			return
		}
		e.Issuer, e.Audience, e.Claims = checked.Issuer, checked.Audience, checked.Claims
		id, was, found := m.match(it, e.identity(), it.name[max(0, len(it.name)-9):])
		step, detail := Create, e.describe()
		if found && was.identity() == e.identity() {
			r.manage(it, id, false)
			return
		} else if found {
			step, detail = Update, difference(was.describe(), detail)
			if !r.ok(e.Entry, r.Trusts.Delete(r.ctx, r.by, r.now, r.trusts[id].AccountID, id)) {
				return
			}
		}
		if made, err := r.Trusts.Create(r.ctx, r.by, r.now, *botID, draft); r.ok(e.Entry, err) {
			r.manage(it, made.ID, true)
			r.changed(step, it, detail)
		}
	}
}
