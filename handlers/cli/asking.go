package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/workflow/request"
)

// Asking is the flags that `curfew request` and `curfew run` share.
type Asking struct {
	Target    `embed:""`
	Access    `embed:""`
	Last      bool   `help:"Ask for the least that would have allowed your last refused call."`
	Extend    bool   `help:"Ask for more time on the grant that you have. --cluster, --role and --namespace pick one of several."`
	Grant     string `placeholder:"ID" help:"Ask for more time on this grant."`
	Emergency *bool  `negatable:"" help:"Take an emergency rule if no other fits. Every admin is told."`
}

// draft names the access, and leaves the duration and the reason to its caller.
func (c *Asking) draft(ctx context.Context, session *apiclient.Session) (request.Draft, error) {
	start, err := moment("--starts-at", c.StartsAt)
	draft := request.Draft{Emergency: c.Emergency, StartsAt: start, Cleanup: c.Cleanup}
	switch extends := c.Extend || c.Grant != ""; {
	case err != nil:
		return draft, err
	case c.Last && (extends || c.Cluster+c.ClusterSelector+c.Role+c.namespaces() != ""):
		return draft, errors.New("--last names the access by itself; leave out the other flags that do")
	case c.Last:
		last, err := apiclient.Get[struct{ Refusal *request.Remedy }](ctx, session, "/me/last-refusal")
		if err != nil {
			return draft, err
		} else if last.Refusal == nil {
			return draft, errors.New("in the last day, nothing was refused you that a role would allow")
		}
		say("Your last refused call was to %s.", last.Refusal.Call)
		return draft.For(last.Refusal.Access()), nil
	case extends:
		extended, err := c.toExtend(ctx, session)
		draft.GrantID = &extended.ID
		return draft, err
	}
	wanted := c.inCurrentContext(session)
	if !wanted.whole() {
		return draft, errors.New("give --cluster, --role and --namespace for new access, or --extend for more time")
	}
	return draft.For(wanted.asked()), nil
}

// toExtend picks the grant with which the named access ends. A booking counts only if nothing live matches.
func (c *Asking) toExtend(ctx context.Context, session *apiclient.Session) (grant.Grant, error) {
	all, err := readHoldings(ctx, session)
	if err != nil {
		return grant.Grant{}, err
	}
	held := slices.DeleteFunc(all.Grants, func(g grant.Grant) bool { return g.EndsAt == nil || !c.names(g, c.Grant) })
	begun := slices.DeleteFunc(slices.Clone(held), upcoming)
	if len(held) == 0 {
		return grant.Grant{}, errors.New(
			"you have no such grant with an end; see `curfew status`, or ask for new access without --extend")
	} else if len(begun) == 0 {
		begun = held
	}
	describe := func(g grant.Grant) string { return access(g.Cluster, g.Role, g.Namespace) }
	if choices := slices.Compact(slices.Sorted(slices.Values(paging.Map(begun, describe)))); len(choices) > 1 {
		return grant.Grant{}, fmt.Errorf("pick one grant with --cluster, --role or --namespace: %s",
			plain(strings.Join(choices, "; ")))
	}
	first := begun[0]
	alike := slices.DeleteFunc(held, func(g grant.Grant) bool { return describe(g) != describe(first) })
	return first.Outlasting(alike, all.Now), nil
}
