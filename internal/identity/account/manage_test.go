package account_test

import (
	"os"
	"testing"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestTheLastPersonWhoIsAnAdminStays(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	for _, change := range []account.Changes{{Role: new("auditor")}, {Disabled: new(true)}} {
		_, err := w.Accounts.Update(w.Ctx, w.Admin, w.Now, w.Admin.ID, change)
		w.Refused(err, fault.Conflict)
	}
	w.Refused(w.Accounts.Delete(w.Ctx, w.Admin, w.Now, w.Admin.ID), fault.Conflict)
	w.Do(w.Accounts.Delete(w.Ctx, w.Person("next", actor.Admin), w.Now, w.Admin.ID))
}

func TestDeletingAnAccountEndsItsGrantsAndMembershipsAndFreesItsAddress(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	ana := w.Person("ana", actor.Member)
	team, direct := w.Group("team", ana), w.Grant(ana, "8h")
	w.GrantGroup(team, "8h")
	w.Do(w.Accounts.Delete(w.Ctx, w.Admin, w.Now, ana.ID))
	after, _, err := w.Grants.Get(w.Ctx, w.Admin, w.Now, direct.ID)
	w.Do(err)
	world.Equal(t, "her grant", after.Status, grant.Revoked)
	world.Equal(t, "its holder", after.Account, "ana@acme.example")
	world.Equal(t, "members", world.Must(w.Groups.Get(w.Ctx, w.Admin, team)).MemberCount, 0)
	world.Equal(t, "a namesake's grants", len(w.Held(w.Person("ana", actor.Member))), 0)
}

func TestEachSettingIsCheckedStoredAndAuditedOnlyWhenItChanges(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	tenants := &tenant.Service{DB: w.DB, Mail: &mail.Service{}}
	for i, setting := range tenant.All {
		typed := map[tenant.Control]string{
			tenant.Text: "Acme's", tenant.Number: "364", tenant.Switch: "false",
		}[setting.Control]
		if setting.Control == tenant.Select {
			typed = setting.Choices[len(setting.Choices)-1]
		}
		var to tenant.Settings
		setting.Type(&to, typed)
		world.Must(tenants.Configure(w.Ctx, w.Admin, w.Now, to))
		world.Must(tenants.Configure(w.Ctx, w.Admin, w.Now, to))
		world.Equal(t, setting.Key, setting.Value(world.Must(tenants.Get(w.Ctx, w.Admin))), typed)
		world.Equal(t, "events", len(w.Events(audit.TenantSettings)), i+1)
		if setting.Type(&to, " "); setting.Control != tenant.Switch {
			_, err := tenants.Configure(w.Ctx, w.Admin, w.Now, to)
			w.Refused(err, fault.Invalid)
			world.Equal(t, "the field at fault", fault.All(err)[0].Field, setting.Key)
		}
	}
}

func TestSearchIgnoresCaseAndAccents(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	world.Must(w.Accounts.SetProfile(w.Ctx, w.Person("ana", actor.Member), w.Now, account.Profile{
		Name: new("Ángela García"),
	}))
	for search, want := range map[string]int{"garcia": 1, "  GARCÍA  ": 1, "angela": 1, "ána@": 1, "garza": 0} {
		world.Equal(t, search, len(world.Must(w.Accounts.List(w.Ctx, w.Admin, search, paging.Request{})).Items), want)
	}
}
