// Package world gives a test of the rules a workspace on a real database, with no server and no cluster. The test
// package needs a TestMain that calls pgtest.Main.
package world

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
)

// Password is every person's password.
const Password = "correct horse battery"

var passwordHash = sync.OnceValue(func() string { return secret.HashPassword(Password) })

// World is the workspace "acme" with the cluster "prod". Now stands still until the test moves it.
type World struct {
	T     testing.TB
	Ctx   context.Context
	DB    *postgres.DB
	Key   string // the secret key
	Keys  *secret.Keyring
	Now   time.Time
	Admin actor.Actor

	Accounts *account.Service
	Groups   *group.Service
	Grants   *grant.Service
}

// New makes a World on a database of its own.
func New(t testing.TB) *World {
	t.Helper()
	w := &World{T: t, Ctx: t.Context(), Now: time.Now().UTC().Truncate(time.Second), Key: secret.NewKey()}
	w.DB, w.Keys = Must(postgres.Open(w.Ctx, pgtest.New(t))), Must(secret.ParseKey(w.Key))
	conns := &upstream.Pool{DB: w.DB, Keys: w.Keys}
	t.Cleanup(w.DB.Close)
	t.Cleanup(conns.Close)
	w.Accounts, w.Groups = &account.Service{DB: w.DB, Keys: w.Keys}, &group.Service{DB: w.DB}
	w.Grants = &grant.Service{DB: w.DB, Bindings: &binding.Service{DB: w.DB, Conns: conns}}
	t.Cleanup(w.Grants.Bindings.Close)
	w.Admin = w.Workspace("acme")
	AddCluster(t, w.DB, w.Admin.TenantID, "prod")
	return w
}

// Workspace adds another workspace and returns its admin.
func (w *World) Workspace(slug string) actor.Actor {
	w.T.Helper()
	id := uuid.New()
	w.Do(w.DB.Tx(w.Ctx, func(tx pgx.Tx) error {
		_, err := tx.Exec(w.Ctx, "INSERT INTO tenants (id, slug, name, created_at) VALUES ($1, $2, $2, $3)", id, slug, w.Now)
		return errors.Join(err, role.Seed(w.Ctx, tx, id, w.Now))
	}))
	return w.personIn(id, slug, "admin", actor.Admin)
}

// Person adds <name>@acme.example.
func (w *World) Person(name string, as actor.Role) actor.Actor {
	w.T.Helper()
	return w.personIn(w.Admin.TenantID, "acme", name, as)
}

func (w *World) personIn(tenantID uuid.UUID, slug, name string, as actor.Role) actor.Actor {
	var person account.Account
	w.Do(w.DB.Tx(w.Ctx, func(tx pgx.Tx) (err error) {
		person, err = account.AddPerson(w.Ctx, tx, tenantID, w.Now, name+"@"+slug+".example", as,
			account.Person{Name: name, PasswordHash: passwordHash(), TimeZone: "UTC"})
		return err
	}))
	return person.Actor(slug, "127.0.0.1")
}

// Group adds a group with some members, and returns its id.
func (w *World) Group(name string, members ...actor.Actor) uuid.UUID {
	w.T.Helper()
	made := Must(w.Groups.Create(w.Ctx, w.Admin, w.Now, name))
	for _, member := range members {
		w.Do(w.Groups.Add(w.Ctx, w.Admin, w.Now, made.ID, member.ID))
	}
	return made.ID
}

// Draft is a grant of developer on the namespace "apps" of "prod", with no holder yet.
func Draft(duration string) grant.Draft {
	return grant.Draft{Cluster: "prod", Role: "developer", Namespace: "apps", End: grant.End{Duration: duration}}
}

// Grant gives an account the access of Draft.
func (w *World) Grant(to actor.Actor, duration string) grant.Grant {
	draft := Draft(duration)
	draft.AccountID = &to.ID
	return Must(w.Grants.Create(w.Ctx, w.Admin, w.Now, draft))
}

// GrantGroup gives it to a group.
func (w *World) GrantGroup(id uuid.UUID, duration string) grant.Grant {
	draft := Draft(duration)
	draft.GroupID = &id
	return Must(w.Grants.Create(w.Ctx, w.Admin, w.Now, draft))
}

// Held lists an account's live grants.
func (w *World) Held(by actor.Actor) []grant.Grant {
	return Must(w.Grants.Held(w.Ctx, by, w.Now, by.ID))
}

// Events lists the workspace's audit events of one action, newest first.
func (w *World) Events(action audit.Action) []audit.Event {
	events := audit.Service{DB: w.DB}
	return Must(events.List(w.Ctx, w.Admin, audit.Filter{Action: string(action)}, paging.Request{Limit: 500})).Items
}

// Pass moves the time on.
func (w *World) Pass(d time.Duration) { w.Now = w.Now.Add(d) }

// Do ends the test if a step failed.
func (w *World) Do(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatal(err)
	}
}

// Refused ends the test unless err is a fault of that kind.
func (w *World) Refused(err error, kind fault.Kind) {
	w.T.Helper()
	if !fault.Is(err, kind) {
		w.T.Fatalf("got %v, want a fault of kind %d", err, kind)
	}
}

// Must is the value of a step that cannot fail unless the code is broken.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Equal fails the test unless got is want.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// AddCluster registers a cluster that has no credential to reach it with, so its bindings stay pending.
func AddCluster(t testing.TB, db *postgres.DB, tenantID uuid.UUID, name string) uuid.UUID {
	t.Helper()
	id := uuid.New()
	if _, err := db.Exec(t.Context(),
		`INSERT INTO clusters (id, tenant_id, name, server, context, credential, own_namespace,
		unverified_tls, version, namespaces, checked_at, created_at)
		VALUES ($1, $2, $3, '', '', 'none', '', false, '', '{}', now(), now())`, id, tenantID, name); err != nil {
		t.Fatal(err)
	}
	return id
}

// Told ends the test unless err is a fault with that message id.
func (w *World) Told(err error, message string) {
	w.T.Helper()
	if err == nil || fault.All(err)[0].Message != message {
		w.T.Fatalf("got %v, want %s", err, message)
	}
}
