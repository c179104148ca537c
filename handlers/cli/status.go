package cli

import (
	"context"
	"os"
	"time"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/locales"
)

// Status is `curfew status`.
type Status struct {
	Target `embed:""`
	JSON   bool `help:"Print JSON."`
}

// Help gives examples.
func (Status) Help() string {
	return "Examples:\n\n\tcurfew status\n\tcurfew status --json | jq -r '.grants[].ends_at'"
}

type signInStatus struct {
	URL     string        `json:"url"`
	Tenant  string        `json:"tenant"`
	Account string        `json:"account"`
	EndsAt  time.Time     `json:"ends_at"`
	Grants  []grant.Grant `json:"grants"`
}

// Run shows who is signed in, and their live grants.
func (c *Status) Run(ctx context.Context) error {
	session, err := c.session()
	if err != nil {
		return err
	}
	s, err := apiclient.Get[signInStatus](ctx, session, "/me/sign-in")
	if err != nil {
		return err
	}
	s.URL = session.URL
	if s.Grants, err = liveGrants(ctx, session); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(s)
	}
	say("Signed in to %s at %s as %s, until %s.", s.Tenant, s.URL, s.Account, clock(s.EndsAt))
	if len(s.Grants) == 0 {
		say("You have no access right now. Ask for some with `curfew request`.")
		return nil
	}
	rows := [][]string{{"CLUSTER", "ROLE", "NAMESPACE", "ENDS", "LEFT"}}
	for _, g := range s.Grants {
		ends, left := "never", "-"
		if g.EndsAt != nil {
			if ends, left = clock(*g.EndsAt), locales.Span(time.Until(*g.EndsAt)); time.Until(*g.EndsAt) < input.Day {
				left = amber(os.Stdout, left)
			}
		}
		rows = append(rows, []string{plain(g.Cluster), plain(g.Role), plain(g.Namespace), ends, left})
	}
	return printTable(rows)
}

func liveGrants(ctx context.Context, session *apiclient.Session) ([]grant.Grant, error) {
	list, err := apiclient.Get[struct{ Grants []grant.Grant }](ctx, session, "/me/grants")
	return list.Grants, err
}

func clock(t time.Time) string { return t.Local().Format("2 Jan 2006, 15:04 MST") }
