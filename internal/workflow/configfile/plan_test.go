package configfile_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/configfile"
)

const anasGrant = "grants:\n" +
	"  - {name: ana, account: ana@acme.example, cluster: prod, role: viewer, namespace: apps, ends_at: 2100-01-01}\n"

func TestADryRunNeedsNoLockAndNoProof(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.Person("ana", actor.Member)
	locker := world.Must(s.DB.Begin(s.Ctx))
	defer func() { _ = locker.Rollback(s.Ctx) }()
	// This mode lets others read, but neither write nor lock a row.
	world.Must(locker.Exec(s.Ctx, "LOCK accounts, clusters, roles, groups, grants, rules, managed IN EXCLUSIVE MODE"))
	ctx, cancel := context.WithTimeout(s.Ctx, time.Minute)
	defer cancel()
	stale := s.Admin
	stale.SignInID, stale.ProvedUntil = uuid.New(), s.Now.Add(-time.Hour)
	changes, err := s.files.Apply(ctx, stale, s.Now, []byte(sample), configfile.Options{DryRun: true})
	s.Do(err)
	world.Equal(t, "the changes", len(changes.Changes), 9)

	s.Do(locker.Rollback(s.Ctx))
	_, err = s.files.Apply(s.Ctx, stale, s.Now, []byte(sample), configfile.Options{})
	world.Equal(t, "the apply asks for proof", errors.Is(err, fault.ErrReauthenticate), true)
}

// applySlowly begins to apply a file that moves ana's grant and then makes some others, and returns once it is at
// those. The apply goes at full speed after a call of finish.
func (s scene) applySlowly() (finish func() error) {
	world.Must(s.DB.Exec(s.Ctx, `CREATE TABLE slow AS SELECT 0.05 AS seconds;
		CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS $$
		BEGIN PERFORM pg_sleep(seconds) FROM slow; RETURN NEW; END $$;
		CREATE TRIGGER dawdle BEFORE INSERT ON grants FOR EACH ROW EXECUTE FUNCTION dawdle()`))
	var file strings.Builder
	file.WriteString(strings.Replace(anasGrant, "2100", "2099", 1))
	for n := range 300 {
		fmt.Fprintf(&file, "  - {name: n%d, account: admin@acme.example, cluster: prod, role: viewer, namespace: n%[1]d, "+
			"permanent: true}\n", n)
	}
	done := make(chan error, 1)
	go func() {
		_, err := s.files.Apply(s.Ctx, s.Admin, s.Now, []byte(file.String()), configfile.Options{})
		done <- err
	}()
	for begun := false; !begun && len(done) == 0; time.Sleep(10 * time.Millisecond) {
		s.Do(s.DB.QueryRow(s.Ctx, `SELECT EXISTS (SELECT 1 FROM pg_stat_activity
			WHERE datname = current_database() AND wait_event = 'PgSleep')`).Scan(&begun))
	}
	return func() error {
		world.Must(s.DB.Exec(s.Ctx, "DELETE FROM slow"))
		return <-done
	}
}

func TestAnApplyYieldsToARevokeAndDoesNotUndoIt(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	ana := s.Person("ana", actor.Member)
	s.apply(anasGrant, configfile.Options{})
	finish := s.applySlowly()
	s.Do(s.Grants.Revoke(s.Ctx, s.Admin, s.Now, s.Held(ana)[0].ID))
	s.Refused(finish(), fault.Conflict)
	world.Equal(t, "grants made", len(s.Events(audit.GrantCreate)), 1)
	world.Equal(t, "ana's grants", len(s.Held(ana)), 0)
}

func TestAnApplyStartsAgainAfterAChangeThatLeavesItsPlanAlone(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.Person("ana", actor.Member)
	s.apply(anasGrant, configfile.Options{})
	finish := s.applySlowly()
	world.Must(s.DB.Exec(s.Ctx, "UPDATE accounts SET name = 'Renamed'"))
	world.Equal(t, "grants made when the other change is through", len(s.Events(audit.GrantCreate)), 1)
	s.Do(finish())
	world.Equal(t, "grants made", len(s.Events(audit.GrantCreate)), 301)
}

func TestAPlanSaysWhoGainsAndLosesByLabels(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.apply(`clusters: [{name: prod, labels: {env: dev}}]
groups: [{name: a}, {name: b}]
grants:
  - {name: a, group: a, cluster_selector: env=dev, role: admin, namespace: apps, permanent: true}
  - {name: b, group: b, cluster_selector: env=prod, role: viewer, namespace: apps, permanent: true}
`, configfile.Options{})
	changes := world.Must(s.files.Apply(s.Ctx, s.Admin, s.Now, []byte("clusters: [{name: prod, labels: {env: prod}}]"),
		configfile.Options{DryRun: true}))
	world.Equal(t, "the plan", changes.Changes[0].Detail, "labels env=dev -> env=prod; b gains viewer; a loses admin")
}
