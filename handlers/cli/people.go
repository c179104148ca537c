package cli

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/receipt"
)

const accountsPath = "/tenants/me/accounts"

// People is `curfew people`.
type People struct {
	Target `embed:""`
	Search string `arg:"" optional:"" help:"Part of an address or a name."`
	JSON   bool   `help:"Print JSON."`
}

// Help gives examples.
func (People) Help() string { return "Examples:\n\n\tcurfew people\n\tcurfew people ana --json" }

func findAccounts(ctx context.Context, session *apiclient.Session, search string) ([]account.Account, error) {
	return collect[account.Account](ctx, session, accountsPath+"?search="+url.QueryEscape(search), "accounts")
}

func handleOf(a account.Account) string { return cmp.Or(a.Email, actor.BotPrefix+a.Name) }

// Run lists the workspace's people and bots.
func (c *People) Run(ctx context.Context) error {
	session, err := c.session()
	if err != nil {
		return err
	}
	found, err := findAccounts(ctx, session, c.Search)
	if err != nil {
		return err
	} else if c.JSON {
		return printJSON(struct {
			Accounts []account.Account `json:"accounts"`
		}{found})
	}
	rows := [][]string{{"ACCOUNT", "NAME", "ROLE", "STATUS"}}
	for _, a := range found {
		rows = append(rows, []string{plain(handleOf(a)), plain(a.Name), plain(string(a.Role)), statusWord(a)})
	}
	return printTable(rows)
}

func statusWord(a account.Account) string {
	if a.Disabled {
		return "disabled"
	}
	return "enabled"
}

// OneAccount is what `curfew disable` and `curfew enable` share.
type OneAccount struct {
	Target  `embed:""`
	Account string `arg:"" help:"An e-mail address, or bot:NAME."`
}

// Disable is `curfew disable`.
type Disable struct {
	OneAccount `embed:""`
}

// Help gives examples.
func (Disable) Help() string { return "Example:\n\n\tcurfew disable ana@example.com" }

// Run ends all of an account's access, and says what it has left in the clusters.
func (c *Disable) Run(ctx context.Context) error { return c.set(ctx, true) }

// Enable is `curfew enable`.
type Enable struct {
	OneAccount `embed:""`
}

// Help gives examples.
func (Enable) Help() string { return "Example:\n\n\tcurfew enable ana@example.com" }

// Run lets an account sign in again.
func (c *Enable) Run(ctx context.Context) error { return c.set(ctx, false) }

func (c *OneAccount) set(ctx context.Context, disabled bool) error {
	session, err := c.session()
	if err != nil {
		return err
	}
	found, err := findAccounts(ctx, session, strings.TrimSpace(c.Account))
	if err != nil {
		return err
	}
	found = slices.DeleteFunc(found, func(a account.Account) bool { return handleOf(a) != input.Fold(c.Account) })
	before, err := only(found, "account", handleOf)
	if err != nil {
		return err
	} else if before.Disabled == disabled {
		say("%s is %s already.", handleOf(before), statusWord(before))
		return nil
	}
	path := accountsPath + "/" + before.ID.String()
	after, err := apiclient.Send[struct{ Account account.Account }](ctx, session, http.MethodPatch, path,
		account.Changes{Disabled: &disabled})
	if err != nil {
		return err
	}
	say("%s is %s.", handleOf(before), statusWord(after.Account))
	if !disabled {
		return nil
	}
	left, err := apiclient.Get[struct{ Outlives []receipt.Call }](ctx, session, path+"/outlives")
	for _, c := range left.Outlives {
		if !c.Cleanup {
			warn("This remains in %s: %s.", c.Cluster, strings.TrimPrefix(c.Namespace+"/"+c.Resource+"/"+c.Name, "/"))
		}
	}
	return err
}
