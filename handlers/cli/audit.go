package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/sleep"
	"github.com/curfew/curfew/locales"
	"github.com/curfew/curfew/views/news"
)

// Audit is `curfew audit`.
type Audit struct {
	Target    `embed:""`
	Account   string `placeholder:"ADDRESS" help:"Only events by or about this address, or bot:NAME."`
	Action    string `help:"Only this action, such as grant.create."`
	Cluster   string `help:"Only this cluster."`
	Namespace string `short:"n" help:"Only this namespace."`
	Verb      string `help:"Only this verb, such as delete or exec."`
	Resource  string `help:"Only this resource, such as secrets."`
	Name      string `help:"Only objects of this name."`
	Grant     string `aliases:"grant-id" placeholder:"ID" help:"Only what came under this grant."`
	Outcome   string `help:"Only calls that were allowed, or refused."`
	Since     string `placeholder:"WHEN" help:"From a time in RFC 3339, a date, or a length of time ago such as 2h."`
	Until     string `placeholder:"WHEN" help:"Up to such a time."`
	Discovery bool   `help:"Also show the calls with which clients learn the API."`
	Limit     int    `default:"50" help:"How many of the latest events to show."`
	Follow    bool   `short:"f" help:"Go on to show new events as they come."`
	JSON      bool   `help:"Print JSON Lines."`
}

// Help gives examples.
func (Audit) Help() string {
	return "Examples:\n\n\tcurfew audit --since 2h --resource secrets\n\tcurfew audit --follow --outcome refused"
}

// lateBy is how long after its time an event may still be stored.
const lateBy = 15 * time.Second

// Run prints events, oldest first.
func (c *Audit) Run(ctx context.Context) error {
	session, err := c.session()
	if err != nil {
		return err
	}
	query, err := c.query()
	if err != nil {
		return err
	}
	events, err := latestEvents(ctx, session, query, max(c.Limit, 1))
	seen := map[uuid.UUID]time.Time{}
	var first, newest time.Time
	if len(events) == max(c.Limit, 1) {
		first = events[0].At
	}
	for ; err == nil ||
		len(seen) > 0 && apiclient.IsTransient(err); events, err = latestEvents(ctx, session, query, math.MaxInt) {
		for _, e := range events {
			// While following, a call waits a moment for its answer.
			waits := c.Follow && e.Action == audit.KubeRequest && e.Status == 0 && time.Since(e.At).Abs() < lateBy/3
			if _, shown := seen[e.ID]; shown || waits || e.At.Before(first) {
				continue
			} else if err := c.print(e); err != nil {
				return err
			}
			seen[e.ID] = e.At
			if e.At.After(newest) {
				newest = e.At
			}
		}
		if !c.Follow {
			return nil
		}
		if since := newest.Add(-lateBy); !newest.IsZero() && since.After(first) {
			query.Set("since", since.Format(time.RFC3339Nano))
			maps.DeleteFunc(seen, func(_ uuid.UUID, at time.Time) bool { return at.Before(since) })
		} else if !first.IsZero() {
			query.Set("since", first.Format(time.RFC3339Nano))
		}
		if sleep.For(ctx, time.Second) != nil {
			return nil //nolint:nilerr // Ctrl-C is how following ends
		}
	}
	return err
}

func (c *Audit) query() (url.Values, error) {
	since, sinceErr := pastMoment("--since", c.Since)
	until, untilErr := pastMoment("--until", c.Until)
	query := url.Values{
		"account": {c.Account}, "action": {c.Action}, "cluster": {c.Cluster}, "namespace": {c.Namespace}, "verb": {c.Verb},
		"resource": {c.Resource}, "name": {c.Name}, "grant_id": {c.Grant}, "outcome": {c.Outcome},
		"since": {since}, "until": {until}, "discovery": {strconv.FormatBool(c.Discovery)},
	}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return query, errors.Join(sinceErr, untilErr)
}

func pastMoment(flag, typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	if typed == "" {
		return "", nil
	} else if ago, err := input.Duration(flag, typed); err == nil {
		return time.Now().Add(-ago).Format(time.RFC3339), nil
	}
	at, err := moment(flag, typed)
	if err != nil {
		return "", fmt.Errorf("%w, or as a length of time ago such as 2h", err)
	}
	return at.Format(time.RFC3339Nano), nil
}

func latestEvents(ctx context.Context, s *apiclient.Session, query url.Values, limit int) ([]audit.Event, error) {
	var events []audit.Event
	for query = maps.Clone(query); len(events) < limit; {
		query.Set("limit", strconv.Itoa(min(limit-len(events), paging.MaxLimit)))
		page, err := apiclient.Get[struct {
			Events []audit.Event `json:"events"`
			Next   string        `json:"next_cursor"`
		}](ctx, s, "/tenants/me/audit?"+query.Encode())
		if err != nil {
			return nil, err
		}
		events = append(events, page.Events...)
		if page.Next == "" {
			break
		}
		query.Set("cursor", page.Next)
	}
	slices.Reverse(events)
	return events, nil
}

func (c *Audit) print(e audit.Event) error {
	if c.JSON {
		return printJSONLine(e)
	}
	line := e.At.Local().Format(time.DateTime) + "  " + news.Event(locales.English, time.Local, e)
	if len(e.Command) > 0 {
		line += " $ " + strings.Join(e.Command, " ")
	}
	if e.Status >= http.StatusBadRequest {
		line += fmt.Sprintf(" (HTTP %d)", e.Status)
	}
	_, err := fmt.Println(plain(line))
	return err
}
