package cleanup

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/grants/cleanup/cleanupsql"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
)

const (
	// CheckLimit is how long a reader waits for clusters. What is not checked by then reads as it last did.
	CheckLimit = 3 * time.Second
	// checkLife is how long a check holds.
	checkLife = time.Second
	// MaxNote is the longest note on something that is kept.
	MaxNote = 1000
)

// State is what has become of something that may outlive a grant.
type State string

// The states.
const (
	Present State = "present"
	Gone    State = "gone"
	Removed State = "removed"
	Kept    State = "kept"
	Unknown State = "unknown"
)

// Entry is a call on a receipt whose effect may outlive the grant.
type Entry struct {
	ID, GrantID, AccountID                       uuid.UUID
	At                                           time.Time
	Cluster, APIGroup, Resource, Namespace, Name string
	Read                                         bool // it showed a Secret's values
}

// Finding is what is known of an Entry.
type Finding struct {
	State     State      `json:"state,omitempty" enum:"present,gone,removed,kept,unknown"`
	CheckedAt *time.Time `json:"checked_at,omitempty"`
	Changed   bool       `json:"changed_since,omitempty" doc:"The Secret has been given other values since it was read"`
	Cleanup   bool       `json:"cleanup,omitempty" doc:"Curfew will delete it when the access ends"`
	KeptBy    string     `json:"kept_by,omitempty"`
	Note      string     `json:"note,omitempty"`
}

// Remains reports whether someone still has to decide about it.
func (f Finding) Remains() bool { return f.State == Unknown || f.State == Present && !f.Changed }

// Check looks for some entries in their clusters, for a caller that has decided who may know.
func (s *Service) Check(ctx context.Context, now time.Time, tenantID uuid.UUID, entries []Entry) ([]Finding, error) {
	rows, err := s.rowsOf(ctx, tenantID, entries)
	if err != nil {
		return nil, err
	}
	r, err := s.newRound(ctx, slices.Collect(maps.Values(rows)))
	if err != nil {
		return nil, err
	}
	brief, cancel := context.WithTimeout(ctx, CheckLimit)
	defer cancel()
	findings := make([]Finding, len(entries))
	var work errgroup.Group
	work.SetLimit(workers)
	for i, entry := range entries {
		work.Go(func() (err error) {
			object, known := rows[entry.ID]
			open := object.State == string(Present) || object.State == string(Unknown)
			stale := object.CheckedAt == nil || now.Sub(*object.CheckedAt) >= checkLife
			if known && open && stale && !object.Claimed && r.look(brief, now, entry, &object) {
				err = cleanupsql.New(s.DB).Checked(ctx, object.ID, object.State, object.Changed, object.CheckedAt)
			}
			findings[i] = Finding{
				State: cmp.Or(State(object.State), Unknown), CheckedAt: object.CheckedAt, Changed: object.Changed,
				Cleanup: object.Cleanup && object.Removable && object.State == string(Present),
				KeptBy:  object.KeptBy, Note: object.Note,
			}
			return err
		})
	}
	return findings, work.Wait()
}

// rowsOf adds a row for each entry that the gateway did not track.
func (s *Service) rowsOf(ctx context.Context, tenantID uuid.UUID, entries []Entry) (map[uuid.UUID]row, error) {
	q, rows := cleanupsql.New(s.DB), map[uuid.UUID]row{}
	load := func() error {
		found, err := q.Get(ctx, tenantID, paging.Map(entries, func(e Entry) uuid.UUID { return e.ID }))
		for _, object := range found {
			rows[object.ID] = object
		}
		return err
	}
	if err := load(); err != nil || len(rows) == len(entries) {
		return rows, err
	}
	for _, e := range entries {
		if _, tracked := rows[e.ID]; tracked {
			continue
		}
		if err := q.Notice(ctx, cleanupsql.NoticeParams{
			ID: e.ID, AccountID: e.AccountID, At: e.At, GrantID: e.GrantID, Cluster: e.Cluster,
			ApiGroup: e.APIGroup, Resource: e.Resource, Namespace: e.Namespace, Name: e.Name,
		}); err != nil {
			return nil, err
		}
	}
	return rows, load()
}

// look notes in the object what the cluster says of it, and reports whether the cluster said.
func (r *round) look(ctx context.Context, now time.Time, entry Entry, object *row) bool {
	state := Present
	willDelete := object.Cleanup && object.Removable
	switch {
	case object.ExpiresAt != nil && !now.Before(*object.ExpiresAt) && !willDelete:
		state = Gone
	case object.Resource == "certificatesigningrequests": // a certificate works on without its request
	case object.Name == "", object.Uid == "" && object.RetryAt.After(now):
		return false
	default:
		client, err := r.client(ctx, *object)
		var found metav1.ObjectMeta
		if err == nil {
			found, err = client.Metadata(ctx, pathOf(*object))
		}
		if upstream.IsGone(err) || err == nil && object.Uid != "" && object.Uid != string(found.UID) {
			state = Gone
		} else if err != nil {
			return false
		}
		object.Changed = entry.Read && state == Present && valuesChanged(found, entry.At)
	}
	object.State, object.CheckedAt = string(state), &now
	return true
}

// valuesChanged goes by when each writer last changed any field that it owns, which the cluster keeps in seconds. That
// proves nothing of a writer that also owns labels or the like, as Helm does.
func valuesChanged(secret metav1.ObjectMeta, since time.Time) bool {
	return slices.ContainsFunc(secret.ManagedFields, func(writer metav1.ManagedFieldsEntry) bool {
		return writer.Time != nil && writer.Time.After(since) && writer.FieldsV1 != nil &&
			ownsOnlyValues(writer.FieldsV1.GetRawBytes())
	})
}

// ownsOnlyValues overlooks the annotation in which kubectl apply repeats what it was given.
func ownsOnlyValues(fields []byte) bool {
	var owned struct {
		Data       json.RawMessage                `json:"f:data"`
		StringData json.RawMessage                `json:"f:stringData"`
		Metadata   map[string]map[string]struct{} `json:"f:metadata"`
	}
	if json.Unmarshal(fields, &owned) != nil {
		return false
	}
	for _, keys := range owned.Metadata {
		for key := range keys {
			if key != "." && key != "f:"+corev1.LastAppliedConfigAnnotation {
				return false
			}
		}
	}
	return len(owned.Data)+len(owned.StringData) > 0
}

// Keep takes something out of clean-up, and off the list of what remains, for a caller that has decided who may. One
// that is no longer there, or is being deleted, is a Conflict.
func Keep(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, id uuid.UUID, note string) error {
	kept, err := cleanupsql.New(tx).Keep(ctx, cleanupsql.KeepParams{
		TenantID: by.TenantID, ID: id, KeptBy: by.Handle, Note: note, Now: now,
	})
	switch {
	case err != nil:
		return err
	case len(kept) == 0, slices.ContainsFunc(kept, func(k cleanupsql.KeepRow) bool { return k.BeingDeleted }):
		return fault.New(fault.Conflict, "cleanup.too_late")
	case slices.ContainsFunc(kept, func(k cleanupsql.KeepRow) bool { return k.AccountID == by.ID }):
		return fault.New(fault.Forbidden, "cleanup.own")
	}
	return nil
}
