package configfile

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/workflow/configfile/configfilesql"
)

// Step is what happens to a thing.
type Step string

// The steps.
const (
	Create Step = "create"
	Update Step = "update"
	Delete Step = "delete"
)

// Change is one line of a plan.
type Change struct {
	Action Step   `json:"action" enum:"create,update,delete"`
	Kind   Kind   `json:"kind" enum:"settings,sign_on_groups,person,admin,cluster,role,bot,trust,group,member,rule,grant"`
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty" doc:"For people to read"`
}

// plan is what would make the workspace match a file. It holds ids by pointer, because a thing that is yet to be made
// gets its id only when its task runs.
type plan struct {
	tasks     []task
	adopted   map[ref]*uuid.UUID // what becomes managed
	unmanaged []Unmanaged
	warnings  []string
	toLookFor []clusterRoleUse // to be looked for once the plan is made
	released  []ref
	joining   map[membership]*uuid.UUID // the memberships to begin
	touched   map[uuid.UUID]bool        // the clusters whose bindings must follow, once the tasks have run

	// addSlowWarnings compares patterns with every namespace, so it is called outside any transaction.
	addSlowWarnings func()
}

// task is a change and the action that makes it.
type task struct {
	Change
	entry Entry // zero for what is pruned
	do    func(context.Context) error
}

func (p *plan) empty() bool { return len(p.tasks)+len(p.adopted)+len(p.released) == 0 }

func (p *plan) changes() []Change {
	return append([]Change{}, paging.Map(p.tasks, func(t task) Change { return t.Change })...)
}

// anyAccount is the kind under which a planner finds people and bots alike, by their handles.
const anyAccount = KindBot

// planner compares a file with the workspace, in memory. Only the tasks that it leaves touch the database. An apply
// plans inside its transaction, which PostgreSQL ends after some seconds of silence, so no step may be quadratic.
type planner struct {
	job
	state
	plan

	ids           map[Kind]map[string]*uuid.UUID // by name
	clusterRoles  map[string]string              // by the role's name
	named         map[ref]bool
	mentioned     map[uuid.UUID]bool // what the file's entries refer to
	held          map[uuid.UUID]bool // the stored things that the file names
	statedRoles   map[uuid.UUID]bool // the accounts whose role the file gives
	statedEnabled map[string]bool    // the addresses of the people for whom it says "disabled: false"
	warnedOfMail  bool
	admins        int                // the people who will be admins and enabled
	replaced      map[uuid.UUID]bool // the stored grants, rules, trusts and memberships that end or are rewritten
	wrong         mistakes

	changed map[*uuid.UUID]configfilesql.AccountsRow // the accounts that the file changes, as it leaves them
}

func (j job) plan(found state) (*plan, error) {
	p := &planner{
		job: j, state: found, wrong: slices.Clone(j.misread),
		plan:  plan{adopted: map[ref]*uuid.UUID{}, joining: map[membership]*uuid.UUID{}, touched: map[uuid.UUID]bool{}},
		named: map[ref]bool{}, mentioned: map[uuid.UUID]bool{}, replaced: map[uuid.UUID]bool{},
		held: map[uuid.UUID]bool{}, statedRoles: map[uuid.UUID]bool{}, changed: map[*uuid.UUID]configfilesql.AccountsRow{},
	}
	p.file.People = slices.Clone(p.file.People)
	p.index()
	p.settings()
	each(p, KindCluster, j.file.Clusters, p.cluster)
	each(p, KindRole, j.file.Roles, p.role)
	p.expectPeople()
	each(p, KindBot, j.file.Bots, p.bot)
	each(p, KindTrust, j.file.Trusts, p.trustPlanner(j.file.Trusts))
	each(p, KindGroup, j.file.Groups, p.group)
	p.members(j.file.Groups)
	p.signOnGroups()
	each(p, KindGrant, j.file.Grants, p.grantPlanner(j.file.Grants))
	p.people()
	each(p, KindRule, j.file.Rules, p.rulePlanner(j.file.Rules)) // whose approvers may be among those people
	p.sortOutUnnamed()
	p.addSlowWarnings = p.warnOfEmptyMatches
	p.warnOfKeptGrants()
	return &p.plan, p.wrong.err()
}

func (p *planner) index() {
	p.ids = map[Kind]map[string]*uuid.UUID{KindCluster: {}, KindRole: {}, anyAccount: {}, KindGroup: {}}
	p.clusterRoles = map[string]string{}
	for _, c := range p.fleet {
		p.ids[KindCluster][c.Name] = new(c.ID)
	}
	for _, r := range p.roles {
		p.ids[KindRole][r.Name], p.clusterRoles[r.Name] = new(r.ID), r.ClusterRole
	}
	for _, a := range p.accounts {
		p.ids[anyAccount][a.Handle] = new(a.ID)
		if isWorkingAdmin(a) {
			p.admins++
		}
	}
	for _, g := range p.groups {
		p.ids[KindGroup][input.Fold(g.Name)] = new(g.ID)
	}
	p.statedEnabled = map[string]bool{}
	for _, person := range p.file.People {
		if person.Disabled != nil && !*person.Disabled {
			p.statedEnabled[input.Fold(person.Email)] = true
		}
	}
}

// each plans the entries of one kind, and refuses a name that is missing or repeated.
func each[T any, P interface {
	*T
	entry() *Entry
}](p *planner, kind Kind, entries []T, planOne func(T, ref)) {
	key, repeated := "name", "config.repeated"
	if kind == KindPerson {
		key, repeated = "email", "config.repeated_person"
	}
	for i := range entries {
		e := P(&entries[i]).entry()
		name, err := input.Line(key, e.Name, 200)
		it := ref{kind, input.Fold(name)}
		switch {
		case e.misread && err != nil:
		case err != nil:
			p.ok(*e, err)
		case p.named[it]:
			p.wrong.at(*e, key, fault.New(fault.Invalid, repeated, fault.Args{Name: name}))
		default:
			e.Name, p.named[it] = name, true
			planOne(entries[i], it)
		}
	}
}

// ok reports whether some checks passed. What they refused is a mistake in the entry.
func (p *planner) ok(e Entry, checks ...error) bool {
	err := errors.Join(checks...)
	if err != nil {
		p.wrong.refused(e, err)
	}
	return err == nil
}

// find gives the id behind a name in one of an entry's keys, or nil for an empty or an unknown one.
func (p *planner) find(e Entry, key string, kind Kind, name string) *uuid.UUID {
	if id := p.ids[kind][input.Fold(name)]; id != nil {
		p.mentioned[*id] = true
		return id
	} else if name != "" && len(p.wrong) < maxMistakes {
		p.wrong.at(e, key, unknown("config.unknown."+string(kind), name, maps.Keys(p.ids[kind])))
	}
	return nil
}

func (p *planner) add(e Entry, action Step, it ref, detail string, do func(context.Context) error) {
	p.tasks = append(p.tasks, task{Change{action, it.kind, it.name, detail}, e, do})
}

// maker makes a thing and gives its id.
type maker func(context.Context) (uuid.UUID, error)

// after first removes what the new thing replaces.
func (create maker) after(remove func(context.Context) error) maker {
	return func(ctx context.Context) (uuid.UUID, error) {
		if err := remove(ctx); err != nil {
			return uuid.Nil, err
		}
		return create(ctx)
	}
}

// addMade adds a task that makes a thing, and notes that it is the file's.
func (p *planner) addMade(e Entry, action Step, it ref, detail string, create maker) *uuid.UUID {
	id := new(uuid.UUID)
	p.add(e, action, it, detail, func(ctx context.Context) (err error) {
		*id, err = create(ctx)
		return err
	})
	p.adopted[it] = id
	return id
}

// keep notes that the file names a thing that exists, which is the file's from then on.
func (p *planner) keep(it ref, id uuid.UUID) {
	p.held[id] = true
	if p.managed[it] != id {
		p.adopted[it] = &id
	}
}

func (p *planner) release(it ref) {
	delete(p.managed, it)
	p.released = append(p.released, it)
}

func difference(before, after string) string {
	return cmp.Or(before, "none") + " -> " + cmp.Or(after, "none")
}
