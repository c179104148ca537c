package notice

import (
	"fmt"
	"time"
)

// credentialWindow is how long before a kubeconfig or a sign-in ends its user is told.
const credentialWindow = 24 * time.Hour

// Credential says when what a client calls with stops working. A time that does not apply is zero.
type Credential struct {
	Kubeconfig time.Time // a downloaded one
	SignIn     time.Time // of `curfew login`, whose short tokens renew themselves until then
	// Confirmation is the account's, whatever it calls with.
	Confirmation Confirmation
}

// Confirmation is how long an identity provider's last check of a person is valid. One that is renewed
// silently never reaches WarnFrom.
type Confirmation struct{ WarnFrom, End time.Time }

// Lapsed reports whether the person must sign on again before anything of theirs works.
func (c Confirmation) Lapsed(now time.Time) bool { return !c.End.IsZero() && !now.Before(c.End) }

// WithCredential adds the credential's warnings after the lines about grants, if there is room.
// They give a time and no countdown, because kubectl prints each distinct text once.
func (f Formatter) WithCredential(lines []string, c Credential, link string, now time.Time) []string {
	if within(c.Kubeconfig, credentialWindow, now) {
		lines = append(lines,
			fmt.Sprintf("%s: this kubeconfig expires %s; get a new one at %s", f.Prefix, When(c.Kubeconfig, now), link))
	}
	if within(c.SignIn, credentialWindow, now) {
		lines = append(lines,
			fmt.Sprintf("%s: your sign-in ends %s; run `curfew login` to renew it", f.Prefix, When(c.SignIn, now)))
	}
	if due := c.Confirmation; within(due.End, due.End.Sub(due.WarnFrom), now) {
		lines = append(lines, fmt.Sprintf("%s: your single sign-on ends %s; run `curfew login`, or renew it from the "+
			"bell at %s", f.Prefix, When(due.End, now), link))
	}
	return first(lines)
}

func within(end time.Time, window time.Duration, now time.Time) bool {
	return now.Before(end) && end.Sub(now) < window
}
