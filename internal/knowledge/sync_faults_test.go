package knowledge_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/test/testkit/gitserver"
)

func TestHostsThatWantAUserNameOrMultiACKAreServed(t *testing.T) {
	s := withSource(t)
	named := strings.Replace(s.repository.URL, "//", "//ana@", 1)
	s.repository.NeedsMultiACK = true
	for _, host := range []struct{ user, address string }{
		{"x-token-auth", named}, {"x-bitbucket-api-token-auth", s.repository.URL}, {"ana", named},
	} {
		s.repository.User = host.user
		check(t, s.update(knowledge.SourceInput{GitURL: &host.address}))
		if source := s.sync(); source.Status != knowledge.Synced {
			t.Errorf("as %s: %+v", host.user, source)
		}
	}
	// A user name that may be a token is not stored.
	s.refused(s.update(knowledge.SourceInput{Token: new("")}), fault.Invalid, "knowledge.source.credentials")
	s.refused(s.update(knowledge.SourceInput{
		GitURL: new(strings.Replace(named, "ana", gitserver.Token, 1)), Token: new(gitserver.Token),
	}), fault.Invalid, "knowledge.source.credentials")
}

func TestAnEmptiedFileIsGone(t *testing.T) {
	s := withSource(t)
	s.repository.Commit(map[string]string{"docs/a.md": "", "docs/c.md": " \n"})
	s.sync()
	s.finds("walrus", "ops/deep/b.txt")
}

func TestAFileThatIsRenamedAndBrokenAtOnceIsKept(t *testing.T) {
	s := withSource(t)
	s.repository.Git("rm", "docs/a.md", "docs/c.md")
	s.repository.Commit(map[string]string{"docs/c-new.md": "contrase\xf1a"})
	want := []knowledge.FailedFile{{Path: "c-new.md", Message: "knowledge.refused.encoding", Kept: "c.md"}}
	for _, next := range []string{"docs/one.md", "docs/two.md"} {
		if source := s.sync(); !slices.Equal(source.FailedFiles, want) {
			t.Errorf("got %+v", source.FailedFiles)
		}
		s.finds("walrus", "ops/c.md", "ops/deep/b.txt")
		s.repository.Commit(map[string]string{next: "heron"})
	}
	s.repository.Commit(map[string]string{"docs/c-new.md": "walrus mended"})
	s.sync()
	s.finds("walrus", "ops/c-new.md", "ops/deep/b.txt")
}

func TestADeletedFileIsNotKeptForAnUnrelatedOneThatIsBroken(t *testing.T) {
	s := withSource(t)
	s.repository.Git("rm", "docs/a.md", "docs/c.md")
	s.repository.Commit(map[string]string{"docs/cafeteria.md": "men\xfa"})
	s.sync()
	s.finds("walrus", "ops/deep/b.txt")
}

func TestAHungSyncBlocksOnlyItsWorkspaceAndADeadOneIsQueuedAgain(t *testing.T) {
	s := withSource(t)
	check(t, s.QueueDue(t.Context(), s.now))
	s.repository.Commit(map[string]string{"docs/new.md": "heron"})
	s.repository.Hung.Store(true)
	job := knowledge.SyncJob{TenantID: s.admin.TenantID, SourceID: s.id}
	doomed, kill := context.WithCancel(t.Context())
	var hung sync.WaitGroup
	for range 2 {
		hung.Go(func() { _ = s.Sync(doomed, s.now, job) })
	}
	for s.repository.Hanging.Load() < 2 {
		time.Sleep(5 * time.Millisecond)
	}
	if err := s.Sync(t.Context(), s.now, job); !errors.Is(err, knowledge.ErrBusy) {
		t.Errorf("a third sync of the workspace: %v", err)
	}
	check(t, s.Sync(t.Context(), s.now, knowledge.SyncJob{TenantID: s.workspace().TenantID}))
	kill()
	hung.Wait()

	for _, step := range []struct{ seconds, jobs int }{{19, 2}, {20, 3}, {21, 3}} {
		check(t, s.QueueDue(t.Context(), s.now.Add(time.Duration(step.seconds)*time.Second)))
		var jobs int
		check(t, s.DB.QueryRow(t.Context(), `SELECT count(*) FROM river_job WHERE kind = 'sync_source'`).Scan(&jobs))
		if jobs != step.jobs {
			t.Errorf("%d jobs after %d seconds, want %d", jobs, step.seconds, step.jobs)
		}
	}
}
