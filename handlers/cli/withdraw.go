package cli

import (
	"context"
	"slices"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/request"
)

// Withdraw is `curfew withdraw`.
type Withdraw struct {
	Target  `embed:""`
	Request string `arg:"" optional:"" help:"The request's id, if more than one of yours is pending."`
}

// Help gives examples.
func (Withdraw) Help() string { return "Examples:\n\n\tcurfew withdraw\n\tcurfew withdraw 3f9a1c2e" }

// Run takes back the one pending request that matches.
func (c *Withdraw) Run(ctx context.Context) error {
	session, err := c.session()
	if err != nil {
		return err
	}
	pending, err := collect[request.Request](ctx, session, "/me/requests?status=pending", "requests")
	if err != nil {
		return err
	}
	describe := func(r request.Request) string {
		return shortID(r.ID) + " (" + lengthOf(r) + " of " + access(r.Cluster, r.Role, r.Namespace) + ")"
	}
	r, err := only(slices.DeleteFunc(pending, func(r request.Request) bool {
		return !slices.Contains([]string{"", r.ID.String(), shortID(r.ID)}, input.Fold(c.Request))
	}), "pending request of yours", describe)
	if err != nil {
		return err
	}
	if err := session.Delete(ctx, "/me/requests/"+r.ID.String()); err != nil {
		return err
	}
	say("Withdrew %s.", describe(r))
	return nil
}

// GiveBack is `curfew give-back`.
type GiveBack struct {
	Target    `embed:""`
	Grant     string   `arg:"" optional:"" help:"The grant's id. The flags can pick one of several too."`
	Cluster   string   `placeholder:"NAME" predictor:"clusters" help:"The grant's cluster."`
	Role      string   `placeholder:"NAME" predictor:"roles" help:"Its role."`
	Namespace []string `short:"n" placeholder:"NAME" predictor:"namespaces" help:"Its namespace."`
}

// Help gives examples.
func (GiveBack) Help() string {
	return "Examples:\n\n\tcurfew give-back\n\tcurfew give-back --cluster prod --role developer"
}

// Run ends the one direct grant that matches. One with no end must be named, since only an admin can give it again.
func (c *GiveBack) Run(ctx context.Context) error {
	session, err := c.session()
	if err != nil {
		return err
	}
	held, err := liveGrants(ctx, session)
	if err != nil {
		return err
	}
	flags := Access{Cluster: c.Cluster, Role: c.Role, Namespace: c.Namespace}
	named := c.Grant+c.Cluster+c.Role+flags.namespaces() != ""
	describe := func(g grant.Grant) string { return shortID(g.ID) + " (" + access(g.Cluster, g.Role, g.Namespace) + ")" }
	g, err := only(slices.DeleteFunc(held, func(g grant.Grant) bool {
		return g.AccountID == nil || !flags.names(g, c.Grant) || g.EndsAt == nil && !named
	}), "grant that you can give back", describe)
	if err != nil {
		return err
	}
	if err := session.Delete(ctx, "/me/grants/"+g.ID.String()); err != nil {
		return err
	}
	say("Gave back %s.", describe(g))
	refreshPrompt(ctx, session)
	return nil
}
