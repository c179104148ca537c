package grant_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestAPartOfANameFindsTheSameGrantsHoweverManyAccountsShareIt(t *testing.T) {
	w := world.New(t)
	w.Grant(w.Person("bo", actor.Member), "1h")
	w.GrantGroup(w.Group("teammates"), "1h")
	holders := func() string {
		found := world.Must(w.Grants.List(w.Ctx, w.Admin, w.Now, grant.Filter{Holder: " Team "}, paging.Request{Limit: 50}))
		names := paging.Map(found.Items, func(g grant.Grant) string { return g.Account + g.Group })
		return strings.Join(slices.Sorted(slices.Values(names)), " ")
	}
	w.Grant(w.Person("team-a", actor.Member), "1h")
	world.Equal(t, "among a few", holders(), "team-a@acme.example teammates")

	world.Must(w.DB.Exec(w.Ctx, `INSERT INTO accounts (id, tenant_id, kind, email, name, role, created_at)
		SELECT gen_random_uuid(), $1, 'person', 'team-m' || n || '@acme.example', '', 'member', now()
		FROM generate_series(1, 500) n`, w.Admin.TenantID))
	w.Grant(w.Person("team-z", actor.Member), "1h")
	world.Equal(t, "among many", holders(), "team-a@acme.example team-z@acme.example teammates")
}
