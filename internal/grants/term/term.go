// Package term says when a grant gives access.
package term

import (
	"cmp"
	"time"
)

// Term is a grant's time, as it stands for one holder.
type Term struct {
	Start     time.Time
	Scheduled bool      // it was made to start later. Any other grant gives access as soon as it is stored
	End       time.Time // zero for a permanent grant
	RevokedAt time.Time // zero unless revoked
	// JoinsAt is set when the holder's membership begins after the grant does, which leaves the grant's length alone.
	JoinsAt time.Time
}

// Of makes a Term of the times that the database holds, where nil means none.
func Of(start time.Time, waitsUntil, end, revokedAt *time.Time) Term {
	t := Term{Start: start, Scheduled: waitsUntil != nil}
	if waitsUntil != nil && waitsUntil.After(start) {
		t.JoinsAt = *waitsUntil
	}
	if end != nil {
		t.End = *end
	}
	if revokedAt != nil {
		t.RevokedAt = *revokedAt
	}
	return t
}

// Begins is when a scheduled grant first gives its holder access.
func (t Term) Begins() time.Time { return cmp.Or(t.JoinsAt, t.Start) }

// Permanent reports whether the grant has no end.
func (t Term) Permanent() bool { return t.End.IsZero() }

// Live reports whether the grant gives access. It is the one place in Go that says so, as is_live is in SQL.
func (t Term) Live(now time.Time) bool {
	return !t.Over(now) && (!t.Scheduled || !now.Before(t.Begins()))
}

// Over reports whether the grant has ended or was revoked. RevokedAt is not compared with now, because it comes from
// another replica's clock and takes effect once it is stored.
func (t Term) Over(now time.Time) bool {
	return !t.RevokedAt.IsZero() || !t.Permanent() && !now.Before(t.End)
}

// BegunBy reports whether the grant is not over and will have started at a moment.
func (t Term) BegunBy(moment, now time.Time) bool {
	return !t.Over(now) && (!t.Scheduled || !t.Begins().After(moment))
}

// LiveAt reports whether a grant that is not over now will give access at a moment.
func (t Term) LiveAt(moment, now time.Time) bool { return t.BegunBy(moment, now) && t.Outlasts(moment) }

// CarriesOn reports whether the grant gives access from the moment when another ends, so that there is no gap.
func (t Term) CarriesOn(other Term, now time.Time) bool {
	return !other.Permanent() && t.LiveAt(other.End, now)
}

// StoppedAt is when a grant that is over ended or was revoked, whichever came first.
func (t Term) StoppedAt() time.Time {
	if t.Revoked() {
		return t.RevokedAt
	}
	return t.End
}

// Revoked reports whether the grant was taken away before its end.
func (t Term) Revoked() bool {
	return !t.RevokedAt.IsZero() && (t.Permanent() || t.RevokedAt.Before(t.End))
}

// Cancelled reports whether the grant was revoked before it began, so that it never gave anything.
func (t Term) Cancelled() bool { return t.Scheduled && t.Revoked() && t.RevokedAt.Before(t.Begins()) }

// Outlasts reports whether the term ends after a moment, or never.
func (t Term) Outlasts(moment time.Time) bool { return t.Permanent() || t.End.After(moment) }
