// Package jobs runs the background work on River, which shares it among the replicas.
package jobs

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/sleep"
)

// Runner collects workers, then runs them.
type Runner struct {
	db     *postgres.DB
	log    *slog.Logger
	now    func() time.Time
	config river.Config
	chores map[string]func(context.Context) error
	client *river.Client[pgx.Tx]

	loops     []func(context.Context)
	stopLoops context.CancelFunc
	looping   sync.WaitGroup
}

// New makes a Runner with no work yet.
func New(db *postgres.DB, log *slog.Logger, now func() time.Time) *Runner {
	r := &Runner{db: db, log: log, now: now, chores: map[string]func(context.Context) error{}, config: river.Config{
		Logger:       slog.New(warningsOnly{log.Handler()}),
		PollOnly:     db.Pooled, // a pooler drops LISTEN
		Workers:      river.NewWorkers(),
		ErrorHandler: failures{log},
		Queues:       map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 4}},
		// The job of a replica that died runs again after this long, or after its own time-out if that is longer.
		JobTimeout: 20 * time.Second, RescueStuckJobsAfter: 30 * time.Second,
		SoftStopTimeout:             2 * time.Second,
		CompletedJobRetentionPeriod: time.Hour,
	}}
	work(r, 5*time.Minute, func(ctx context.Context, c chore) error {
		// During an upgrade the leader may know a chore that this replica does not.
		if do, known := r.chores[c.Name]; known {
			return do(ctx)
		}
		return nil
	})
	return r
}

// Start begins to work. Nothing may be added afterwards.
func (r *Runner) Start(ctx context.Context) (err error) {
	r.client, err = river.NewClient(riverpgxv5.New(r.db.Pool), &r.config)
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if err := r.client.Start(ctx); err != nil {
		return err
	}
	ctx, r.stopLoops = context.WithCancel(ctx)
	for _, loop := range r.loops {
		r.looping.Go(func() { loop(ctx) })
	}
	return nil
}

// Stop lets running jobs finish for a moment, then cancels them.
func (r *Runner) Stop(ctx context.Context) error {
	r.stopLoops()
	r.looping.Wait()
	return r.client.Stop(ctx)
}

func (r *Runner) queue(name string, workers int) {
	r.config.Queues[name] = river.QueueConfig{MaxWorkers: workers}
}

type worker[T river.JobArgs] struct {
	river.WorkerDefaults[T]
	timeout time.Duration
	do      func(context.Context, T) error
}

func (w *worker[T]) Timeout(*river.Job[T]) time.Duration { return w.timeout }

// longestSnooze is for how long a job obeys another service's Retry-After, which costs it no attempt.
const longestSnooze = 4 * time.Hour

func (w *worker[T]) Work(ctx context.Context, job *river.Job[T]) error {
	err := w.do(ctx, job.Args)
	if fault.Is(err, fault.Upstream) && time.Since(job.CreatedAt) < longestSnooze {
		if wait := fault.All(err)[0].RetryAfter; wait > 0 {
			return river.JobSnooze(wait)
		}
	}
	return err
}

func work[T river.JobArgs](r *Runner, timeout time.Duration, do func(context.Context, T) error) {
	river.AddWorker(r.config.Workers, &worker[T]{timeout: timeout, do: do})
}

// chore is periodic work that needs no arguments and no retry.
type chore struct {
	Name string `json:"name"`
}

func (chore) Kind() string { return "chore" }

// every runs do on one replica, at the start and then at each interval. Timers restart with each
// new leader, so do must look for all that is due.
func (r *Runner) every(interval time.Duration, name string, do func(context.Context) error) {
	r.chores[name] = do
	r.config.PeriodicJobs = append(r.config.PeriodicJobs, river.NewPeriodicJob(river.PeriodicInterval(interval),
		func() (river.JobArgs, *river.InsertOpts) { return chore{name}, &river.InsertOpts{MaxAttempts: 1} },
		&river.PeriodicJobOpts{RunOnStart: true}))
}

// often runs do on every replica. It is for looking for work that cannot wait until River has elected
// a new leader, so do must be safe to run twice at once.
func (r *Runner) often(interval time.Duration, name string, do func(context.Context, time.Time) error) {
	r.loops = append(r.loops, func(ctx context.Context) {
		for failing := false; sleep.For(ctx, interval) == nil; {
			round, cancel := context.WithTimeout(ctx, 30*time.Second)
			err := do(round, r.now())
			cancel()
			if err != nil && !failing && ctx.Err() == nil {
				r.log.WarnContext(ctx, "job failed", "kind", name, "error", err)
			}
			failing = err != nil
		}
	})
}
