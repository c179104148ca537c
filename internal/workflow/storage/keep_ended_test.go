package storage_test

import (
	"os"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/workflow/storage"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestWhatWasTakenAwaySinceABackupDoesNotComeBack(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	ana, bo := w.Person("ana", actor.Member), w.Person("bo", actor.Admin)
	revoked, shortened := w.Grant(ana, "8h"), w.Grant(ana, "8h")
	team := w.Group("team", ana)
	w.GrantGroup(team, "9h")
	backup, untouched := pgtest.Copy(t, w.DB), pgtest.Copy(t, w.DB)

	w.Pass(time.Minute)
	w.Do(w.Grants.Revoke(w.Ctx, w.Admin, w.Now, revoked.ID))
	world.Must(w.Grants.Move(w.Ctx, w.Admin, w.Now, shortened.ID, grant.End{Duration: "1h"}))
	w.Do(w.Groups.Remove(w.Ctx, w.Admin, w.Now, team, ana.ID))
	world.Must(w.DB.Exec(w.Ctx, "UPDATE accounts SET role = 'member', disabled_at = now() WHERE id = $1", bo.ID))
	later := pgtest.Copy(t, w.DB)

	world.Equal(t, "from data older than the backup", world.Must(storage.KeepEnded(w.Ctx, later, untouched, nil, w.Now)),
		false)
	world.Equal(t, "from later data", world.Must(storage.KeepEnded(w.Ctx, backup, later, nil, w.Now)), true)
	restored := world.Must(postgres.Open(w.Ctx, backup))
	defer restored.Close()
	held := world.Must(grant.Holdings(w.Ctx, restored, ana.TenantID, ana.ID, w.Now, w.Now))
	if len(held) != 1 || !held[0].EndsAt.Equal(w.Now.Add(time.Hour)) {
		t.Errorf("she holds %+v", held)
	}
	var out bool
	w.Do(restored.QueryRow(w.Ctx, "SELECT role = 'member' AND disabled_at IS NOT NULL FROM accounts WHERE id = $1",
		bo.ID).Scan(&out))
	world.Equal(t, "he is demoted and disabled", out, true)
}
