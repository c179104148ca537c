package receipt

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/cleanup"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/workflow/receipt/receiptsql"
	"github.com/curfew/curfew/locales"
)

// maxGrants is how many of an account's grants are searched for what remains: the latest that left anything.
const maxGrants = 200

func (r *Receipt) addOutliving(c Call, risk Risk) {
	if risk == "" {
		return
	}
	c.Risk, c.Advice = risk, locales.English.T("receipt.risk."+string(risk))
	c.ID, c.GrantID = new(c.EventID), new(r.Grant.ID)
	r.Outlives = append(r.Outlives, c)
}

// oncePerObject lists each object once, by the call that last made or read it, oldest first. Each token stands alone.
func oncePerObject(calls []Call) []Call {
	type subject struct {
		risk                                                  Risk
		account, cluster, apiGroup, resource, namespace, name string
		token                                                 uuid.UUID
	}
	byTime := func(a, b Call) int { return a.At.Compare(b.At) }
	slices.SortStableFunc(calls, byTime)
	listed, places := []Call{}, map[subject]int{}
	for _, c := range calls {
		about := subject{c.Risk, c.Account, c.Cluster, c.APIGroup, c.Resource, c.Namespace, c.Name, uuid.Nil}
		if c.Risk == Token {
			about.token = c.EventID
		}
		at, found := places[about]
		switch {
		case !found:
			places[about] = len(listed)
			listed = append(listed, c)
		case c.EventID == listed[at].EventID: // it came under two grants
		case c.Risk == SecretRead && c.writes && !listed[at].writes && *c.GrantID == *listed[at].GrantID:
			// It may be the rotation that the read calls for.
		case c.Risk == SecretRead, c.Verb == "create" && !c.Uncertain:
			listed[at] = c
		default:
			listed[at].later = &c
		}
	}
	slices.SortStableFunc(listed, byTime)
	return listed
}

// check fills in what the clusters say of some entries. One that is settled gives way to its later call if that has
// left something, since what was gone may be back and what was kept may have been changed.
func (s *Service) check(ctx context.Context, now time.Time, tenantID uuid.UUID, entries []Call) error {
	if err := s.find(ctx, now, tenantID, entries); err != nil {
		return err
	}
	var later []Call
	var places []int
	for i, c := range entries {
		if c.later == nil || c.Remains() {
			continue
		}
		if c.State == cleanup.Gone || c.CheckedAt != nil && c.later.At.After(*c.CheckedAt) {
			later, places = append(later, *c.later), append(places, i)
		}
	}
	err := s.find(ctx, now, tenantID, later)
	for i, c := range later {
		if c.Remains() || c.State == cleanup.Kept {
			entries[places[i]] = c
		}
	}
	return err
}

func (s *Service) find(ctx context.Context, now time.Time, tenantID uuid.UUID, calls []Call) error {
	if len(calls) == 0 {
		return nil
	}
	findings, err := s.Cleanup.Check(ctx, now, tenantID, paging.Map(calls, func(c Call) cleanup.Entry {
		return cleanup.Entry{
			ID: c.EventID, GrantID: *c.GrantID, AccountID: c.AccountID, At: c.At, Cluster: c.Cluster, APIGroup: c.APIGroup,
			Resource: c.Resource, Namespace: c.Namespace, Name: c.Name, Read: c.Risk == SecretRead,
		}
	}))
	for i, finding := range findings {
		calls[i].Finding = finding
	}
	return err
}

func remaining(calls []Call) []Call {
	return slices.DeleteFunc(slices.Clone(calls), func(c Call) bool { return !c.Remains() })
}

// Leftovers is what is left from an account's grants, kept or not, oldest first.
type Leftovers struct {
	Outlives   []Call `json:"outlives"`
	Incomplete bool   `json:"incomplete,omitempty" doc:"More may be left: the grants or calls are too many, or not all are sealed yet"`
}

// Outlives gives admins and auditors an account's Leftovers.
func (s *Service) Outlives(ctx context.Context, by actor.Actor, now time.Time, accountID uuid.UUID) (Leftovers, error) {
	if err := by.MayReadAll(); err != nil {
		return Leftovers{}, err
	}
	q := receiptsql.New(s.DB)
	if _, err := q.Account(ctx, by.TenantID, accountID); err != nil {
		return Leftovers{}, fault.Missing(err)
	}
	s.Seals.CatchUp(ctx, by.TenantID)
	behind, err := q.Behind(ctx, maxUnsealed, accountID, by.TenantID)
	if err != nil {
		return Leftovers{}, err
	}
	grantIDs, err := q.Leaving(ctx, accountID, maxGrants+1)
	if err != nil {
		return Leftovers{}, err
	}
	all := Receipt{Outlives: []Call{}, Truncated: len(grantIDs) > maxGrants}
	for _, id := range slices.Backward(grantIDs[:min(len(grantIDs), maxGrants)]) {
		all.Grant.ID = id
		whose := receiptsql.ListedParams{GrantID: id, AccountID: accountID}
		if err := all.addKinds(ctx, q, whose, lasting, secret); err != nil {
			return Leftovers{}, err
		}
	}
	left := oncePerObject(all.Outlives)
	err = s.check(ctx, now, by.TenantID, left)
	left = slices.DeleteFunc(left, func(c Call) bool { return !c.Remains() && c.State != cleanup.Kept })
	return Leftovers{left, behind || all.Truncated}, err
}

// Keep lets something outlive a grant, with a note that says why. It is for an admin who is a person and did not make
// it. Something that is no longer there is a Conflict.
func (s *Service) Keep(
	ctx context.Context, by actor.Actor, now time.Time, grantID, entryID uuid.UUID, note string,
) (Receipt, error) {
	if err := by.MayManage(); err != nil {
		return Receipt{}, err
	}
	r, err := s.Of(ctx, by, now, grantID)
	if err != nil {
		return Receipt{}, err
	}
	at := slices.IndexFunc(r.Outlives, func(c Call) bool { return c.EventID == entryID })
	if at < 0 {
		return Receipt{}, fault.ErrNotFound
	}
	entry := r.Outlives[at]
	if err := MayKeep(by, entry); err != nil {
		return Receipt{}, err
	}
	note, err = input.Text("note", note, cleanup.MaxNote)
	if err != nil {
		return Receipt{}, err
	} else if note == "" {
		return Receipt{}, fault.Field("note", "cleanup.note_required")
	}
	if err := s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if err := cleanup.Keep(ctx, tx, by, now, entryID, note); err != nil {
			return err
		}
		event := r.Grant.Event(audit.GrantKeep)
		event.Cluster, event.Namespace, event.Account = entry.Cluster, entry.Namespace, entry.Account
		event.Name, event.Reason = entry.Resource+"/"+entry.Name, note
		return audit.Record(ctx, tx, by, now, event)
	}); err != nil {
		return Receipt{}, err
	}
	return s.Of(ctx, by, now, grantID)
}

// MayKeep refuses an actor who may not keep an entry. A bot is refused, since its maker could speak through it.
func MayKeep(by actor.Actor, entry Call) error {
	if err := by.MayManage(); err != nil {
		return err
	} else if by.ID == entry.AccountID {
		return fault.New(fault.Forbidden, "cleanup.own")
	}
	return by.MustBePerson()
}

// MayHaveLeftAnything reports that something remains, or that the receipt does not hold all that could.
func (r Receipt) MayHaveLeftAnything() bool {
	return r.Remaining > 0 || r.Truncated || r.Behind || r.KeptSince != nil
}
