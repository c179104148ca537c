package configfile

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/workflow/configfile/configfilesql"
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
	p.ensure(e.Entry, it, actor.BotPrefix+it.name, "", err, func(ctx context.Context) (uuid.UUID, error) {
		made, err := p.Accounts.CreateBot(ctx, p.by, p.now, draft)
		return made.ID, err
	})
	if id := p.ids[anyAccount][actor.BotPrefix+it.name]; id != nil {
		p.changeAccount(e.Entry, it, id, e.Role, nil)
	}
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

// members makes each listed member a standing one. The file manages the membership itself, and so not one that an
// admin begins later.
func (p *planner) members(groups []Group) {
	present := map[[2]uuid.UUID]configfilesql.MembershipsRow{}
	for _, m := range p.memberships {
		present[[2]uuid.UUID{m.GroupID, m.AccountID}] = m
	}
	for _, g := range groups {
		groupID := p.ids[KindGroup][input.Fold(g.Name)]
		for i, handle := range g.Members {
			at, it := g.item("members", i), ref{KindMember, input.Fold(g.Name + "/" + strings.TrimSpace(handle))}
			p.named[it] = true
			accountID := p.find(at, "members", anyAccount, handle)
			joiner := membership{groupID, accountID}
			if accountID == nil || groupID == nil || p.joining[joiner] != nil {
				continue
			}
			was, exists := present[[2]uuid.UUID{*groupID, *accountID}]
			if was.Standing {
				p.keep(it, was.ID)
				continue
			}
			step, detail := Create, ""
			if exists {
				step, detail = Update, "the file keeps it from now on, with no end"
				p.held[was.ID] = true
			}
			p.joining[joiner] = new(uuid.UUID)
			p.adopted[it] = p.joining[joiner]
			p.add(at, step, it, detail, func(ctx context.Context) error {
				source := group.ByFile
				if group.Source(was.Source) == group.ByAdmin {
					source = group.ByAdmin
				}
				return p.DB.Tx(ctx, func(tx pgx.Tx) error {
					return group.SetTermInTx(ctx, tx, p.by, p.now, source, *groupID, *accountID, group.Term{})
				})
			})
		}
		if groupID != nil && g.Owners != nil {
			p.setOwners(g, groupID)
		}
	}
}

// item is where one item of a list stands.
func (e Entry) item(key string, i int) Entry {
	if list := e.values[key]; list != nil && i < len(list.Content) {
		return Entry{line: list.Content[i].Line}
	}
	return e
}

// sortOutOwners removes or lists the owners of the groups for which the file names none.
func (p *planner) sortOutOwners() {
	for _, g := range p.groups {
		it, owners := ref{KindOwners, input.Fold(g.Name)}, strings.Join(p.owners[g.ID], ", ")
		if p.named[it] {
			continue
		}
		pruned := p.options.prunes() && p.managed[it] == g.ID
		if pruned {
			p.release(it)
		}
		switch {
		case owners == "":
		case pruned || p.options.Strict:
			p.add(Entry{}, Delete, it, owners, func(ctx context.Context) error {
				return p.Groups.SetOwners(ctx, p.by, p.now, g.ID, nil)
			})
		default:
			p.unmanaged = append(p.unmanaged, Unmanaged{KindOwners, it.name, owners})
		}
	}
}

func (p *planner) setOwners(g Group, groupID *uuid.UUID) {
	it := ref{KindOwners, input.Fold(g.Name)}
	p.named[it] = true
	if *groupID == uuid.Nil || p.managed[it] != *groupID {
		p.adopted[it] = groupID
	}
	wanted := slices.Compact(slices.Sorted(slices.Values(paging.Map(g.Owners, input.Fold))))
	ids := paging.Map(wanted, func(handle string) *uuid.UUID { return p.find(g.Entry, "owners", anyAccount, handle) })
	if slices.Contains(ids, nil) || slices.Equal(wanted, slices.Sorted(slices.Values(p.owners[*groupID]))) {
		return
	}
	if len(ids) > group.MaxOwners || slices.ContainsFunc(wanted, actor.IsBot) {
		p.wrong.at(g.Entry, "owners", fault.New(fault.Invalid, "config.bad_owners", fault.Args{Count: group.MaxOwners}))
	}
	detail := "owners " + difference(strings.Join(p.owners[*groupID], ", "), strings.Join(wanted, ", "))
	p.add(g.Entry, Update, ref{KindGroup, input.Fold(g.Name)}, detail, func(ctx context.Context) error {
		return p.Groups.SetOwners(ctx, p.by, p.now, *groupID, paging.Map(ids, func(id *uuid.UUID) uuid.UUID { return *id }))
	})
}
