package configfile

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/configfile/configfilesql"
)

// Options say how a file is applied.
type Options struct {
	DryRun bool `query:"dry_run" doc:"Say what would change, and change nothing"`
	Prune  bool `query:"prune" doc:"Also remove what a file made and this one no longer has"`
}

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
	Kind   Kind   `json:"kind" enum:"cluster,role,bot,trust,group,member,rule,grant"`
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty" doc:"For people to read"`
}

// run is one application of a file. Its first failure that is no mistake in the file stops every later step.
type run struct {
	*Service
	state
	ctx context.Context
	by  actor.Actor
	now time.Time

	ids     map[Kind]map[string]uuid.UUID // what exists by now; every account is under KindBot, by its handle
	named   map[ref]bool
	changes []Change
	touched map[uuid.UUID]bool // the clusters whose bindings must follow
	wrong   mistakes
	failure error
}

var errRolledBack = errors.New("rolled back")

// Apply makes the workspace match a file, in one transaction. Admins only. A file with mistakes is Invalid, with one
// fault for each whose field is its line, and changes nothing. A dry run makes the same changes and undoes them, so
// it finds the same mistakes.
func (s *Service) Apply(ctx context.Context, by actor.Actor, now time.Time, text []byte, o Options) ([]Change, error) {
	if err := by.MayManage(); err != nil {
		return nil, err
	}
	file, wrong, whole := read(text)
	if !whole {
		return nil, wrong.err()
	}
	r := &run{
		Service: s, by: by, now: now, wrong: wrong, changes: []Change{}, named: map[ref]bool{}, touched: map[uuid.UUID]bool{},
	}
	err := s.DB.Together(ctx, func(ctx context.Context) (err error) {
		r.ctx = ctx
		if err := configfilesql.New(s.DB).TakeTurn(ctx, by.TenantID); err != nil {
			return err
		}
		if r.state, err = s.load(ctx, by, now); err != nil {
			return err
		}
		r.apply(file, o.Prune)
		if err := cmp.Or(r.failure, r.wrong.err()); err != nil || o.DryRun {
			return cmp.Or(err, errRolledBack)
		}
		return nil
	})
	if err == nil {
		s.Grants.Bindings.Spread(ctx, now, slices.Collect(maps.Keys(r.touched))...)
	} else if !errors.Is(err, errRolledBack) {
		return nil, err
	}
	return r.changes, nil
}

func (r *run) apply(file File, prune bool) {
	r.ids = map[Kind]map[string]uuid.UUID{KindCluster: {}, KindRole: {}, KindBot: {}, KindGroup: {}}
	for _, c := range r.fleet {
		r.ids[KindCluster][c.Name] = c.ID
	}
	for _, one := range r.roles {
		r.ids[KindRole][one.Name] = one.ID
	}
	for _, a := range r.accounts {
		r.ids[KindBot][a.Handle] = a.ID
	}
	for _, g := range r.groups {
		r.ids[KindGroup][input.Fold(g.Name)] = g.ID
	}
	each(r, KindCluster, file.Clusters, r.cluster)
	each(r, KindRole, file.Roles, r.role)
	each(r, KindBot, file.Bots, r.bot)
	each(r, KindTrust, file.Trusts, r.trustApplier(file.Trusts))
	each(r, KindGroup, file.Groups, r.group)
	r.members(file.Groups)
	each(r, KindRule, file.Rules, r.ruleApplier(file.Rules))
	each(r, KindGrant, file.Grants, r.grantApplier(file.Grants))
	if prune && len(r.wrong) == 0 {
		r.prune()
	}
}

// each applies the entries of one kind, and refuses a name that is missing or repeated.
func each[T any, P interface {
	*T
	entry() *Entry
}](r *run, kind Kind, entries []T, apply func(T, ref)) {
	for i := range entries {
		e := P(&entries[i]).entry()
		name, err := input.Line("name", e.Name, 200)
		it := ref{kind, input.Fold(name)}
		switch e.Name = name; {
		case r.failure != nil, e.misread && err != nil:
		case err != nil:
			r.ok(*e, err)
		case r.named[it]:
			r.wrong.at(*e, "name", fault.New(fault.Invalid, "config.repeated", fault.Args{Name: name}))
		default:
			r.named[it] = true
			apply(entries[i], it)
		}
	}
}

// keys are the file's words for the fields that the API calls otherwise.
var keys = map[string]string{"account_id": "account", "duration": "ends_at"}

// ok reports whether an action worked. What it refused is a mistake in the entry.
func (r *run) ok(e Entry, err error) bool {
	if err == nil {
		return true
	}
	for _, f := range fault.All(err) {
		if f.Kind >= fault.Internal || f.Kind == fault.Unauthenticated { // the file is not at fault
			r.failure = cmp.Or(r.failure, err)
			break
		}
		invalid := *f
		invalid.Kind = fault.Invalid
		r.wrong.at(e, cmp.Or(keys[f.Field], f.Field), &invalid)
	}
	return false
}

// find gives the id behind a name in one of an entry's keys, or nil for an empty or an unknown one.
func (r *run) find(e Entry, key string, kind Kind, name string) *uuid.UUID {
	if id, found := r.ids[kind][input.Fold(name)]; found {
		return &id
	} else if name != "" && len(r.wrong) < maxMistakes {
		r.wrong.at(e, key, unknown("config.unknown."+string(kind), name, maps.Keys(r.ids[kind])))
	}
	return nil
}

func (r *run) changed(action Step, it ref, detail string) {
	r.changes = append(r.changes, Change{action, it.kind, it.name, detail})
}

// manage notes that the file names a thing. Only one that a file made can be pruned.
func (r *run) manage(it ref, id uuid.UUID, made bool) {
	was := r.marks[it]
	if is := (mark{id, made || was.made && was.id == id}); is != was && r.failure == nil {
		r.marks[it] = is
		r.failure = configfilesql.New(r.DB).Manage(r.ctx, configfilesql.ManageParams{
			TenantID: r.by.TenantID, Kind: string(it.kind), Name: it.name, TargetID: id, Made: is.made,
		})
	}
}

func (r *run) cluster(c Cluster, it ref) {
	id := r.find(c.Entry, "name", KindCluster, c.Name)
	if id == nil {
		return
	}
	r.manage(it, *id, false)
	was, marks := r.fleet.Of(grant.Target{ClusterID: *id})[0], cluster.Marks{}
	var details []string
	if c.Labels != nil && !maps.Equal(c.Labels, was.Labels) {
		marks.Labels = c.Labels
		details = append(details, "labels "+difference(scope.WriteLabels(was.Labels), scope.WriteLabels(c.Labels)))
	}
	if protected, err := scope.Patterns("protected_namespaces", c.ProtectedNamespaces); r.ok(c.Entry, err) &&
		c.ProtectedNamespaces != nil && !slices.Equal(protected, was.Protected) {
		marks.ProtectedNamespaces = protected
		details = append(details, "protected "+difference(strings.Join(was.Protected, ", "), strings.Join(protected, ", ")))
	}
	if details == nil {
		return
	}
	if _, shift, err := r.Clusters.StoreMarks(r.ctx, r.by, r.now, *id, marks); r.ok(c.Entry, err) {
		for _, g := range shift.Gained {
			details = append(details, g.Holder()+" gains "+g.Role)
		}
		for _, g := range shift.Lost {
			details = append(details, g.Holder()+" loses "+g.Role)
		}
		r.touched[*id] = true
		r.changed(Update, it, strings.Join(details, "; "))
	}
}

func difference(before, after string) string {
	return cmp.Or(before, "none") + " -> " + cmp.Or(after, "none")
}

// ensure makes a thing that is known by its name alone, unless it exists.
func (r *run) ensure(e Entry, it ref, key, detail string, create func() (uuid.UUID, error)) {
	id, exists := r.ids[it.kind][key]
	if !exists {
		var err error
		if id, err = create(); !r.ok(e, err) {
			return
		}
		r.ids[it.kind][key] = id
		r.changed(Create, it, detail)
	}
	r.manage(it, id, !exists)
}

func (r *run) role(entry Role, it ref) {
	at := slices.IndexFunc(r.roles, func(one role.Role) bool { return one.Name == it.name })
	if at >= 0 && r.roles[at].ClusterRole != strings.TrimSpace(entry.ClusterRole) {
		r.wrong.at(entry.Entry, "cluster_role",
			fault.New(fault.Invalid, "config.role_fixed", fault.Args{Name: it.name, Value: r.roles[at].ClusterRole}))
	}
	r.ensure(entry.Entry, it, it.name, "ClusterRole "+entry.ClusterRole, func() (uuid.UUID, error) {
		made, err := r.Roles.Create(r.ctx, r.by, r.now, role.Draft{Name: entry.Name, ClusterRole: entry.ClusterRole})
		return made.ID, err
	})
}

func (r *run) bot(b Bot, it ref) {
	r.ensure(b.Entry, it, "bot:"+it.name, "", func() (uuid.UUID, error) {
		made, err := r.Accounts.CreateBot(r.ctx, r.by, r.now, account.BotDraft{Kind: string(actor.Bot), Name: b.Name})
		return made.ID, err
	})
}

func (r *run) group(g Group, it ref) {
	r.ensure(g.Entry, it, it.name, "", func() (uuid.UUID, error) {
		made, err := r.Groups.Create(r.ctx, r.by, r.now, g.Name)
		return made.ID, err
	})
}

// members adds those who are missing. The mark is on the stay, so it does not pass to one that an admin begins later.
func (r *run) members(groups []Group) {
	type pair struct{ groupID, accountID uuid.UUID }
	present, added := map[pair]bool{}, map[pair]ref{}
	for _, m := range r.memberships {
		present[pair{m.GroupID, m.AccountID}] = true
	}
	for _, g := range groups {
		groupID, exists := r.ids[KindGroup][input.Fold(g.Name)]
		for i, handle := range g.Members {
			at, it := g.Entry, ref{KindMember, input.Fold(g.Name + "/" + strings.TrimSpace(handle))}
			if list := at.values["members"]; len(list.Content) == len(g.Members) {
				at = Entry{line: list.Content[i].Line}
			}
			r.named[it] = true
			id := r.find(at, "members", KindBot, handle)
			if id == nil || !exists || present[pair{groupID, *id}] || r.failure != nil {
				continue
			}
			if r.ok(at, r.Groups.Add(r.ctx, r.by, r.now, groupID, *id)) {
				present[pair{groupID, *id}], added[pair{groupID, *id}] = true, it
				r.changed(Create, it, "")
			}
		}
	}
	if len(added) > 0 && r.failure == nil {
		r.memberships, r.failure = configfilesql.New(r.DB).Memberships(r.ctx, r.by.TenantID)
		for _, m := range r.memberships {
			if it, isNew := added[pair{m.GroupID, m.AccountID}]; isNew {
				r.manage(it, m.ID, true)
			}
		}
	}
}
