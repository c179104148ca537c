package configfile

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/invite"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/configfile/configfilesql"
	"github.com/curfew/curfew/locales"
)

func isWorkingAdmin(a configfilesql.AccountsRow) bool {
	return actor.Kind(a.Kind) == actor.Person && actor.Role(a.Role) == actor.Admin && !a.Disabled
}

func (p *planner) warn(message string, args locales.Args) {
	if len(p.warnings) < maxMistakes {
		p.warnings = append(p.warnings, locales.English.T(message, args))
	}
}

// warnOfUnknownEmail is for an address that has neither joined nor been invited, which may be a slip.
func (p *planner) warnOfUnknownEmail(email string) {
	if len(p.warnings) >= maxMistakes {
		return
	}
	var joined []string
	for _, a := range p.accounts {
		if !a.Pending {
			joined = append(joined, a.Handle)
		}
	}
	p.warn("config.not_invited", locales.Args{Name: email, Value: nearest(email, slices.Values(joined), 2)})
}

// expectPeople gives each address that the file uses, and that nobody has joined with, an account that waits for them.
// It also enables those whom the file enables, so that they can be given grants.
func (p *planner) expectPeople() {
	invited, seen := map[string]bool{}, map[string]bool{}
	expect := func(at Entry, key, typed string) {
		email := input.Fold(typed)
		if id := p.ids[anyAccount][email]; seen[email] || actor.IsBot(email) || id != nil && !p.accounts[*id].Pending {
			return
		}
		seen[email] = true
		if _, err := invite.ReadAddress(typed); err != nil {
			if key == "email" && email != "" { // each reports one that is missing
				p.ok(at, err)
			}
			return // elsewhere it is reported as a name that is not known
		}
		if _, waits := p.invitations[email]; !waits && !invited[email] {
			p.warnOfUnknownEmail(email)
		}
		if p.ids[anyAccount][email] != nil {
			return
		}
		id := new(uuid.UUID)
		p.ids[anyAccount][email] = id
		p.add(at, Create, ref{KindPerson, email}, "has not joined yet", func(ctx context.Context) (err error) {
			*id, err = p.Accounts.CreatePending(ctx, p.by, p.now, email)
			return err
		})
	}
	for i := range p.file.People {
		person := &p.file.People[i]
		person.at.Name, invited[input.Fold(person.Email)] = person.Email, true
		expect(person.at, "email", person.Email)
		id := p.ids[anyAccount][input.Fold(person.Email)]
		if id != nil && p.enables(person.Email) && !p.accounts[*id].Pending {
			p.changeAccount(person.at, ref{KindPerson, input.Fold(person.Email)}, id, person.Role, person.Disabled)
		}
	}
	for _, g := range p.file.Groups {
		for i, handle := range g.Members {
			expect(g.item("members", i), "members", handle)
		}
		for _, handle := range g.Owners {
			expect(g.Entry, "owners", handle)
		}
	}
	for _, g := range p.file.Grants {
		if g.Account != "" {
			expect(g.Entry, "account", g.Account)
		}
	}
}

// enables reports whether the file enables a person who is disabled.
func (p *planner) enables(email string) bool {
	id := p.ids[anyAccount][input.Fold(email)]
	return id != nil && p.accounts[*id].Disabled && p.statedEnabled[input.Fold(email)]
}

// people comes after the grants, which a disabled person could not be given. Admins are made before any is unmade.
func (p *planner) people() {
	ordered := slices.Clone(p.file.People)
	lowers := func(e Person) int {
		if input.Fold(e.Role) == string(actor.Admin) && (e.Disabled == nil || !*e.Disabled) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(ordered, func(a, b Person) int { return lowers(a) - lowers(b) })
	ordered = slices.DeleteFunc(ordered, func(e Person) bool { return e.at.misread })
	each(p, KindPerson, ordered, func(e Person, it ref) {
		id := p.ids[anyAccount][it.name]
		if actor.IsBot(it.name) {
			p.ok(e.at, fault.Field("email", "account.unknown", fault.Args{Value: input.Excerpt(e.Email)}))
		}
		if id == nil || actor.IsBot(it.name) {
			return
		}
		stored, exists := p.accounts[*id]
		if exists {
			p.keep(it, *id)
		} else {
			p.adopted[it] = id
		}
		if !exists || stored.Pending {
			p.invite(e, it, id)
		} else if !p.enables(e.Email) {
			p.changeAccount(e.at, it, id, e.Role, e.Disabled)
		}
	})
}

// changeAccount gives a bot, or a person who has joined, a role and disables or enables them. What is not given stays.
func (p *planner) changeAccount(at Entry, it ref, id *uuid.UUID, role string, disabled *bool) {
	was := p.accounts[*id]
	was.Role = cmp.Or(was.Role, string(actor.Member))
	to, details := was, []string{}
	var changes account.Changes
	if role != "" {
		chosen, err := input.Choice("role", role, actor.Roles...)
		if !p.ok(at, err) {
			return
		}
		to.Role, p.statedRoles[*id] = string(chosen), true
	}
	if to.Role != was.Role {
		changes.Role, details = &to.Role, append(details, "role "+difference(was.Role, to.Role))
	}
	if disabled != nil && *disabled != was.Disabled {
		to.Disabled, changes.Disabled = *disabled, disabled
		details = append(details, "disabled "+difference(strconv.FormatBool(was.Disabled), strconv.FormatBool(*disabled)))
	} else if disabled == nil && was.Disabled {
		p.warn("config.stays_disabled", locales.Args{Name: was.Handle})
	}
	key := "role"
	if changes.Disabled != nil {
		key = "disabled"
	}
	switch {
	case len(details) == 0:
		return
	case *id == p.by.ID:
		p.ok(at, fault.Field(key, "config.own_account"))
	case isWorkingAdmin(to):
		p.admins++
	case isWorkingAdmin(was) && p.admins == 1:
		p.ok(at, fault.Field(key, "account.last_admin"))
	case isWorkingAdmin(was):
		p.admins--
	}
	p.changed[id] = to
	p.add(at, Update, it, strings.Join(details, "; "), func(ctx context.Context) error {
		_, err := p.Accounts.Update(ctx, p.by, p.now, *id, changes)
		return err
	})
}

// invite keeps an invitation waiting for someone who has not joined, unless they are disabled or were deleted.
func (p *planner) invite(e Person, it ref, id *uuid.UUID) {
	sent, waits := p.invitations[it.name]
	role, err := input.Choice("role", cmp.Or(e.Role, sent.Role, string(actor.Member)), actor.Roles...)
	if !p.ok(e.at, err) {
		return
	}
	barred := *cmp.Or(e.Disabled, new(p.accounts[*id].Disabled))
	if barred != p.accounts[*id].Disabled {
		p.add(e.at, Update, it, "disabled "+strconv.FormatBool(barred), func(ctx context.Context) error {
			return p.Accounts.SetJoinBlocked(ctx, p.by, p.now, *id, barred)
		})
	}
	if waits && (barred || sent.Role != string(role)) {
		p.withdraw(e.at, it, sent)
	}
	p.changed[id] = configfilesql.AccountsRow{Role: string(role), Disabled: barred}
	switch {
	case barred, waits && sent.Role == string(role):
	case !waits && slices.Contains(p.deleted, it.name):
		p.warn("config.was_deleted", locales.Args{Name: it.name})
		p.changed[id] = configfilesql.AccountsRow{} // they are not invited, so they get no role
	default:
		if !p.Invites.Mail.Enabled() && !p.warnedOfMail {
			p.warnedOfMail = true
			p.warn("config.no_mail", locales.Args{})
		}
		p.add(e.at, Update, it, "is invited as "+string(role), func(ctx context.Context) error {
			_, err := p.Invites.Create(ctx, p.by, p.now, invite.Draft{Email: it.name, Role: string(role)})
			return err
		})
	}
}

func (p *planner) withdraw(at Entry, it ref, sent configfilesql.InvitationsRow) {
	p.add(at, Update, it, "the invitation as "+sent.Role+" is withdrawn", func(ctx context.Context) error {
		return p.Invites.Withdraw(ctx, p.by, p.now, sent.ID)
	})
}
