package configfile

import (
	"context"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// ensure plans a thing that is known by its name alone, unless it exists.
func (p *planner) ensure(e Entry, it ref, key, detail string, refusal error, create maker) {
	if id := p.ids[it.kind][key]; id != nil {
		p.keep(it, *id)
	} else if p.ok(e, refusal) {
		p.ids[it.kind][key] = p.addMade(e, Create, it, detail, create)
	}
}

func (p *planner) role(e Role, it ref) {
	draft, err := role.Draft{Name: e.Name, ClusterRole: e.ClusterRole}.Check()
	if stored, exists := p.clusterRoles[it.name]; !exists {
		p.clusterRoles[it.name] = draft.ClusterRole
	} else if stored != draft.ClusterRole {
		p.wrong.at(e.Entry, "cluster_role",
			fault.New(fault.Invalid, "config.role_fixed", fault.Args{Name: it.name, Value: stored}))
	}
	p.ensure(e.Entry, it, it.name, "ClusterRole "+e.ClusterRole, err, func(ctx context.Context) (uuid.UUID, error) {
		made, err := p.Roles.Create(ctx, p.by, p.now, draft)
		return made.ID, err
	})
}

func (p *planner) bot(e Bot, it ref) {
	draft := account.BotDraft{Kind: string(actor.Bot), Name: e.Name}
	_, err := draft.Check()
	p.ensure(e.Entry, it, "bot:"+it.name, "", err, func(ctx context.Context) (uuid.UUID, error) {
		made, err := p.Accounts.CreateBot(ctx, p.by, p.now, draft)
		return made.ID, err
	})
}

func (p *planner) group(e Group, it ref) {
	_, err := group.CheckName(e.Name)
	p.ensure(e.Entry, it, it.name, "", err, func(ctx context.Context) (uuid.UUID, error) {
		made, err := p.Groups.Create(ctx, p.by, p.now, e.Name)
		return made.ID, err
	})
}

// membership is a group and an account, either of which may be yet to be made.
type membership struct{ groupID, accountID *uuid.UUID }

// members adds those who are missing. The mark is on the stay, so it does not pass to one that an admin begins later.
func (p *planner) members(groups []Group) {
	present := map[[2]uuid.UUID]bool{}
	for _, m := range p.memberships {
		present[[2]uuid.UUID{m.GroupID, m.AccountID}] = group.Source(m.Source) != group.BySchedule
	}
	for _, g := range groups {
		groupID := p.ids[KindGroup][input.Fold(g.Name)]
		for i, handle := range g.Members {
			at, it := g.Entry, ref{KindMember, input.Fold(g.Name + "/" + strings.TrimSpace(handle))}
			if list := at.values["members"]; len(list.Content) == len(g.Members) {
				at = Entry{line: list.Content[i].Line}
			}
			p.named[it] = true
			accountID := p.find(at, "members", KindBot, handle)
			stay := membership{groupID, accountID}
			if accountID == nil || groupID == nil || present[[2]uuid.UUID{*groupID, *accountID}] || p.stays[stay] != nil {
				continue
			}
			p.stays[stay] = new(uuid.UUID)
			p.marked[it] = newMark{p.stays[stay], true}
			p.add(at, Create, it, "", func(ctx context.Context) error {
				return p.DB.Tx(ctx, func(tx pgx.Tx) error {
					return group.AddInTx(ctx, tx, p.by, p.now, group.ByFile, *groupID, *accountID)
				})
			})
		}
	}
}
