package knowledge_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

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

func TestHungSyncsBlockOnlyTheirWorkspaceAndADeadOneIsQueuedAgain(t *testing.T) {
	s := withSource(t)
	// A second sync of the same source would end the first at its next heartbeat.
	second, err := s.CreateSource(t.Context(), s.admin, s.now, knowledge.SourceInput{
		Name: new("second"), GitURL: &s.repository.URL, Token: new(gitserver.Token),
	})
	check(t, err)
	check(t, s.QueueDue(t.Context(), s.now))
	s.repository.Commit(map[string]string{"docs/new.md": "heron"})
	s.repository.Hung.Store(true)
	job := func(id uuid.UUID) knowledge.SyncJob {
		return knowledge.SyncJob{TenantID: s.admin.TenantID, SourceID: id}
	}
	doomed, kill := context.WithCancel(t.Context())
	var hung sync.WaitGroup
	for _, id := range []uuid.UUID{s.id, second.ID} {
		hung.Go(func() { _ = s.Sync(doomed, s.now, job(id)) })
	}
	for s.repository.Hanging.Load() < 2 {
		time.Sleep(5 * time.Millisecond)
	}

	if err := s.Sync(t.Context(), s.now, job(s.id)); !errors.Is(err, knowledge.ErrBusy) {
		t.Errorf("a third sync of the workspace: %v", err)
	}
	check(t, s.Sync(t.Context(), s.now, knowledge.SyncJob{TenantID: s.workspace().TenantID}))
	kill()
	hung.Wait()
	check(t, s.DeleteSource(t.Context(), s.admin, s.now, second.ID))

	var leaseEnd time.Time // later on a machine that was slow enough for a heartbeat
	check(t, s.DB.QueryRow(t.Context(), `SELECT running_until FROM sources`).Scan(&leaseEnd))
	if lease := leaseEnd.Sub(s.now); lease < 20*time.Second || lease > 5*time.Minute {
		t.Errorf("the lease lasts %s", lease)
	}
	for _, step := range []struct{ seconds, jobs int }{{-1, 3}, {0, 4}, {1, 4}} {
		check(t, s.QueueDue(t.Context(), leaseEnd.Add(time.Duration(step.seconds)*time.Second)))
		var jobs int
		check(t, s.DB.QueryRow(t.Context(), `SELECT count(*) FROM river_job WHERE kind = 'sync_source'`).Scan(&jobs))
		if jobs != step.jobs {
			t.Errorf("%d jobs %d seconds from the lease's end, want %d", jobs, step.seconds, step.jobs)
		}
	}
}
