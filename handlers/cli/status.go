package cli

import (
	"context"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/request"
	"github.com/curfew/curfew/locales"
)

// Status is `curfew status`.
type Status struct {
	Target  `embed:""`
	JSON    bool `xor:"as" help:"Print JSON."`
	Short   bool `xor:"as" help:"Print the soonest end for a prompt, such as 'prod 42m'. It never waits, and never fails."`
	Refresh bool `hidden:"" help:"Fetch what --short prints."`
}

// Help gives examples.
func (Status) Help() string {
	return "Examples:\n\n\tcurfew status\n\tcurfew status --short\n\tcurfew status --json | jq -r '.grants[].ends_at'"
}

type signInStatus struct {
	URL     string            `json:"url"`
	Tenant  string            `json:"tenant"`
	Account string            `json:"account"`
	EndsAt  time.Time         `json:"ends_at"`
	Grants  []grant.Grant     `json:"grants"`
	Pending []request.Request `json:"pending"`
	Rules   []rule.Allowance  `json:"rules"`
}

// Run shows who is signed in, their grants, what they wait for and what they can take.
func (c *Status) Run(ctx context.Context) error {
	session, err := c.session()
	switch {
	case c.Short && err == nil:
		c.printShort(session)
		return nil
	case c.Short:
		return nil
	case err != nil:
		return err
	case c.Refresh:
		_, err := liveGrants(ctx, session)
		return err
	}
	s, err := apiclient.Get[signInStatus](ctx, session, "/me/sign-in")
	if err != nil {
		return err
	}
	s.URL = session.URL
	s.Grants, err = liveGrants(ctx, session)
	if err != nil {
		return err
	}
	s.Pending, err = collect[request.Request](ctx, session, "/me/requests?status=pending", "requests")
	if err != nil {
		return err
	}
	offers, err := apiclient.Get[struct{ Rules []rule.Allowance }](ctx, session, "/me/rules")
	s.Rules = offers.Rules
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(s)
	}
	say("Signed in to %s at %s as %s, until %s.", s.Tenant, s.URL, s.Account, clock(s.EndsAt))
	warnOfBindings(s.Grants)
	if err := printHeld(slices.DeleteFunc(slices.Clone(s.Grants), upcoming)); err != nil {
		return err
	}
	var prospects [][]string
	for _, g := range s.Grants {
		if upcoming(g) {
			prospects = append(prospects, []string{
				"Upcoming:", plain(access(g.Cluster, g.Role, g.Namespace)), "from " + clock(g.ForNotice().Begins()),
			})
		}
	}
	for _, r := range s.Pending {
		prospects = append(prospects, []string{"Pending:", plain(access(r.Cluster, r.Role, r.Namespace)), lengthOf(r)})
	}
	for _, o := range s.Rules {
		if o.Available > 0 {
			terms := "up to " + o.Available.String()
			if o.Emergency {
				terms += ", in an emergency; every admin is told"
			}
			prospects = append(prospects, []string{"To take:", plain(access(o.Cluster, o.Role, o.Namespace)), terms})
		}
	}
	if prospects == nil {
		return nil
	}
	return printTable(append([][]string{{}}, prospects...))
}

func upcoming(g grant.Grant) bool { return g.Status == grant.Scheduled }

func printHeld(grants []grant.Grant) error {
	if len(grants) == 0 {
		say("You have no access right now. Ask for some with `curfew request`.")
		return nil
	}
	rows := [][]string{{"CLUSTER", "ROLE", "NAMESPACE", "ENDS", "LEFT"}}
	for _, g := range grants {
		ends, left := "never", "-"
		if g.EndsAt != nil {
			ends, left = clock(*g.EndsAt), locales.Span(time.Until(*g.EndsAt))
			if time.Until(*g.EndsAt) < input.Day {
				left = amber(os.Stdout, left)
			}
		}
		rows = append(rows, []string{clustersOf(g), plain(g.Role), input.Excerpt(g.Namespace), ends, left})
	}
	return printTable(rows)
}

// holdings are the caller's live and scheduled grants, at a moment on the server's clock.
type holdings struct {
	Grants []grant.Grant
	Now    time.Time
}

// readHoldings also keeps them for the prompt.
func readHoldings(ctx context.Context, session *apiclient.Session) (holdings, error) {
	held, err := apiclient.Get[holdings](ctx, session, "/me/grants")
	if err == nil || apiclient.StatusOf(err) == http.StatusUnauthorized {
		session.PromptCache().Save(held.forPrompt())
	}
	return held, err
}

func liveGrants(ctx context.Context, session *apiclient.Session) ([]grant.Grant, error) {
	held, err := readHoldings(ctx, session)
	return held.Grants, err
}

func clock(t time.Time) string { return t.Local().Format("2 Jan 2006, 15:04 MST") }
