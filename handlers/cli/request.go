package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/sleep"
	"github.com/curfew/curfew/internal/workflow/request"
)

// Request is `curfew request`.
type Request struct {
	Asking   `embed:""`
	Duration string `short:"d" default:"1h" help:"How long, such as 90m, 8h or 3d."`
	Reason   string `short:"r" required:"" help:"Why, for whoever decides."`
	Wait     bool   `short:"w" help:"Wait for the decision, and fail unless it is an approval."`
	JSON     bool   `help:"Print the request as JSON."`
}

// Help gives examples.
func (Request) Help() string {
	return "Examples:\n\n\tcurfew request --cluster prod --role developer -n apps -d 2h -r \"Roll back " +
		"checkout\" --wait\n" +
		"\tcurfew request --last -r \"Debug the failing job\"\n" +
		"\tcurfew request --extend -d 30m -r \"The migration is still running\""
}

type oneRequest struct {
	Request request.Request `json:"request"`
}

// Run asks, and with --wait follows the request until it is decided.
func (c *Request) Run(ctx context.Context) error {
	session, err := c.session()
	if err != nil {
		return err
	}
	draft, err := c.draft(ctx, session)
	if err != nil {
		return err
	}
	draft.Duration, draft.Reason = c.Duration, c.Reason
	r, err := ask(ctx, session, draft)
	if err != nil {
		return err
	}
	if c.Wait {
		r, err = awaitDecision(ctx, session, r)
		if err != nil {
			say("The request is still pending.")
			return err
		}
	}
	if r.Given != nil {
		refreshPrompt(ctx, session)
	}
	if c.JSON {
		if err := printJSON(oneRequest{r}); err != nil {
			return err
		}
	}
	return verdict(r)
}

const emergencyWarning = "This is emergency access. Every admin is told right away, and one of them will review " +
	"everything that you do with it."

// ask makes a request and says where it stands. Someone at a terminal is asked before an emergency rule is taken.
func ask(ctx context.Context, session *apiclient.Session, draft request.Draft) (request.Request, error) {
	draft.ConfirmEmergency = draft.Emergency == nil && interactive(os.Stdin) && interactive(os.Stderr)
	asked, err := apiclient.Send[oneRequest](ctx, session, http.MethodPost, "/me/requests", draft)
	if apiclient.StatusOf(err) == http.StatusConflict && apiclient.FieldOf(err) == "emergency" {
		warn(emergencyWarning)
		draft.Emergency = new(confirm(ctx, "Take it, in place of waiting for an approval?") == nil)
		draft.ConfirmEmergency = false
		asked, err = apiclient.Send[oneRequest](ctx, session, http.MethodPost, "/me/requests", draft)
	} else if asked.Request.Emergency {
		warn(emergencyWarning)
	}
	r := asked.Request
	if r.Status == request.Pending {
		if r.WaitsBecause != "" {
			say("This needs an approval. %s", r.WaitsBecause)
		}
		say("Asked for %s of %s. Follow or withdraw it at %s/requests/%s", r.Duration,
			access(r.Cluster, r.Role, r.Namespace), session.URL, r.ID)
		sayWhoHasIt(r)
	}
	return r, err
}

func sayWhoHasIt(r request.Request) {
	if len(r.WaitingFor) > 0 {
		say("It is with %s.", input.Clip(strings.Join(r.WaitingFor, ", "), 300))
	}
}

// awaitDecision rides out a server that is away for a while.
func awaitDecision(ctx context.Context, session *apiclient.Session, r request.Request) (request.Request, error) {
	for r.Status == request.Pending {
		if err := sleep.For(ctx, pollEvery); err != nil {
			return r, err
		}
		latest, err := apiclient.Get[oneRequest](ctx, session, "/me/requests/"+r.ID.String())
		if apiclient.IsTransient(err) {
			continue
		} else if err != nil {
			return r, err
		}
		if !slices.Equal(latest.Request.WaitingFor, r.WaitingFor) {
			sayWhoHasIt(latest.Request)
		}
		r = latest.Request
	}
	return r, nil
}

func verdict(r request.Request) error {
	if r.Note != "" {
		say("%s wrote: %s", r.DecidedBy, r.Note)
	}
	switch {
	case r.Status == request.Pending:
		return nil
	case r.CoveredBy != nil:
		say("You were given %s in another way, so the request was closed.", access(r.Cluster, r.Role, r.Namespace))
		return nil
	case r.AlreadyHeld():
		say("You have %s for longer already, so nothing changed.", access(r.Cluster, r.Role, r.Namespace))
		return nil
	case r.Status == request.Scheduled:
		say("Approved: you will have %s from %s until %s.", access(r.Cluster, r.Role, r.Namespace), clock(*r.StartsAt),
			clock(r.Given.EndsAt))
		return nil
	case r.Given != nil:
		say("Approved: you have %s until %s.", access(r.Cluster, r.Role, r.Namespace), clock(r.Given.EndsAt))
		return nil
	case r.Status == request.Expired:
		return errors.New("the request expired before anyone decided it; ask again")
	}
	return fmt.Errorf("the request was %s", plain(string(r.Status)))
}

func access(cluster, role, namespace string) string {
	if namespace == input.WholeCluster {
		return role + " on the whole of " + cluster
	}
	return role + " on " + cluster + "/" + namespace
}
