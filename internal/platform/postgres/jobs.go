package postgres

import (
	"context"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// OneAtATime drops a job while another with the same arguments is waiting or running.
func OneAtATime() river.UniqueOpts {
	return river.UniqueOpts{ByArgs: true, ByState: []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}}
}

// JobsWaiting counts the jobs that are due and that no worker has begun.
func (db *DB) JobsWaiting(ctx context.Context) (count int, err error) {
	err = db.QueryRow(ctx, "SELECT count(*) FROM river_job WHERE state = 'available'").Scan(&count)
	return count, err
}
