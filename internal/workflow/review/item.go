package review

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/workflow/report"
	"github.com/curfew/curfew/internal/workflow/review/reviewsql"
)

// Kind is what an item is about.
type Kind string

// The kinds. A bot is reviewed through its grants and memberships.
const (
	OfGrant      Kind = "grant"
	OfRule       Kind = "rule"
	OfMembership Kind = "membership"
)

// Decision is a reviewer's answer.
type Decision string

// The decisions.
const (
	Keep   Decision = "keep"
	End    Decision = "end"
	Shrink Decision = "proposal"
)

// Outcome is what became of an item. It is empty while nobody has decided.
type Outcome string

// The outcomes.
const (
	Kept        Outcome = "kept"
	Ending      Outcome = "ending"
	Ended       Outcome = "ended"
	Shrinking   Outcome = "shrinking"
	Shrunk      Outcome = "shrunk"
	Elsewhere   Outcome = "waiting"
	Gone        Outcome = "gone"
	NotReviewed Outcome = "not_reviewed"
)

// Item is one piece of standing access, as it was when its review started.
type Item struct {
	ID        uuid.UUID  `json:"id"`
	ReviewID  uuid.UUID  `json:"review_id"`
	Kind      Kind       `json:"kind" enum:"grant,rule,membership"`
	GrantID   *uuid.UUID `json:"grant_id" nullable:"true"`
	RuleID    *uuid.UUID `json:"rule_id,omitempty"`
	GroupID   *uuid.UUID `json:"group_id,omitempty"`
	AccountID *uuid.UUID `json:"account_id,omitempty"`
	Account   string     `json:"account,omitempty"`
	Group     string     `json:"group,omitempty"`
	Cluster   string     `json:"cluster,omitempty"`
	Role      string     `json:"role,omitempty"`
	Namespace string     `json:"namespace,omitempty"`
	Emergency bool       `json:"emergency,omitempty"`
	Source    string     `json:"source,omitempty" doc:"file, scim or sign_on, if a change must be made there"`
	Entry     string     `json:"entry,omitempty" doc:"Its name in the file"`
	Use       Use        `json:"use"`
	Proposal  *Proposal  `json:"proposal"`
	Decision  Decision   `json:"decision"`
	DecidedBy string     `json:"decided_by"`
	DecidedAt *time.Time `json:"decided_at,omitempty"`
	Note      string     `json:"note,omitempty"`
	Outcome   Outcome    `json:"outcome,omitempty" enum:"kept,ending,ended,shrinking,shrunk,waiting,gone,not_reviewed"`
	StopsAt   *time.Time `json:"stops_at,omitempty"`

	NoReviewer bool `json:"no_reviewer,omitempty" doc:"Everyone who could decide it holds it"`

	targetID uuid.UUID
	shrunkTo *uuid.UUID
}

// Use is how an item was used in the Window.
type Use struct {
	Count      int64      `json:"count" doc:"A grant's allowed calls, or how often a rule was taken"`
	LastAt     *time.Time `json:"last_at,omitempty"`
	Accounts   []string   `json:"accounts,omitempty" doc:"At most 50"`
	Clusters   []string   `json:"clusters,omitempty" doc:"At most 50"`
	Namespaces []string   `json:"namespaces,omitempty" doc:"At most 50"`
	LeastRole  string     `json:"least_role,omitempty" doc:"The least role that allows every one of those calls"`
	Shared     bool       `json:"shared,omitempty" doc:"Some of the calls could have come under another grant"`
	Since      *time.Time `json:"since,omitempty" doc:"Set if the audit, or the grant, is younger than 90 days"`
}

func itemOf(row reviewsql.ItemsRow) (Item, error) {
	stored := row.ReviewItem
	item := Item{
		ID: stored.ID, ReviewID: stored.ReviewID, Kind: Kind(stored.Kind), GroupID: stored.GroupID,
		AccountID: stored.AccountID, Account: stored.Account, Group: stored.GroupName, Cluster: stored.Cluster,
		Role: stored.Role, Namespace: stored.Namespace, Emergency: stored.Emergency,
		Decision: Decision(stored.Decision), DecidedBy: stored.DecidedBy, DecidedAt: stored.DecidedAt, Note: stored.Note,
		Outcome: Outcome(stored.Outcome), StopsAt: stored.StopsAt, targetID: stored.TargetID,
		shrunkTo: stored.ShrunkTo, NoReviewer: row.NoReviewer,
	}
	if item.Outcome == "" || item.Outcome == Elsewhere { // the rest never change
		item.Source, item.Entry = row.Source, row.Entry
	}
	switch item.Kind {
	case OfGrant:
		item.GrantID = &stored.TargetID
	case OfRule:
		item.RuleID = &stored.TargetID
	case OfMembership:
	}
	err := errors.Join(json.Unmarshal(stored.Use, &item.Use), json.Unmarshal(stored.Proposal, &item.Proposal))
	if err != nil {
		return Item{}, fmt.Errorf("read the review's item %s: %w", item.ID, err)
	}
	return item, nil
}

func (s *Service) items(ctx context.Context, params reviewsql.ItemsParams) (items []Item, err error) {
	var rows []reviewsql.ItemsRow
	err = postgres.WithCustomPlans(ctx, s.DB, func(tx pgx.Tx) (err error) {
		rows, err = reviewsql.New(tx).Items(ctx, params)
		return err
	})
	items = make([]Item, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		items[i], err = itemOf(rows[i])
	}
	return items, err
}

func (s *Service) item(ctx context.Context, tenantID, reviewID, id uuid.UUID) (Item, error) {
	found, err := s.items(ctx, reviewsql.ItemsParams{
		TenantID: tenantID, ReviewID: &reviewID, Ids: []uuid.UUID{id}, Most: 1,
	})
	if err != nil {
		return Item{}, err
	} else if len(found) == 0 {
		return Item{}, fault.ErrNotFound
	}
	return found[0], nil
}

// Items gives admins and auditors some of a review's items, by group and account.
func (s *Service) Items(ctx context.Context, by actor.Actor, id uuid.UUID, skip, most int) ([]Item, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	return s.items(ctx, reviewsql.ItemsParams{
		TenantID: by.TenantID, ReviewID: &id, Skip: int32(min(max(skip, 0), math.MaxInt32)), Most: int32(min(most, MaxItems)),
	})
}

// Mine lists the items that the actor is to decide, and those of their decisions that wait for a change elsewhere.
func (s *Service) Mine(ctx context.Context, by actor.Actor, most int) ([]Item, error) {
	ids, err := reviewsql.New(s.DB).ToDecide(ctx, by.ID, by.TenantID, by.Handle)
	if err != nil || len(ids) == 0 {
		return []Item{}, err
	}
	return s.items(ctx, reviewsql.ItemsParams{
		TenantID: by.TenantID, Ids: ids, UndecidedFirst: true, Most: int32(min(most, MaxItems)),
	})
}

// CSV is a whole review as a file, for admins and auditors.
func (s *Service) CSV(ctx context.Context, by actor.Actor, id uuid.UUID) (report.File, error) {
	found, err := s.Get(ctx, by, id)
	return report.CSV("review", func(write func(...string) error) error {
		err := write("review", "kind", "group", "account", "cluster", "role", "namespace", "last_used", "proposal",
			"decision", "decided_by", "decided_at", "note", "outcome", "stops_at")
		for skip := 0; skip < found.Total && err == nil; skip += MaxItems {
			var items []Item
			items, err = s.Items(ctx, by, id, skip, MaxItems)
			for _, i := range items {
				if err := write(found.Name, string(i.Kind), i.Group, i.Account, i.Cluster, i.Role, i.Namespace,
					report.Stamp(i.Use.LastAt), i.Proposal.String(), string(i.Decision), i.DecidedBy, report.Stamp(i.DecidedAt),
					i.Note, string(i.Outcome), report.Stamp(i.StopsAt)); err != nil {
					return err
				}
			}
		}
		return err
	}), err
}
