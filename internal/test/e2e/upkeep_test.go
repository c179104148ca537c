package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/workflow/storage"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/platform/postgres/embedded"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
)

// operate runs the built command, which must say that, and succeed or fail as told.
func operate(t *testing.T, env []string, succeeds bool, says string, args ...string) {
	t.Helper()
	o := finish(harness.Command(t, env, args...))
	if (o.err == nil) != succeeds || !strings.Contains(o.stdout+o.stderr, says) {
		t.Fatalf("curfew %v: %v, and no %q in:\n%s%s", args, o.err, says, o.stdout, o.stderr)
	}
}

// reopen starts a server on other data, where ana's old kubeconfig must still reach the cluster.
func (s *kubeScene) reopen(store storage.Config) *harness.Curfew {
	s.t.Helper()
	again := s.curfew.Replica(func(c *server.Config) { c.Storage = store })
	s.kubectl("get", "pods", "--server", again.KubeURL())
	return again
}

func TestABackupRestoresElsewhereUnderItsKeyAlone(t *testing.T) {
	t.Parallel()
	here, there, file := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "curfew.dump")
	atHere, atThere := []string{"CURFEW_DATA_DIR=" + here}, []string{"CURFEW_DATA_DIR=" + there}
	for _, command := range [][]string{
		{"backup", file}, {"key", "rotate"}, {"account", "reset-password", "--email=ana@acme.example"},
	} {
		operate(t, atHere, false, "there is no database", command...)
	}
	s := newKubeScene(t, func(c *server.Config) { c.Storage = storage.Config{DataDir: here} })
	s.grant("viewer", "8h")
	operate(t, atHere, true, filepath.Join(here, "secret.key"), "backup", file)
	operate(t, atHere, false, "already running", "restore", file)
	keyFile := filepath.Join(here, "secret.key")
	operate(t, atHere, false, "is not a backup", "backup", keyFile)
	key, err := os.ReadFile(keyFile)
	must(t, err)

	// No other key is made, or taken, for the one that opens the data.
	must(t, os.Remove(keyFile))
	operate(t, atHere, false, "no such file", "account", "reset-password", "--email=ana@acme.example")
	operate(t, atHere, false, "no such file", "restore", file)
	must(t, os.WriteFile(keyFile, []byte(secret.NewKey()), 0o600))
	operate(t, atHere, false, keyFile+": the stored secrets", "account", "reset-password", "--email=ana@acme.example")
	operate(t, atHere, true, "does not have that key", "backup", file)
	must(t, os.WriteFile(keyFile, key, 0o600))
	s.curfew.Workspace("later")
	must(t, s.curfew.Stop(t.Context()))

	operate(t, append(atHere, "CURFEW_SECRET_KEY="+secret.NewKey()), false, "another secret key", "restore", file)
	operate(t, atHere, false, "nothing has changed", "restore", keyFile)
	operate(t, atHere, true, "/password/", "account", "reset-password", "--tenant=later", "--email=admin@later.example")
	operate(t, atHere, true, "replaced-", "restore", file)
	operate(t, atHere, false, "", "account", "reset-password", "--tenant=later", "--email=admin@later.example")

	operate(t, atThere, false, "needs its secret key", "restore", file)
	must(t, os.WriteFile(filepath.Join(there, "secret.key"), key, 0o600))
	operate(t, atThere, true, "Restored", "restore", file)
	operate(t, atThere, true, "secret.key.until-", "key", "rotate")
	s.reopen(storage.Config{DataDir: there})
	operate(t, append(atThere, "CURFEW_SECRET_KEY="+string(key)), false, "another secret key",
		"account", "reset-password", "--email=ana@acme.example")

	// The move to an external database, as the manual has it.
	external := storage.Config{DatabaseURL: pgtest.NewEmpty(t), SecretKey: string(key)}
	bin, err := embedded.BinDir(t.Context(), here)
	must(t, err)
	if o := finish(exec.CommandContext(t.Context(), filepath.Join(bin, "pg_restore"), "--single-transaction",
		"--no-owner", "--no-acl", "--dbname", external.DatabaseURL, file)); o.err != nil {
		t.Fatal(o.stderr)
	}
	s.reopen(external)
}

func TestTheKeyRotatesWhileReplicasServe(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("viewer", "8h")
	s.admin.Do(http.MethodPut, "/tenants/me/webhook", `{"url":"https://chat.example/hook"}`).Want(http.StatusOK)
	s.admin.Get("/tenants/me/audit/checkpoint")
	store, fresh := s.curfew.Config.Storage, secret.NewKey()
	operate(t, s.curfew.Env(), false, "a comma and the old key", "key", "rotate")

	store.SecretKey = fresh + ", " + store.SecretKey
	both := s.reopen(store)
	// The authority's, the cluster's, the webhook's and the one that signs the audit.
	operate(t, both.Env(), true, "new key: 4.", "key", "rotate")
	operate(t, both.Env(), true, "new key: 0.", "key", "rotate")
	store.SecretKey = fresh
	operate(t, s.reopen(store).Env(), true, "verifies", "audit", "verify", "--tenant", "acme")
	operate(t, s.curfew.Env(), false, "another secret key", "key", "rotate")
}
