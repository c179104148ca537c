package cli

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/client/kubeconfig"
	"github.com/curfew/curfew/internal/platform/input"
)

var errNotSignedIn = errors.New("you are not signed in; run `curfew login URL`, or set CURFEW_URL and CURFEW_TOKEN")

// Target picks one of this machine's sign-ins.
type Target struct {
	URL    string `placeholder:"URL" help:"The server, if you are signed in to several. Default: $CURFEW_URL, or that of kubectl's current context."`
	Tenant string `placeholder:"SLUG" help:"The workspace, if you are signed in to several."`
}

func (t Target) filter() (filter apiclient.Address, err error) {
	if typed := cmp.Or(t.URL, strings.TrimSpace(os.Getenv("CURFEW_URL"))); typed != "" {
		filter, err = apiclient.ParseAddress(typed)
	}
	filter.Tenant = cmp.Or(input.Fold(t.Tenant), filter.Tenant)
	return filter, err
}

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// session uses the environment's credential unless --tenant picks a sign-in, so that a context in a kubeconfig is
// always the same person, or --url names another server than the credential's.
func (t Target) session() (*apiclient.Session, error) {
	if !inEnvironment() || t.Tenant != "" {
		return t.stored()
	}
	address, err := t.filter()
	if err != nil {
		return nil, err
	}
	if own, _ := (Target{}).filter(); own.URL != "" && own.URL != address.URL {
		return t.stored()
	}
	return t.fromEnvironment()
}

func inEnvironment() bool { return variable("CURFEW_TOKEN") != "" || variable("CURFEW_BOT") != "" }

// fromEnvironment is the session of CURFEW_TOKEN, or else of CURFEW_BOT. Neither goes to a server but CURFEW_URL.
func (t Target) fromEnvironment() (*apiclient.Session, error) {
	address, err := t.filter()
	own, _ := (Target{}).filter()
	bearer, name := variable("CURFEW_TOKEN"), "CURFEW_TOKEN"
	if bearer == "" {
		name = "CURFEW_BOT"
	}
	switch {
	case err != nil:
		return nil, err
	case !inEnvironment() || own.URL != "" && own.URL != address.URL:
		return nil, fmt.Errorf("this context needs CURFEW_URL=%s with CURFEW_TOKEN or CURFEW_BOT; set them, or run "+
			"`curfew login`", address.URL)
	case address.URL == "":
		return nil, fmt.Errorf("%s is set without CURFEW_URL; set both or neither", name)
	}
	authority, err := readAuthority(os.Getenv("CURFEW_CA_FILE"))
	server := &apiclient.Server{URL: address.URL, CA: authority}
	if bearer != "" {
		return apiclient.WithToken(server, bearer), err
	}
	return apiclient.InPipeline(server, cmp.Or(address.Tenant, variable("CURFEW_TENANT")), variable("CURFEW_BOT")), err
}

func (t Target) stored() (*apiclient.Session, error) {
	store, address, err := t.pick()
	if err != nil {
		return nil, err
	}
	session, err := store.Open(address)
	session.Reauthenticate = reauthenticate
	return session, err
}

// pick takes the only sign-in that matches or, of several, the one behind kubectl's current context.
func (t Target) pick() (store apiclient.Store, picked apiclient.Address, err error) {
	filter, err := t.filter()
	if err != nil {
		return store, picked, err
	}
	store, err = apiclient.UserStore()
	if err != nil {
		return store, picked, err
	}
	found, err := store.List(filter)
	switch {
	case err != nil:
		return store, picked, err
	case len(found) == 1:
		return store, found[0], nil
	case len(found) == 0 && filter.URL != "":
		return store, picked, apiclient.SignedOut(filter, "you are not signed in")
	case len(found) == 0:
		return store, picked, errNotSignedIn
	}
	if file, err := kubeconfig.Load(); err == nil && slices.Contains(found, file.Current().Owner()) {
		return store, file.Current().Owner(), nil
	}
	choices := make([]string, len(found))
	for i, a := range found {
		choices[i] = "--url " + a.URL + " --tenant " + a.Tenant
	}
	return store, picked, fmt.Errorf("you are signed in to several workspaces; choose with %s",
		strings.Join(choices, ", or "))
}

func readAuthority(file string) (string, error) {
	if file == "" {
		return "", nil
	}
	text, err := os.ReadFile(file)
	if err == nil && !x509.NewCertPool().AppendCertsFromPEM(text) {
		err = fmt.Errorf("%s holds no certificate; give the authority's PEM file", file)
	}
	return string(text), err
}
