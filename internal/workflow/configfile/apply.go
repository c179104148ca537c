package configfile

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/sleep"
	"github.com/curfew/curfew/internal/workflow/configfile/configfilesql"
)

// Options say how a file is applied.
type Options struct {
	DryRun bool   `query:"dry_run" doc:"Say what would change, and change nothing"`
	Prune  bool   `query:"prune" doc:"Also remove what an earlier file named and this one does not"`
	Strict bool   `query:"strict" doc:"Prune, and also remove all other standing access that the file does not hold"`
	Source string `query:"source" doc:"Where the file comes from, such as a commit, for the audit"`
}

func (o Options) prunes() bool { return o.Prune || o.Strict }

// maxSource is the longest source.
const maxSource = 300

// Result is a plan, or what an apply did.
type Result struct {
	Changes   []Change    `json:"changes"`
	Unmanaged []Unmanaged `json:"unmanaged" doc:"The standing access that the file does not hold, and that is left"`
	Warnings  []string    `json:"warnings"`
}

const (
	// attempts is how often an apply may give way to other changes before it gives up.
	attempts = 3
	// retryPause lets the other change finish.
	retryPause = 250 * time.Millisecond
)

var (
	errOvertaken = fault.New(fault.Conflict, "config.overtaken")
	errLocked    = errors.New("another replica is applying a file")
)

// workKey lets a workspace have one dry run and one apply at a time on a replica. The others wait with no connection.
type workKey struct {
	tenantID uuid.UUID
	dryRun   bool
}

// job is one call of Apply.
type job struct {
	*Service
	by      actor.Actor
	now     time.Time
	file    File
	misread mistakes
	options Options
	digest  string
}

// Apply makes the workspace match a file, in one transaction. It is for admins, and a dry run for auditors too.
// A file with mistakes is Invalid, with one fault for each whose field is its line, and changes nothing. An apply
// gives way to any change that needs the same rows, such as a revoke, and is a Conflict if that change alters its plan.
func (s *Service) Apply(ctx context.Context, by actor.Actor, now time.Time, text []byte, o Options) (*Result, error) {
	mayPlan := o.DryRun && by.CanReadAll()
	if err := by.MayManage(); err != nil && !mayPlan {
		return nil, err
	}
	source, err := input.Text("source", o.Source, maxSource)
	if err != nil {
		return nil, err
	}
	o.Source = source
	release, err := s.working.Acquire(ctx, workKey{by.TenantID, o.DryRun}, 1)
	if err != nil {
		return nil, err
	}
	defer release()
	file, misread, whole := read(text)
	if !whole {
		return nil, misread.err()
	}
	j := job{s, by, now, file, misread, o, fmt.Sprintf("sha256:%x", sha256.Sum256(text))}
	var found state
	if err := s.DB.Snapshot(ctx, func(ctx context.Context) (err error) {
		found, err = j.loadState(ctx)
		return err
	}); err != nil {
		return nil, err
	}
	planned, err := j.plan(found)
	if err == nil && !o.DryRun && !planned.empty() {
		planned, err = j.apply(ctx)
	} else if err == nil && !o.DryRun {
		err = j.record(ctx)
	}
	if err != nil {
		return nil, err
	}
	planned.addSlowWarnings()
	return &Result{
		Changes: planned.changes(), Unmanaged: append([]Unmanaged{}, planned.unmanaged...),
		Warnings: append(append([]string{}, planned.warnings...), s.missingClusterRoles(ctx, planned.toLookFor)...),
	}, nil
}

func (j job) record(ctx context.Context) error {
	return j.DB.Tx(ctx, func(tx pgx.Tx) error {
		return audit.Record(ctx, tx, j.by, j.now, audit.Event{
			Action: audit.ConfigApply, Details: audit.Details{Name: j.options.Source, Value: j.digest},
		})
	})
}

// apply plans again once it holds the workspace's lock, since another file may have been applied meanwhile.
func (j job) apply(ctx context.Context) (*plan, error) {
	var begun *plan
	for yielded := 0; yielded < attempts; {
		err := j.DB.InYieldingTx(ctx, func(ctx context.Context) error {
			planned, err := j.planLocked(ctx)
			if err != nil {
				return err
			}
			// Starting again must not put back, unseen, what the other change has just taken away.
			if begun != nil && !slices.Equal(begun.changes(), planned.changes()) {
				return errOvertaken
			}
			begun = planned
			return j.execute(ctx, planned)
		})
		switch {
		case err == nil:
			j.Grants.Bindings.SyncClusters(ctx, j.now, slices.Collect(maps.Keys(begun.touched))...)
			return begun, nil
		case errors.Is(err, postgres.ErrYielded):
			yielded++
		case !errors.Is(err, errLocked):
			return nil, err
		}
		if err := sleep.For(ctx, retryPause); err != nil {
			return nil, err
		}
	}
	return nil, errOvertaken
}

// planLocked does not queue for the lock, because the apply that has it would yield to the one that waits.
func (j job) planLocked(ctx context.Context) (*plan, error) {
	if locked, err := configfilesql.New(j.DB).TryLockWorkspace(ctx, j.by.TenantID); err != nil {
		return nil, err
	} else if !locked {
		return nil, errLocked
	}
	found, err := j.loadState(ctx)
	if err != nil {
		return nil, err
	}
	return j.plan(found)
}

// execute runs the tasks in order. Each action checks its input again, and what it refuses is a mistake in the entry.
func (j job) execute(ctx context.Context, planned *plan) error {
	for _, task := range planned.tasks {
		err := task.do(ctx)
		if err == nil {
			continue
		}
		for _, f := range fault.All(err) {
			if f.Kind >= fault.Internal || f.Kind == fault.Unauthenticated { // the file is not at fault
				return err
			}
		}
		if fault.Is(err, fault.NotFound) { // it was there when the plan was made
			return errOvertaken
		}
		if task.entry.line == 0 { // it was to be pruned
			return err
		}
		var wrong mistakes
		wrong.refused(task.entry, err)
		return wrong.err()
	}
	if err := j.findMembershipIDs(ctx, planned.joining); err != nil {
		return err
	}
	if err := j.storeManaged(ctx, planned); err != nil {
		return err
	}
	return j.record(ctx)
}

// findMembershipIDs fills in the ids of the memberships that have just begun.
func (j job) findMembershipIDs(ctx context.Context, joining map[membership]*uuid.UUID) error {
	if len(joining) == 0 {
		return nil
	}
	rows, err := configfilesql.New(j.DB).Memberships(ctx, j.by.TenantID)
	ids := map[[2]uuid.UUID]uuid.UUID{}
	for _, row := range rows {
		ids[[2]uuid.UUID{row.GroupID, row.AccountID}] = row.ID
	}
	for joiner, id := range joining {
		*id = ids[[2]uuid.UUID{*joiner.groupID, *joiner.accountID}]
	}
	return err
}

func (j job) storeManaged(ctx context.Context, planned *plan) error {
	var kinds, names []string
	for _, it := range planned.released {
		kinds, names = append(kinds, string(it.kind)), append(names, it.name)
	}
	q := configfilesql.New(j.DB)
	if err := q.Release(ctx, j.by.TenantID, kinds, names); err != nil {
		return err
	}
	kinds, names = nil, nil
	var ids []uuid.UUID
	for it, id := range planned.adopted {
		kinds, names, ids = append(kinds, string(it.kind)), append(names, it.name), append(ids, *id)
	}
	return q.Manage(ctx, j.by.TenantID, kinds, names, ids)
}
