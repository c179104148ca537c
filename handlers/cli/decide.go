package cli

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/request"
)

const requestsPath = "/tenants/me/requests"

// Requests is `curfew requests`.
type Requests struct {
	Target `embed:""`
	Status string `default:"pending" help:"pending, approved, scheduled, denied, withdrawn or expired."`
	JSON   bool   `help:"Print JSON."`
}

// Help gives examples.
func (Requests) Help() string {
	return "Examples:\n\n\tcurfew requests\n\tcurfew requests --status denied --json"
}

// Run lists the requests that the caller may see as an admin, an auditor or an approver.
func (c *Requests) Run(ctx context.Context) error {
	session, err := c.session()
	if err != nil {
		return err
	}
	found, err := collect[request.Request](ctx, session, requestsPath+"?status="+url.QueryEscape(c.Status), "requests")
	if err != nil {
		return err
	} else if c.JSON {
		return printJSON(struct {
			Requests []request.Request `json:"requests"`
		}{found})
	}
	rows := [][]string{{"ID", "ACCOUNT", "ACCESS", "FOR", "REASON"}}
	for _, r := range found {
		account := r.Account
		if r.Agent != "" {
			account += " (agent " + r.Agent + ")"
		}
		rows = append(rows, []string{
			shortID(r.ID), plain(account), plain(access(r.Cluster, r.Role, r.Namespace)), lengthOf(r), input.Excerpt(r.Reason),
		})
	}
	return printTable(rows)
}

func lengthOf(r request.Request) string {
	if r.GrantID != nil {
		return r.Duration.String() + " more"
	} else if r.StartsAt != nil {
		return r.Duration.String() + " from " + clock(*r.StartsAt)
	}
	return r.Duration.String()
}

// Decision is what `curfew approve` and `curfew deny` share.
type Decision struct {
	Target  `embed:""`
	Request string `arg:"" help:"The request's id as 'curfew requests' shows it, or the address of whoever asked."`
	Note    string `help:"A note for whoever asked."`
	JSON    bool   `help:"Print the request as JSON."`
}

// Approve is `curfew approve`.
type Approve struct {
	Decision `embed:""`
	Duration string `short:"d" help:"Approve for less than was asked."`
}

// Help gives examples.
func (Approve) Help() string {
	return "Examples:\n\n\tcurfew approve 3f9a1c2e\n\tcurfew approve ana@example.com -d 30m"
}

// Run approves the one pending request that matches.
func (c *Approve) Run(ctx context.Context) error { return c.decide(ctx, "approve", c.Duration) }

// Deny is `curfew deny`.
type Deny struct {
	Decision `embed:""`
}

// Help gives examples.
func (Deny) Help() string {
	return "Examples:\n\n\tcurfew deny 3f9a1c2e --note \"Use staging for this\""
}

// Run denies the one pending request that matches.
func (c *Deny) Run(ctx context.Context) error { return c.decide(ctx, "deny", "") }

func (c *Decision) decide(ctx context.Context, verb, duration string) error {
	session, err := c.session()
	if err != nil {
		return err
	}
	pending, err := collect[request.Request](ctx, session, requestsPath+"?status=pending", "requests")
	if err != nil {
		return err
	}
	describe := func(r request.Request) string {
		return shortID(r.ID) + " (" + r.Account + " as " + access(r.Cluster, r.Role, r.Namespace) + ")"
	}
	r, err := only(slices.DeleteFunc(pending, func(r request.Request) bool {
		return !slices.Contains([]string{r.ID.String(), shortID(r.ID), r.Account}, input.Fold(c.Request))
	}), "pending request", describe)
	if err != nil {
		return err
	}
	decided, err := apiclient.Send[oneRequest](ctx, session, http.MethodPost, requestsPath+"/"+r.ID.String()+"/"+verb,
		request.Decision{Duration: duration, Note: c.Note})
	if err != nil {
		return err
	}
	if given := decided.Request.Given; decided.Request.AlreadyHeld() {
		say("Approved %s. They have it for longer already, so nothing changed.", describe(r))
	} else if missing := decided.Request.ApprovalsMissing; missing > 0 {
		say("Your approval of %s is counted. It needs %d more.", describe(r), missing)
	} else if given != nil {
		say("Approved %s until %s.", describe(r), clock(given.EndsAt))
	} else {
		say("Denied %s.", describe(r))
	}
	if c.JSON {
		return printJSON(decided)
	}
	return nil
}
