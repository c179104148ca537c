package cli

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/client/kubeconfig"
	"github.com/curfew/curfew/internal/platform/input"
)

// Login is `curfew login`.
type Login struct {
	URL    string `arg:"" optional:"" help:"The server. Default: $CURFEW_URL, or the one that you signed in to before."`
	Tenant string `placeholder:"SLUG" help:"The workspace. Default: the one that you sign in to in the browser."`
	Device bool   `help:"Show a code to type in any browser, instead of opening one here."`
	CAFile string `name:"ca-file" env:"CURFEW_CA_FILE" placeholder:"FILE" predictor:"file" help:"PEM authority of the server's certificate. It is remembered."`

	Reauthenticate bool `help:"Prove again who you are, so that the JWT of 'curfew token --api' can do sensitive acts for 10 minutes."`
}

// Help gives examples.
func (Login) Help() string {
	return "Examples:\n\n\tcurfew login curfew.example.com\n\tcurfew login curfew.example.com --tenant acme --device"
}

// Run signs in, then brings the kubeconfig up to date.
func (c *Login) Run(ctx context.Context) error {
	address, err := c.address()
	if err != nil {
		return err
	}
	if _, err := kubeconfig.Edit(); err != nil {
		return err // before the person goes to any trouble
	}
	store, err := apiclient.UserStore()
	if err != nil {
		return err
	}
	attempt := attempt{server: &apiclient.Server{URL: address.URL}, tenant: address.Tenant}
	attempt.server.CA, err = readAuthority(c.CAFile)
	if err != nil {
		return err
	}
	earlier, err := store.List(apiclient.Address{URL: address.URL})
	if err != nil {
		return err
	}
	for _, a := range earlier {
		if in, err := store.Read(a); err == nil { // a damaged one is about to be replaced
			attempt.server.CA = cmp.Or(attempt.server.CA, in.Server.CA)
			attempt.replaces = append(attempt.replaces, in.RefreshToken)
			if c.Reauthenticate && cmp.Or(address.Tenant, in.Tenant) == in.Tenant {
				attempt.tenant, attempt.account = in.Tenant, in.Account
			}
		}
	}
	if address.Exposed() {
		warn("%s is not encrypted, so anyone on the network can read your tokens.", address.URL)
	}
	keys, err := attempt.run(ctx, c.Device)
	if err != nil {
		return err
	}
	if err := store.Save(ctx, apiclient.NewSignIn(attempt.server, keys)); err != nil {
		return err
	}
	say("Signed in to %s at %s as %s.", keys.Tenant, address.URL, keys.Account)
	session, err := store.Open(apiclient.Address{URL: address.URL, Tenant: keys.Tenant})
	if err != nil {
		return err
	}
	refreshPrompt(ctx, session)
	return showContexts(ctx, session)
}

func (c *Login) address() (apiclient.Address, error) {
	target := Target{URL: c.URL, Tenant: c.Tenant}
	if strings.TrimSpace(c.URL+os.Getenv("CURFEW_URL")) == "" {
		_, address, err := target.pick()
		return address, err
	}
	address, err := target.filter()
	if err == nil && address.Tenant != "" {
		_, err = input.Label("--tenant", address.Tenant)
	}
	return address, err
}

// Logout is `curfew logout`.
type Logout struct {
	Target `embed:""`
	Force  bool `help:"Forget the sign-in here even if the server cannot be told."`
}

// Help gives examples.
func (Logout) Help() string {
	return "Examples:\n\n\tcurfew logout\n\tcurfew logout --url curfew.example.com"
}

// Run ends the sign-in on the server first: while its token is kept, that can be tried again.
func (c *Logout) Run(ctx context.Context) error {
	store, address, err := c.pick()
	if err != nil {
		return err
	}
	session, err := store.Open(address)
	if err == nil {
		err = session.Logout(ctx)
	}
	if err != nil && !c.Force {
		say("You are still signed in. To forget the sign-in on this machine only, pass --force.")
		return err
	} else if err != nil {
		warn("The server was not told. End the sign-in at %s/account/security.", address.URL)
	}
	file, err := kubeconfig.Edit()
	if err == nil {
		file.Remove(address)
		err = file.Save()
	}
	if err != nil {
		say("The sign-in has ended, but its contexts remain. Run `curfew logout` again to remove them.")
		return err
	}
	if err := store.Forget(ctx, address); err != nil {
		return err
	}
	say("Signed out of %s at %s.", address.Tenant, address.URL)
	return nil
}
