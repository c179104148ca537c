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

// addOutliving lists each object once, by the call that last made or read it. Each token stands alone.
func (r *Receipt) addOutliving(c Call, risk Risk) {
	if risk == "" {
		return
	}
	c.Risk, c.Advice = risk, locales.English.T("receipt.risk."+string(risk))
	c.ID, c.GrantID = new(c.EventID), new(r.Grant.ID)
	at := slices.IndexFunc(r.Outlives, func(o Call) bool {
		return o.Risk == risk && risk != Token && o.Account == c.Account && o.SameObject(c)
	})
	if at < 0 {
		r.Outlives = append(r.Outlives, c)
	} else if c.Verb == "create" && !c.Uncertain || risk == SecretRead {
		r.Outlives[at] = c
	}
}

// check fills in what the clusters say of some calls.
func (s *Service) check(ctx context.Context, now time.Time, tenantID uuid.UUID, calls []Call) error {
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

// Outlives gives admins and auditors what is left from all of an account's grants, kept or not, oldest first.
func (s *Service) Outlives(ctx context.Context, by actor.Actor, now time.Time, accountID uuid.UUID) ([]Call, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	q := receiptsql.New(s.DB)
	if _, err := q.Account(ctx, by.TenantID, accountID); err != nil {
		return nil, fault.Missing(err)
	}
	s.Seals.CatchUp(ctx, by.TenantID)
	grantIDs, err := q.Leaving(ctx, accountID, maxGrants)
	if err != nil {
		return nil, err
	}
	all := Receipt{Outlives: []Call{}}
	for _, id := range slices.Backward(grantIDs) {
		all.Grant.ID = id
		whose := receiptsql.ListedParams{GrantID: id, AccountID: accountID}
		if err := all.addKinds(ctx, q, whose, lasting, secret); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(all.Outlives, func(a, b Call) int { return a.At.Compare(b.At) })
	left := slices.CompactFunc(all.Outlives, func(a, b Call) bool { return a.EventID == b.EventID })
	err = s.check(ctx, now, by.TenantID, left)
	return slices.DeleteFunc(left, func(c Call) bool { return !c.Remains() && c.State != cleanup.Kept }), err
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
	return r.Remaining > 0 || r.Truncated || r.KeptSince != nil
}
