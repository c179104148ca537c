package knowledge_test

import (
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/test/testkit/gitserver"
)

type sourced struct {
	*world
	repository *gitserver.Repository
	id         uuid.UUID
}

func withSource(t *testing.T) sourced {
	w, repository := newWorld(t), gitserver.New(t)
	w.Roots, w.Network.Allowed = repository.Roots, []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
	repository.Commit(map[string]string{
		"docs/a.md": "walrus", "docs/deep/b.txt": "walrus", "docs/c.md": "walrus",
		"docs/logo.png": "walrus", "docs/.hidden/d.md": "walrus", "README.md": "walrus",
	})
	source, err := w.CreateSource(t.Context(), w.admin, w.now, knowledge.SourceInput{
		Name: new(" Ops "), GitURL: &repository.URL, Path: new("/docs/"), Token: new(gitserver.Token + "\n"),
	})
	check(t, err)
	s := sourced{w, repository, source.ID}
	s.sync()
	s.finds("walrus", "ops/a.md", "ops/c.md", "ops/deep/b.txt")
	return s
}

func (s sourced) sync() knowledge.Source {
	s.t.Helper()
	s.now = s.now.Add(knowledge.SyncEvery)
	check(s.t, s.Sync(s.t.Context(), s.now, knowledge.SyncJob{TenantID: s.admin.TenantID, SourceID: s.id}))
	source, err := s.Source(s.t.Context(), s.admin, s.id)
	check(s.t, err)
	return source
}

func (s sourced) update(in knowledge.SourceInput) error {
	_, err := s.UpdateSource(s.t.Context(), s.admin, s.now, s.id, in)
	return err
}

func TestASourceFollowsItsBranch(t *testing.T) {
	s := withSource(t)
	if source := s.sync(); s.repository.Fetches.Load() != 1 || !source.SyncedAt.Equal(s.now) || source.Documents != 3 {
		t.Errorf("an unchanged branch was fetched %d times: %+v", s.repository.Fetches.Load(), source)
	}
	s.repository.Git("mv", "docs/a.md", "docs/renamed.md")
	s.repository.Git("rm", "docs/c.md")
	s.repository.Commit(map[string]string{"docs/deep/b.txt": "heron"})
	s.sync()
	s.finds("walrus", "ops/renamed.md")
	s.finds("heron", "ops/deep/b.txt")

	s.repository.Git("reset", "--hard", "HEAD~")
	s.repository.Commit(map[string]string{"docs/forced.md": "heron"})
	if source := s.sync(); source.Commit != s.repository.Git("rev-parse", "HEAD") || source.Status != knowledge.Synced {
		t.Errorf("after a force-push: %+v", source)
	}
	s.finds("heron", "ops/forced.md")

	check(t, s.update(knowledge.SourceInput{Name: new("sre")}))
	s.finds("heron", "sre/forced.md")
	s.sync()
	s.finds("heron", "sre/forced.md")
	check(t, s.DeleteSource(t.Context(), s.admin, s.now, s.id))
	s.finds("heron walrus")
}

func TestAFileThatFailsIsNamedAndHarmsNothing(t *testing.T) {
	s := withSource(t)
	firstSync := s.now
	outside := filepath.Join(t.TempDir(), "outside.md")
	check(t, os.WriteFile(outside, []byte("heron"), 0o600))
	check(t, os.Symlink(outside, filepath.Join(s.repository.Dir, "docs/link.md")))
	s.repository.Commit(map[string]string{"docs/a.md": "contrase\xf1a", "docs/new.md": "heron"})
	s.sync()
	want := []knowledge.FailedFile{
		{Path: "a.md", Message: "knowledge.refused.encoding"}, {Path: "link.md", Message: "knowledge.refused.symlink"},
	}
	if source := s.sync(); source.Status != knowledge.Synced || !slices.Equal(source.FailedFiles, want) {
		t.Errorf("got %+v", source)
	}
	s.finds("heron", "ops/new.md")
	for _, result := range s.finds("walrus", "ops/a.md", "ops/c.md", "ops/deep/b.txt") {
		if stale := result.SourceFile == "ops/a.md"; stale && !result.SyncedAt.Equal(firstSync) ||
			!stale && !result.SyncedAt.Equal(s.now) {
			t.Errorf("%s claims to be synced at %s", result.SourceFile, result.SyncedAt)
		}
	}
}

func TestAnOddNameInARepositoryStopsNoOtherFile(t *testing.T) {
	s := withSource(t)
	// macOS keeps a folder's icon in "Icon\r".
	s.repository.Commit(map[string]string{
		"docs/Icon\r": "", "docs/deep/tab\tbed.md": "heron", "docs/odd\x7f/logo.png": "", "docs/z.md": "heron",
	})
	want := []knowledge.FailedFile{{Path: "deep/tab bed.md", Message: "knowledge.refused.path"}}
	if source := s.sync(); source.Status != knowledge.Synced || !slices.Equal(source.FailedFiles, want) {
		t.Errorf("got %+v", source)
	}
	s.finds("heron", "ops/z.md")
}

func TestAFailedSyncKeepsTheContentAndRingsAfterAnHour(t *testing.T) {
	s := withSource(t)
	failing := func(by actor.Actor, after time.Duration) int {
		sources, err := s.FailingSources(t.Context(), by, s.now.Add(after))
		check(t, err)
		return len(sources)
	}
	s.repository.Down.Store(true)
	s.sync()
	if source := s.sync(); source.Status != knowledge.Failed || source.Failure != "knowledge.sync.unreachable" {
		t.Errorf("got %+v", source)
	}
	s.finds("walrus", "ops/a.md", "ops/c.md", "ops/deep/b.txt")
	member := actor.Actor{TenantID: s.admin.TenantID, Role: actor.Member}
	if got := []int{
		failing(s.admin, 44*time.Minute), failing(s.admin, 45*time.Minute), failing(member, time.Hour),
	}; !slices.Equal(got, []int{0, 1, 0}) {
		t.Errorf("in the bell at 59 minutes, at 60, and for a member: %v", got)
	}
	if strings.Contains(s.log.String(), gitserver.Token) {
		t.Errorf("the token is in the log: %s", s.log)
	}
	s.repository.Down.Store(false)
	if source := s.sync(); source.Status != knowledge.Synced || failing(s.admin, time.Hour) != 0 {
		t.Errorf("after recovering: %+v", source)
	}
}

func TestAFailedSyncSaysWhy(t *testing.T) {
	s := withSource(t)
	fails := func(want string) {
		t.Helper()
		if got := s.sync().Failure; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		s.finds("walrus", "ops/a.md", "ops/c.md", "ops/deep/b.txt")
	}
	// Each fault hides those before it.
	check(t, s.update(knowledge.SourceInput{Path: new("missing")}))
	fails("knowledge.sync.no_folder")
	large, err := os.Create(filepath.Join(s.repository.Dir, "zeroes.bin"))
	check(t, err)
	check(t, large.Truncate(201<<20))
	check(t, large.Close())
	s.repository.Commit(nil)
	fails("knowledge.sync.too_large")
	check(t, s.update(knowledge.SourceInput{Branch: new("missing")}))
	fails("knowledge.sync.no_branch")
	check(t, s.update(knowledge.SourceInput{Token: new("")}))
	fails("knowledge.sync.refused")
	s.Roots = nil
	fails("knowledge.sync.certificate")
	s.Network.Allowed = nil
	fails("knowledge.sync.not_public")
}

func TestSourcesAndUploadsKeepOutOfEachOther(t *testing.T) {
	s := withSource(t)
	s.refused(s.tryPut("ops/new.md", "text"), fault.Conflict, "knowledge.refused.in_source")
	s.refused(s.Delete(t.Context(), s.admin, s.now, "ops/a.md"), fault.Conflict, "knowledge.refused.in_source")
	s.put("ops.md", "text")
	s.put("notes/a.md", "text")
	s.refused(s.update(knowledge.SourceInput{Name: new("notes")}), fault.Conflict, "knowledge.source.name_taken")
	_, err := s.CreateSource(t.Context(), s.admin, s.now, knowledge.SourceInput{
		Name: new("OPS"), GitURL: &s.repository.URL,
	})
	s.refused(err, fault.Conflict, "knowledge.source.name_taken")
}

// No job runs here, so none of these addresses could be dialled.
func TestOnlyAnHTTPSAddressIsTaken(t *testing.T) {
	s := withSource(t)
	for address, message := range map[string]string{
		"file://" + s.repository.Dir:                                   "knowledge.source.https",
		s.repository.Dir:                                               "knowledge.source.https",
		"git@localhost:a/b.git":                                        "knowledge.source.https",
		strings.Replace(s.repository.URL, "https", "http", 1):          "knowledge.source.https",
		strings.Replace(s.repository.URL, "//", "//me:secret@", 1):     "knowledge.source.credentials",
		strings.Replace(s.repository.URL, "127.0.0.1", "localhost", 1): "knowledge.source.token_again",
	} {
		s.refused(s.update(knowledge.SourceInput{GitURL: &address}), fault.Invalid, message)
	}
	s.Network.Allowed = nil
	s.refused(s.update(knowledge.SourceInput{GitURL: &s.repository.URL}), fault.Invalid, "knowledge.sync.not_public")
}

func TestASourceIsQueuedEveryFifteenMinutes(t *testing.T) {
	s := withSource(t)
	created := s.now.Add(-knowledge.SyncEvery)
	for _, step := range []struct{ minutes, jobs int }{{14, 1}, {15, 2}, {16, 2}, {30, 3}} {
		s.sync()
		check(t, s.QueueDue(t.Context(), created.Add(time.Duration(step.minutes)*time.Minute)))
		var jobs int
		check(t, s.DB.QueryRow(t.Context(), `SELECT count(*) FROM river_job WHERE kind = 'sync_source'`).Scan(&jobs))
		if jobs != step.jobs {
			t.Errorf("%d jobs after %d minutes, want %d", jobs, step.minutes, step.jobs)
		}
	}
}
