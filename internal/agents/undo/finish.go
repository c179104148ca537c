package undo

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
)

// FinishJob makes the earlier object if the undo that deleted the agent's could not: that one took long to go, the
// cluster stopped answering, or the replica died.
type FinishJob struct {
	TenantID  uuid.UUID `json:"tenant_id"`
	AccountID uuid.UUID `json:"account_id"` // who asked for the undo
	SessionID uuid.UUID `json:"session_id"`
	ChangeID  uuid.UUID `json:"change_id"`
}

// Queue keeps these jobs, which wait for a cluster, from taking the workers that alerts and chores need.
const Queue = "undo"

// Kind names the job in River.
func (FinishJob) Kind() string { return "finish_undo" }

// InsertOpts lets the request try first.
func (FinishJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: Queue, ScheduledAt: time.Now().Add(deletionTimeout), MaxAttempts: 10}
}

func (u *undoing) queueFinish(ctx context.Context, group writeGroup) error {
	return u.DB.Tx(ctx, func(tx pgx.Tx) error {
		return u.DB.Enqueue(ctx, tx, FinishJob{u.by.TenantID, u.by.ID, u.session.ID, group.id()})
	})
}

// Finish acts in the name of whoever asked for the undo, under the grants that they hold now. While there is still
// something to finish it fails, with the time to wait.
func (s *Service) Finish(ctx context.Context, now time.Time, job FinishJob) error {
	person, err := account.Load(ctx, s.DB, job.TenantID, job.AccountID)
	if err != nil {
		return err
	}
	system := actor.System(job.TenantID)
	session, err := agent.Find(ctx, s.DB, system, system.MayManage, now, nil, job.SessionID)
	if err != nil {
		return err
	}
	all, err := s.writeGroups(ctx, now, session.ID)
	at := slices.IndexFunc(all, func(group writeGroup) bool { return group.id() == job.ChangeID })
	if err != nil || at < 0 {
		return err
	}
	u := s.undoing(person.Actor(session.Holder.TenantSlug, ""), now, session)
	u.onlyFinish = true
	outcome, err := u.undoOne(ctx, all[at])
	if err != nil || outcome.undone || !outcome.unfinished && outcome.Why.Kind == fault.Conflict {
		return err
	}
	again := *outcome.Why
	again.Kind, again.RetryAfter = fault.Upstream, 15*time.Second
	return &again
}
