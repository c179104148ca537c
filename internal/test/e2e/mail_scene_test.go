package e2e

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/resendmock"
)

// mailScene is a kubeScene with e-mail set up.
type mailScene struct {
	*kubeScene
	resend *resendmock.Server
}

func newResend(t *testing.T) *resendmock.Server {
	resend := resendmock.Start()
	t.Cleanup(resend.Close)
	return resend
}

func newMailScene(t *testing.T) mailScene {
	t.Parallel()
	resend := newResend(t)
	return mailScene{newKubeScene(t, resend.Configure), resend}
}

// await returns an address's nth e-mail once it has arrived.
func (s mailScene) await(address string, n int) resendmock.Email {
	s.t.Helper()
	harness.Eventually(s.t, "an e-mail to "+address, func() bool { return len(s.resend.Inbox(address)) >= n })
	return s.resend.Inbox(address)[n-1]
}

// entry is the ledger's row for a notice.
type entry struct {
	State    string
	Attempts int
	Wait     time.Duration // from its last failure to its next attempt
}

func (s mailScene) entries(to *harness.Client) (all []entry) {
	rows, err := s.curfew.DB.Query(s.t.Context(), `SELECT state, attempts, coalesce(due_at - problem_at, '0') FROM emails
		WHERE kind = 'notice' AND account_id = $1 ORDER BY ends_at`, to.Account.ID)
	must(s.t, err)
	for rows.Next() {
		var e entry
		must(s.t, rows.Scan(&e.State, &e.Attempts, &e.Wait))
		all = append(all, e)
	}
	must(s.t, rows.Err())
	return all
}

// awaitEntry waits for a person's first notice to be in a state. A zero Wait matches any.
func (s mailScene) awaitEntry(to *harness.Client, want entry) {
	s.t.Helper()
	harness.Eventually(s.t, to.Account.Email+"'s e-mail to be "+harness.JSON(want), func() bool {
		all := s.entries(to)
		return len(all) > 0 && all[0].State == want.State && all[0].Attempts == want.Attempts &&
			(want.Wait == 0 || all[0].Wait == want.Wait)
	})
}

// dueNotice gives a person a month's grant and skips to its last day.
func (s mailScene) dueNotice(to ...*harness.Client) {
	for _, person := range to {
		s.admin.Grant(person, "prod", "viewer", s.pod.Namespace, "3d")
	}
	s.curfew.Clock.Advance(48 * time.Hour)
}

func (s mailScene) gaveUp() int {
	return strings.Count(s.curfew.Log.String(), `msg="notify: e-mail not sent"`)
}

func linkIn(text, path string) string {
	return regexp.MustCompile(`http://\S+` + path + `\S+`).FindString(text)
}
