package undo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/agents/kubetool"
	"github.com/curfew/curfew/internal/agents/undo/undosql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
)

// maxListedDiff bounds each diff in a list of several, in bytes.
const maxListedDiff = 16 << 10

// Change is what a session did to one object, or what undoing that does.
type Change struct {
	ID       uuid.UUID `json:"id" doc:"It changes when the agent writes to the object again"`
	Cluster  string    `json:"cluster"`
	Resource string    `json:"resource" doc:"As kubectl takes it: configmaps, deployments.apps"`
	kubetool.Change
	DiffCut  bool       `json:"diff_cut,omitempty" doc:"The diff is only the start of a long one"`
	At       time.Time  `json:"at" doc:"Of the agent's last write"`
	UndoneAt *time.Time `json:"undone_at,omitempty"`
}

// writeGroup is writes to one object with nobody else's between them. They are undone as one.
type writeGroup struct {
	kubetool.Trace
	writes    []uuid.UUID
	clusterID uuid.UUID
	cluster   string
	at        time.Time
	undoneAt  *time.Time
	begun     bool // an undo has sent something for it, and may not have finished
}

func (group writeGroup) id() uuid.UUID { return group.writes[len(group.writes)-1] }

func (group writeGroup) change(shown kubetool.Change, whole bool) Change {
	c := Change{
		ID: group.id(), Cluster: group.cluster, Resource: group.Resource.Name(), Change: shown,
		At: group.at, UndoneAt: group.undoneAt,
	}
	c.DiffCut = !whole && len(c.Diff) > maxListedDiff
	if c.DiffCut {
		c.Diff = strings.Clone(strings.ToValidUTF8(c.Diff[:maxListedDiff], "")) // lets go of the rest
	}
	return c
}

// writeGroups gives a session's in the order of undoing: the one begun last comes first, so that a namespace comes
// after what was made in it.
func (s *Service) writeGroups(ctx context.Context, now time.Time, sessionID uuid.UUID) (all []writeGroup, err error) {
	rows, err := undosql.New(s.DB).Traces(ctx, sessionID, now.Add(-Kept))
	if err != nil {
		return nil, err
	}
	latest := map[[4]string]int{}
	for _, row := range rows {
		trace, err := decrypt[kubetool.Trace](s.Keys, tracePart, row.ID, row.Trace)
		if err != nil {
			return nil, err
		}
		object := [4]string{row.ClusterID.String(), trace.Resource.Name(), trace.Namespace, trace.Name}
		if i, seen := latest[object]; seen && (all[i].undoneAt == nil) == (row.UndoneAt == nil) {
			if joined, ok := all[i].Then(trace); ok {
				all[i].Trace, all[i].writes, all[i].at = joined, append(all[i].writes, row.ID), row.At
				all[i].begun = row.UndoTries > 0
				continue
			}
		}
		latest[object] = len(all)
		all = append(all, writeGroup{
			trace, []uuid.UUID{row.ID}, row.ClusterID, row.Cluster, row.At, row.UndoneAt, row.UndoTries > 0,
		})
	}
	slices.Reverse(all)
	return all, nil
}

func (s *Service) states(ctx context.Context, group writeGroup) (kubetool.Write, error) {
	row, err := undosql.New(s.DB).States(ctx, group.writes[0], group.id())
	if err != nil {
		return kubetool.Write{}, fault.Missing(err)
	}
	before, beforeErr := decrypt[*unstructured.Unstructured](s.Keys, earlierPart, group.writes[0], row.Earlier)
	after, afterErr := decrypt[*unstructured.Unstructured](s.Keys, laterPart, group.id(), row.Later)
	return kubetool.Write{Trace: group.Trace, Before: before, After: after}, errors.Join(beforeErr, afterErr)
}

// Changes lists what a session changed, the latest first, to its account, admins and auditors. Only its account gets
// the diffs, since overseeing a workspace gives no access to its clusters. With an account, any other's is NotFound.
func (s *Service) Changes(
	ctx context.Context, by actor.Actor, now time.Time, accountID *uuid.UUID, sessionID uuid.UUID, page paging.Request,
) (listed paging.Page[Change], _ error) {
	session, err := agent.Find(ctx, s.DB, by, by.MayReadAll, now, accountID, sessionID)
	if err != nil {
		return listed, err
	}
	_, last, err := page.Before()
	if err != nil {
		return listed, err
	}
	all, err := s.writeGroups(ctx, now, session.ID)
	if err != nil {
		return listed, err
	}
	all = all[slices.IndexFunc(all, func(group writeGroup) bool { return slices.Contains(group.writes, last) })+1:]
	listed = paging.Cut(page, all[:min(len(all), int(page.Fetch()))],
		func(group writeGroup) Change { return group.change(group.Outline(), true) },
		func(c Change) string { return paging.TimeKey(c.At, c.ID) })
	for i := 0; i < len(listed.Items) && session.AccountID == by.ID; i++ {
		w, err := s.states(ctx, all[i])
		if err != nil {
			return listed, err
		}
		shown, err := w.Change()
		if err != nil {
			return listed, fmt.Errorf("compare a write's states: %w", err)
		}
		listed.Items[i] = all[i].change(shown, len(all) == 1)
	}
	return listed, nil
}
