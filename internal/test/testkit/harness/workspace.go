package harness

import (
	"os"
	"path/filepath"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/secret"
)

// Password is every test person's password.
const Password = "correct horse battery"

var passwordHash = sync.OnceValue(func() string { return secret.HashPassword(Password) })

// Workspace makes a workspace and signs in its admin, admin@<slug>.example.
func (c *Curfew) Workspace(slug string) *Client {
	c.t.Helper()
	admin, err := (&tenant.Service{DB: c.DB}).Create(c.t.Context(), c.Clock.Now(), tenant.Draft{
		Slug: slug, Workspace: slug, AdminEmail: "admin@" + slug + ".example",
		Newcomer: account.Newcomer{Name: "Admin of " + slug, Password: Password},
	})
	if err != nil {
		c.t.Fatal(err)
	}
	return c.SignIn(admin)
}

// SignIn starts a new sign-in for a person.
func (c *Curfew) SignIn(person account.Account) *Client {
	c.t.Helper()
	caller, err := c.signIns().Start(c.t.Context(), c.Clock.Now(), signin.Client{Address: "127.0.0.1"}, person)
	if err != nil {
		c.t.Fatal(err)
	}
	// A test may move the clock, and then call an action with this actor.
	caller.ProvedUntil = caller.ExpiresAt
	return &Client{Account: person, Actor: caller.Actor, curfew: c, caller: &caller}
}

func (c *Curfew) signIns() *signin.Service { return &signin.Service{DB: c.DB, Keys: c.Keys} }

// Colleague adds a person to the client's workspace and signs them in.
func (c *Client) Colleague(email string, role actor.Role) *Client {
	t := c.curfew.t
	t.Helper()
	var person account.Account
	if err := c.curfew.DB.Tx(t.Context(), func(tx pgx.Tx) (err error) {
		person, err = account.AddPerson(t.Context(), tx, c.Account.TenantID, c.curfew.Clock.Now(), email, role,
			account.Person{Name: email, PasswordHash: passwordHash(), TimeZone: "UTC"})
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return c.curfew.SignIn(person)
}

// AddCluster registers a cluster through the API.
func (c *Client) AddCluster(name, kubeconfig string) cluster.Cluster {
	c.curfew.t.Helper()
	return Decode[struct{ Cluster cluster.Cluster }](c.Create("/tenants/me/clusters",
		JSON(cluster.Draft{Name: name, Kubeconfig: kubeconfig}))).Cluster
}

// Grant gives holder a role through the API. An empty duration makes it permanent.
func (c *Client) Grant(holder *Client, cluster, role, namespace, duration string) grant.Grant {
	c.curfew.t.Helper()
	return Decode[struct{ Grant grant.Grant }](c.Create("/tenants/me/grants", JSON(grant.Draft{
		AccountID: &holder.Account.ID, Cluster: cluster, Role: role, Namespace: namespace,
		End: grant.End{Duration: duration, Permanent: duration == ""},
	}))).Grant
}

// Kubeconfig downloads the client's own kubeconfig and returns the file's path.
func (c *Client) Kubeconfig() string {
	t := c.curfew.t
	t.Helper()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(path, []byte(c.Create("/me/kubeconfig", "").Body), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Events reads the workspace's latest audit events of one action, newest first.
func (c *Client) Events(action audit.Action) []audit.Event {
	c.curfew.t.Helper()
	return Decode[struct{ Events []audit.Event }](c.Get("/tenants/me/audit?limit=500&action=" + string(action))).Events
}
