package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/locales"
)

const grantsPath = "/tenants/me/grants"

// Grant is `curfew grant`.
type Grant struct {
	Target    `embed:""`
	Holder    string `arg:"" optional:"" help:"An e-mail address, bot:NAME or group:NAME."`
	Account   string `placeholder:"ADDRESS" help:"The holder, if it is a person or a bot."`
	Group     string `placeholder:"NAME" help:"The holder, if it is a group."`
	Access    `embed:""`
	Duration  string `short:"d" help:"How long, such as 90m, 8h or 3d."`
	EndsAt    string `placeholder:"TIME" help:"In place of --duration: when it ends."`
	Permanent bool   `help:"In place of --duration: it has no end."`
	Reason    string `short:"r" help:"Why."`
	JSON      bool   `help:"Print the grant as JSON."`
}

// Help gives examples.
func (Grant) Help() string {
	return "Examples:\n\n\tcurfew grant ana@example.com --cluster prod --role developer -n apps -d 8h\n" +
		"\tcurfew grant group:payments -l env=prod --role viewer -n 'payments-*,shared' --permanent"
}

type oneGrant struct {
	Grant grant.Grant `json:"grant"`
}

// Run makes the grant.
func (c *Grant) Run(ctx context.Context) error {
	session, err := c.session()
	if err != nil {
		return err
	}
	draft := grant.Draft{
		Cleanup: c.Cleanup, Reason: c.Reason, End: grant.End{Duration: c.Duration, Permanent: c.Permanent},
	}.For(c.asked())
	var startErr, endErr error
	draft.StartsAt, startErr = moment("--starts-at", c.StartsAt)
	draft.EndsAt, endErr = moment("--ends-at", c.EndsAt)
	if err := errors.Join(startErr, endErr, c.findHolder(ctx, session, &draft)); err != nil {
		return err
	}
	made, err := apiclient.Send[oneGrant](ctx, session, http.MethodPost, grantsPath, draft)
	if err != nil {
		return err
	}
	g := made.Grant
	if len(g.Clusters) == 0 {
		warn("No cluster matches %s yet.", g.Cluster)
	}
	warnOfBindings([]grant.Grant{g})
	if c.JSON {
		return printJSON(made)
	}
	return printGrants([]grant.Grant{g})
}

func (c *Grant) findHolder(ctx context.Context, session *apiclient.Session, draft *grant.Draft) error {
	named := slices.DeleteFunc([]string{c.Holder, c.Account, c.Group}, func(name string) bool { return name == "" })
	if len(named) != 1 {
		return errors.New("name one holder: an e-mail address, bot:NAME or group:NAME")
	}
	name, isGroup := strings.CutPrefix(input.Fold(named[0]), "group:")
	collection, into := "accounts", &draft.AccountID
	if isGroup || c.Group != "" || c.Holder != "" && !strings.ContainsAny(name, "@:") {
		collection, into = "groups", &draft.GroupID
	}
	all, err := collect[struct {
		ID                uuid.UUID
		Name, Email, Kind string
	}](ctx, session, "/tenants/me/"+collection+"?", collection)
	for _, one := range all {
		handle := cmp.Or(one.Email, input.Fold(one.Name))
		if handle == name || one.Kind == string(actor.Bot) && actor.BotPrefix+handle == name {
			*into = &one.ID
			return nil
		}
	}
	if err != nil {
		return err
	}
	return fmt.Errorf("%s is not among the workspace's %s", name, collection)
}

// Grants is `curfew grants`.
type Grants struct {
	Target  `embed:""`
	Holder  string `arg:"" optional:"" help:"Part of an address, or of a bot's or a group's name."`
	Cluster string `placeholder:"NAME" predictor:"clusters" help:"Only those that reach this cluster."`
	Status  string `placeholder:"STATUS" help:"active, scheduled, ended or revoked. Default: the first two."`
	JSON    bool   `help:"Print JSON."`
}

// Help gives examples.
func (Grants) Help() string {
	return "Examples:\n\n\tcurfew grants --cluster prod\n\tcurfew grants ana --status revoked"
}

// Run lists them.
func (c *Grants) Run(ctx context.Context) error {
	session, err := c.session()
	if err != nil {
		return err
	}
	found, err := c.find(ctx, session)
	if err != nil {
		return err
	} else if c.JSON {
		return printJSON(struct {
			Grants []grant.Grant `json:"grants"`
		}{found})
	}
	warnOfBindings(found)
	return printGrants(found)
}

func (c *Grants) find(ctx context.Context, session *apiclient.Session) ([]grant.Grant, error) {
	found, statuses := []grant.Grant{}, []string{string(grant.Active), string(grant.Scheduled)}
	if c.Status != "" {
		statuses = []string{c.Status}
	}
	for _, status := range statuses {
		query := url.Values{"status": {status}, "cluster": {c.Cluster}, "holder": {strings.TrimPrefix(c.Holder, "group:")}}
		some, err := collect[grant.Grant](ctx, session, grantsPath+"?"+query.Encode(), "grants")
		if err != nil {
			return nil, err
		}
		found = append(found, some...)
	}
	return found, nil
}

func printGrants(grants []grant.Grant) error {
	rows := [][]string{{"ID", "HOLDER", "CLUSTER", "ROLE", "NAMESPACE", "STATUS", "ENDS"}}
	for _, g := range grants {
		ends := "never"
		if g.EndsAt != nil {
			ends = clock(*g.EndsAt)
		}
		rows = append(rows, []string{
			shortID(g.ID), plain(holderOf(g)), clustersOf(g), plain(g.Role),
			input.Excerpt(g.Namespace), plain(string(g.Status)), ends,
		})
	}
	return printTable(rows)
}

// warnOfBindings says which of the grants give no rights, and why. Those with the same access share a line.
func warnOfBindings(grants []grant.Grant) {
	said := map[string]bool{}
	for _, g := range grants {
		if g.Binding == nil || g.Binding.Problem == binding.Pending {
			continue
		}
		line := access(g.Cluster, g.Role, g.Namespace) + ": " +
			locales.English.T("binding.problem."+string(g.Binding.Problem), locales.Args{Detail: g.Binding.Detail})
		if !said[line] {
			warn("%s", line)
		}
		said[line] = true
	}
}

func holderOf(g grant.Grant) string { return cmp.Or(g.Account, "group:"+g.Group) }

func clustersOf(g grant.Grant) string {
	if g.ClusterSelector == "" {
		return plain(g.Cluster)
	}
	return plain(g.Cluster + " (" + input.Clip(cmp.Or(strings.Join(g.Clusters, ", "), "none"), 40) + ")")
}

// Revoke is `curfew revoke`.
type Revoke struct {
	Target  `embed:""`
	Grant   string `arg:"" help:"The grant's id as 'curfew grants' shows it, or its holder."`
	Cluster string `placeholder:"NAME" predictor:"clusters" help:"Picks one of a holder's grants."`
	Role    string `placeholder:"NAME" predictor:"roles" help:"Picks one of a holder's grants."`
	JSON    bool   `help:"Print the grant as JSON."`
}

// Help gives examples.
func (Revoke) Help() string {
	return "Examples:\n\n\tcurfew revoke 3f9a1c2e\n\tcurfew revoke ana@example.com --cluster prod"
}

// Run revokes the one grant that matches.
func (c *Revoke) Run(ctx context.Context) error {
	session, err := c.session()
	if err != nil {
		return err
	}
	found, err := (&Grants{Cluster: c.Cluster}).find(ctx, session)
	if err != nil {
		return err
	}
	typed := input.Fold(c.Grant)
	describe := func(g grant.Grant) string {
		return shortID(g.ID) + " (" + holderOf(g) + " as " + access(g.Cluster, g.Role, g.Namespace) + ")"
	}
	g, err := only(slices.DeleteFunc(found, func(g grant.Grant) bool {
		names := []string{g.ID.String(), shortID(g.ID), input.Fold(holderOf(g)), input.Fold(g.Holder())}
		return !slices.Contains(names, typed) || c.Role != "" && input.Fold(c.Role) != g.Role
	}), "running grant", describe)
	if err != nil {
		return err
	}
	path := grantsPath + "/" + g.ID.String()
	if err := session.Delete(ctx, path); err != nil {
		return err
	}
	say("Revoked %s.", describe(g))
	revoked, err := apiclient.Get[struct {
		Grant    grant.Grant   `json:"grant"`
		Covering []grant.Grant `json:"covered_by,omitempty"`
	}](ctx, session, path)
	for _, other := range revoked.Covering {
		warn("This access is still given by %s.", describe(other))
	}
	if err != nil || !c.JSON {
		return err
	}
	return printJSON(revoked)
}
