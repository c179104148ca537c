package seal_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"golang.org/x/text/encoding/unicode"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/install"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/retention"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// log is a workspace with a few seals, a request that was answered after its seal, and a recording.
type log struct {
	*world.World
	seals      *seal.Service
	call, late audit.Event
	recorded   uuid.UUID
}

func newLog(t testing.TB) *log {
	w := world.New(t)
	l := &log{World: w, seals: w.Seals()}
	w.Group("first")
	l.seal()
	l.call = world.Call(w.Admin, w.Now, 200, audit.Details{Verb: "delete", Resource: "pods", Name: "web"})
	for range 50 {
		l.call.Grants = append(l.call.Grants, uuid.New())
	}
	l.late = world.Call(w.Admin, w.Now, 0, audit.Details{Verb: "create", Resource: "pods"})
	w.Store(l.call, l.late)
	l.sql("UPDATE audit_unsealed SET queued_at = now() - interval '6 seconds'")
	l.seal()
	l.late.Status, l.late.Details = 201, audit.Details{Name: "web-x7"}
	w.Store(l.late)
	l.seal()
	l.recorded = world.RecordShell(w.Ctx, &recording.Service{DB: w.DB, Keys: w.Keys}, w.Admin, w.Now, "$ ls")
	l.seal()
	return l
}

func (l *log) seal() { l.Do(l.seals.SealAll(l.Ctx)) }

func (l *log) sql(statement string) {
	l.T.Helper()
	names := strings.NewReplacer(":call", "'"+l.call.ID.String()+"'", ":late", "'"+l.late.ID.String()+"'")
	world.Must(l.DB.Exec(l.Ctx, names.Replace(statement)))
}

func (l *log) flaw(checkpoint string) seal.Flaw {
	l.T.Helper()
	_, err := l.seals.Verify(l.Ctx, l.Admin.TenantID, checkpoint)
	if finding, ok := errors.AsType[*seal.Finding](err); ok {
		return finding.Flaw
	}
	l.Do(err)
	return ""
}

const requeue = `; INSERT INTO audit_unsealed SELECT tenant_id, id, status IS NOT NULL FROM audit_events WHERE id = `

func TestEveryChangeToTheStoredLogIsFound(t *testing.T) {
	t.Parallel()
	l := newLog(t)
	tables := []string{
		"audit_events", "audit_grant_lists", "audit_seals", "audit_chains", "recordings", "recording_pieces",
	}
	for _, table := range tables {
		l.sql("CREATE TABLE kept_" + table + " AS TABLE " + table)
	}
	changes := map[string]seal.Flaw{
		"DELETE FROM audit_events WHERE id = :call":                                    seal.EventMissing,
		"UPDATE audit_events SET tenant_id = gen_random_uuid() WHERE id = :call":       seal.EventMissing,
		"UPDATE audit_events SET status = 403 WHERE id = :late":                        seal.EventChanged,
		`UPDATE audit_events SET answer = '{"name":"other"}' WHERE id = :late`:         seal.EventChanged,
		"UPDATE audit_events SET status = NULL, answer = '{}' WHERE id = :late":        seal.EventChanged,
		"UPDATE audit_events SET status = 200 WHERE action = 'group.create'":           seal.EventChanged,
		"UPDATE audit_events SET actor = 'x' WHERE id = :call" + requeue + ":call":     seal.EventChanged,
		"DELETE FROM audit_seals WHERE number = 1":                                     seal.SealMissing,
		"DELETE FROM audit_seals WHERE number = 3":                                     seal.SealMissing,
		"DELETE FROM audit_seals WHERE number = 4":                                     seal.EventAdded,
		"DELETE FROM audit_seals WHERE number > 2":                                     seal.EventChanged,
		"UPDATE audit_seals SET digests = set_byte(digests, 3, 1) WHERE number = 2":    seal.SealChanged,
		"UPDATE audit_seals SET note = replace(note, '0001', '2999') WHERE number = 2": seal.SealChanged,
		"UPDATE audit_grant_lists SET grant_ids = grant_ids[2:]":                       seal.EventChanged,
		"DELETE FROM audit_grant_lists":                                                seal.EventChanged,
		"UPDATE audit_chains SET signer = NULL":                                        seal.KeyChanged,
		"DELETE FROM recording_pieces":                                                 seal.RecordingChanged,
		"DELETE FROM recordings":                                                       seal.RecordingChanged,
		"UPDATE recordings SET key = key || 'x'":                                       seal.RecordingChanged,
		"UPDATE recordings SET account = 'someone else'":                               seal.RecordingChanged,
		`INSERT INTO audit_events (id, tenant_id, at, action, actor, address, cluster, details)
		 SELECT gen_random_uuid(), tenant_id, at, action, actor, address, cluster, details
		 FROM audit_events LIMIT 1`: seal.EventAdded,
	}
	for _, set := range []string{
		"at = at + interval '1 microsecond'", "action = 'x'", "actor = 'x'", "address = ''", "cluster = 'x'",
		"actor_id = NULL", "token_id = id", "account_id = id", "status = 403", `details = details - 'name'`,
		`answer = '{"dry_run":true}'`, "grant_list_id = NULL",
	} {
		changes["UPDATE audit_events SET "+set+" WHERE id = :call"] = seal.EventChanged
	}
	for change, want := range changes {
		if got := l.flaw(""); got != "" {
			t.Fatalf("the untouched log has the flaw %s", got)
		}
		l.sql(change)
		_ = l.seals.SealAll(l.Ctx) // which a damaged chain may refuse
		if got := l.flaw(""); got != want {
			t.Errorf("%s: found %q, not %s", change, got, want)
		}
		for _, table := range tables {
			l.sql("DELETE FROM " + table + "; INSERT INTO " + table + " TABLE kept_" + table)
		}
	}
}

func TestACheckpointShowsALogThatWasCutShortHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	l := newLog(t)
	kept := world.Must(l.seals.Checkpoint(l.Ctx, l.Admin))
	wide := world.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(kept))
	for _, file := range []string{
		kept, wide, "\ufeff" + strings.ReplaceAll(kept, "\n", " \r\n  "), "Monday\n\n" + strings.TrimSpace(kept),
		fmt.Sprintf(`{"action":"checkpoint","checkpoint":%q}`, kept),
	} {
		if read, err := seal.ReadCheckpoint([]byte(file)); read != kept {
			t.Errorf("%q reads as %q: %v", file, read, err)
		}
	}
	neighbour := l.Workspace("other")
	l.Store(world.Call(neighbour, l.Now, 200, audit.Details{}))
	l.seal()
	flaws := []seal.Flaw{l.flaw(kept), l.flaw(world.Must(l.seals.Checkpoint(l.Ctx, neighbour)))}
	l.sql("DELETE FROM audit_events WHERE action = 'shell.end'; DELETE FROM audit_seals WHERE number = 4")
	flaws = append(flaws, l.flaw(""), l.flaw(kept))
	l.Group("later")
	l.seal()
	flaws = append(flaws, l.flaw(kept))
	if !slices.Equal(flaws,
		[]seal.Flaw{"", seal.ForeignCheckpoint, "", seal.CutShort, seal.Rewritten}) {
		t.Errorf("found %q", flaws)
	}
}

func TestRetentionAndANewSecretKeyLeaveALogThatVerifies(t *testing.T) {
	t.Parallel()
	l := newLog(t)
	l.Pass(100 * input.Day)
	l.Group("recent")
	for _, want := range []seal.Report{{Events: 5}, {Events: 1}} {
		l.seal()
		l.Do(retention.Purge(l.Ctx, l.seals, l.Now))
		if got, err := l.seals.Verify(l.Ctx, l.Admin.TenantID, ""); err != nil || got.Events != want.Events ||
			got.Recordings != 0 {
			t.Fatalf("%+v: %v", got, err)
		}
		l.Pass(301 * input.Day)
	}
	feed := world.Must(l.seals.Feed(l.Ctx, l.Admin, "", 10))
	if len(feed.Events) != 1 || feed.Events[0].Group != "recent" {
		t.Errorf("the feed has %+v", feed.Events)
	}

	fresh := secret.NewKey()
	world.Must(install.Reencrypt(l.Ctx, l.DB, world.Must(secret.ParseKey(fresh+","+l.Key))))
	l.seals.Keys = world.Must(secret.ParseKey(fresh))
	l.Group("rotated")
	l.seal()
	intact := l.flaw(feed.Checkpoint)
	l.sql("DELETE FROM audit_events WHERE details->>'group' = 'recent'")
	if damaged := l.flaw(""); intact != "" || damaged != seal.EventMissing {
		t.Errorf("found %q, and then %q", intact, damaged)
	}
}

func TestARecordingStillVerifiesUnderANewSecretKey(t *testing.T) {
	t.Parallel()
	l, fresh := newLog(t), secret.NewKey()
	world.Must(install.Reencrypt(l.Ctx, l.DB, world.Must(secret.ParseKey(fresh+","+l.Key))))
	l.seals.Keys = world.Must(secret.ParseKey(fresh))
	world.Equal(t, "recordings", world.Must(l.seals.Verify(l.Ctx, l.Admin.TenantID, "")).Recordings, 1)
}

func TestTheFeedSkipsNothingThatCommitsLate(t *testing.T) {
	t.Parallel()
	l := newLog(t)
	slow := world.Must(l.DB.Pool.Begin(l.Ctx))
	l.Do(audit.Record(l.Ctx, slow, l.Admin, l.Now, audit.Event{Action: audit.RoleCreate}))
	l.Group("quick")
	var read []string
	cursor := ""
	for range 2 {
		for l.seal(); ; {
			stretch := world.Must(l.seals.Feed(l.Ctx, l.Admin, cursor, 2))
			cursor = fmt.Sprint(stretch.End)
			if len(stretch.Events) == 0 {
				break
			}
			for _, e := range stretch.Events {
				read = append(read, fmt.Sprint(e.Sequence, " ", e.Action, " ", e.Name))
			}
		}
		_ = slow.Commit(l.Ctx) // the second time it is closed
	}
	if want := "1 group.create ,2 kube.request web,3 kube.request web-x7,4 kube.request web-x7,5 shell.end web," +
		"6 group.create ,7 role.create "; strings.Join(read, ",") != want {
		t.Errorf("read %q", read)
	}
	if _, err := l.seals.Feed(l.Ctx, l.Admin, "8", 2); !fault.Is(err, fault.Invalid) {
		t.Errorf("a place past the end gave %v", err)
	}
}

func TestAFailedVerificationIsKeptForAdminsAndAuditors(t *testing.T) {
	t.Parallel()
	l := newLog(t)
	l.sql("DELETE FROM audit_events WHERE id = :call")
	l.Do(l.seals.VerifyAndNote(l.Ctx, l.Admin.TenantID))
	shown := world.Must(seal.LastVerification(l.Ctx, l.DB, l.Person("aud", actor.Auditor)))
	hidden := world.Must(seal.LastVerification(l.Ctx, l.DB, l.Person("ana", actor.Member)))
	if shown.Finding.EventID != l.call.ID || hidden != nil || len(l.Events(audit.VerifyFail)) != 1 {
		t.Errorf("an auditor sees %+v, and a member %+v", shown, hidden)
	}
	before := world.Must(l.seals.Due(l.Ctx))
	if l.Pass(25 * time.Hour); len(before) != 0 || len(world.Must(l.seals.Due(l.Ctx))) != 1 {
		t.Error("it is not due once a day")
	}
}

func TestOnlyACheckpointClearsWhatACheckpointFound(t *testing.T) {
	t.Parallel()
	l := newLog(t)
	noted := func() *seal.Verification { return world.Must(seal.LastVerification(l.Ctx, l.DB, l.Admin)) }
	l.Do(l.seals.Note(l.Ctx, l.Admin.TenantID, l.Now, true, &seal.Finding{Flaw: seal.CutShort}))
	l.Do(l.seals.VerifySoon(l.Ctx, l.Admin, l.Now))
	world.Equal(t, "pending", noted().Pending, true)
	l.Do(l.seals.VerifyAndNote(l.Ctx, l.Admin.TenantID))
	if last := noted(); last.Pending || last.Finding == nil {
		t.Errorf("after a verification with no checkpoint: %+v", last)
	}
	l.Do(l.seals.Note(l.Ctx, l.Admin.TenantID, l.Now, true, nil))
	world.Equal(t, "the finding after one with a checkpoint", noted().Finding, nil)
}

func TestARetentionThatIsLoweredInTheDatabaseWaitsAWeekAndIsAnnounced(t *testing.T) {
	t.Parallel()
	l := newLog(t)
	tenants := &tenant.Service{DB: l.DB, Mail: &mail.Service{}}
	l.Pass(30 * input.Day)
	l.sql("UPDATE tenants SET audit_retention_days = 1, recording_retention_days = 1")
	for _, step := range []struct{ days, kept, waiting int }{{0, 1, 2}, {6, 1, 2}, {2, 0, 0}} {
		l.Pass(time.Duration(step.days) * input.Day)
		l.sql("DELETE FROM retention_holds")
		l.Do(retention.Purge(l.Ctx, l.seals, l.Now))
		l.Do(retention.AnnounceLowerings(l.Ctx, l.seals, tenants, l.Now))
		l.Do(retention.AnnounceLowerings(l.Ctx, l.seals, tenants, l.Now))
		l.seal()
		report := world.Must(l.seals.Verify(l.Ctx, l.Admin.TenantID, ""))
		world.Equal(t, "old events", len(l.Events(audit.GroupCreate)), step.kept)
		world.Equal(t, "recordings", int(report.Recordings), step.kept)
		world.Equal(t, "in the bell", len(world.Must(tenant.Lowerings(l.Ctx, l.DB, l.Admin.TenantID, l.Now))), step.waiting)
	}
	world.Must(tenants.Configure(l.Ctx, l.Admin, l.Now, tenant.Settings{AuditRetentionDays: new(90)}))
	l.seal()
	world.Must(tenants.Configure(l.Ctx, l.Admin, l.Now, tenant.Settings{AuditRetentionDays: new(30)}))
	l.Do(retention.AnnounceLowerings(l.Ctx, l.seals, tenants, l.Now))
	world.Equal(t, "events after an admin's own two changes", len(l.Events(audit.TenantSettings)), 2)
}

func TestAWorkspaceThatAnotherReplicaIsSealingHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	l := newLog(t)
	neighbour := l.Workspace("other")
	l.Store(world.Call(l.Admin, l.Now, 200, audit.Details{}), world.Call(neighbour, l.Now, 200, audit.Details{}))
	frozen := world.Must(l.DB.Begin(l.Ctx))
	world.Must(frozen.Exec(l.Ctx, "SELECT FROM audit_chains FOR UPDATE"))
	l.seal()
	l.Do(frozen.Rollback(l.Ctx)) // which fails if sealing waited until PostgreSQL ended it
	world.Equal(t, "the neighbour's sealed events", world.Must(seal.Size(l.Ctx, l.DB, neighbour.TenantID)), 1)
}
