package group_test

import (
	"os"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/scim"
	"github.com/curfew/curfew/internal/identity/sso"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestAMembershipHasOneSourceAndNoOutsideSystemRemovesAnothers(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	ana := w.Person("ana", actor.Member)
	world.Must((&scim.Service{DB: w.DB}).NewToken(w.Ctx, w.Admin, w.Now))
	w.Do((&sso.Service{DB: w.DB, SignIns: w.SignIns()}).Save(w.Ctx, w.Admin, w.Now, sso.Draft{
		Settings: sso.Settings{Issuer: "https://id.acme.example", ClientID: "curfew"}, ClientSecret: "secret",
	}))
	for _, c := range []struct{ first, second, keeper group.Source }{
		{group.BySignOn, group.ByAdmin, group.ByAdmin},
		{group.ByAdmin, group.BySignOn, group.ByAdmin},
		{group.ByAdmin, group.BySchedule, group.ByAdmin},
		{group.BySchedule, group.BySignOn, group.BySignOn},
		{group.BySignOn, group.BySCIM, group.BySignOn},
		{group.BySCIM, group.ByAdmin, group.BySCIM},
		{group.BySCIM, group.ByFile, group.ByFile},
	} {
		team := w.Group(string(c.first + " then " + c.second))
		for _, source := range []group.Source{c.first, c.second} {
			w.Do(w.DB.Tx(w.Ctx, func(tx pgx.Tx) error { return group.AddInTx(w.Ctx, tx, w.Admin, w.Now, source, team, ana.ID) }))
		}
		members := world.Must(w.Groups.Members(w.Ctx, w.Admin, team, paging.Request{})).Items
		world.Equal(t, "the source", members[0].Source, c.keeper)
		remove := func(source group.Source) error {
			return w.DB.Tx(w.Ctx, func(tx pgx.Tx) error {
				return group.RemoveInTx(w.Ctx, tx, w.Admin, w.Now, source, team, ana.ID)
			})
		}
		loser := c.first
		if loser == c.keeper {
			loser = c.second
		}
		w.Refused(remove(loser), fault.Conflict)
		w.Do(remove(c.keeper))
	}
}
