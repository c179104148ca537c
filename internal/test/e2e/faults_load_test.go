//go:build faults

package e2e

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/workflow/storage"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
)

// loadedGateway is a server in a process of its own, whose memory is checked when the test ends.
type loadedGateway struct {
	*kubeScene
	loadedLibrary
	t *testing.T
}

func newLoadedGateway(t *testing.T, memoryCap int) loadedGateway {
	store := storage.Config{DatabaseURL: pgtest.New(t), SecretKey: secret.NewKey()}
	curfew, process := harness.Spawn(t, store)
	g := loadedGateway{
		newKubeSceneOn(t, curfew, sharedCluster(t).URL, sharedCluster(t).CA), loadedLibrary{t: t, process: process}, t,
	}
	g.ctx = t.Context()
	t.Cleanup(func() {
		if _, err := os.Stat(fmt.Sprint("/proc/", process.PID)); err == nil {
			peak := g.peakMemory()
			if t.Logf("the server peaked at %d MiB", peak>>20); peak > memoryCap {
				t.Error("that is past the cap")
			}
		}
	})
	return g
}

// scaled is n in `make faults`, and a fiftieth of it without -faults.long.
func scaled(n int) int {
	if *longFaults {
		return n
	}
	return n / 50
}

// watchMany opens n watches, each of another object, and counts those that end.
func watchMany(u *kubeUser, n int) *atomic.Int64 {
	var ended atomic.Int64
	for i := range n {
		watch := u.open(http.StatusOK,
			fmt.Sprintf("/api/v1/namespaces/%s/pods?watch=true&fieldSelector=metadata.name=p%d", u.namespace, i))
		go func() {
			_, _ = io.Copy(io.Discard, watch)
			ended.Add(1)
		}()
	}
	return &ended
}

func TestFaultsOfChangesUnderThousandsOfWatches(t *testing.T) {
	g := newLoadedGateway(t, 1<<30)
	v := &victim{t: t, admin: g.admin, ids: map[string]string{"ana": g.ana.Account.ID.String()}}
	v.create("group", "/tenants/me/groups", `{"name":"all"}`)
	v.create("grant", "/tenants/me/grants",
		`{"group_id":"{group}","cluster":"prod","role":"viewer","namespace":"`+g.namespace+`","duration":"8h"}`)
	var valid []*atomic.Int64
	for i := range scaled(100) {
		member := g.admin.Colleague(fmt.Sprintf("m%d@acme.example", i), actor.Member)
		g.admin.Do(http.MethodPut, v.fill("/tenants/me/groups/{group}/members/")+member.Account.ID.String(), "")
		u := newKubeUser(t, member.Kubeconfig(), g.namespace)
		u.ctx = g.ctx
		valid = append(valid, watchMany(u, 44))
	}
	needed := g.grant("viewer", "8h")
	unrelated := []grant.Grant{g.admin.Grant(g.ana, "prod", "admin", "default", "8h")}
	if *longFaults { // the cluster has under a second to answer for this one
		unrelated = append(unrelated, g.grant("developer", "8h"))
	}
	anas := watchMany(g.kubeUser, scaled(600))
	for _, other := range unrelated {
		g.revoke(other)
		time.Sleep(1500 * time.Millisecond)
	}
	if cut := anas.Load(); cut > 0 {
		t.Fatalf("revoking another grant cut %d watches", cut)
	}

	g.admin.Do(http.MethodPatch, v.fill("/tenants/me/grants/{grant}"), `{"duration":"9h"}`).Want(http.StatusOK)
	g.admin.Do(http.MethodPatch, "/tenants/me", `{"name":"Renamed"}`).Want(http.StatusOK)
	began := time.Now()
	g.revoke(needed)
	harness.Eventually(t, "her watches to be cut", func() bool { return anas.Load() == int64(scaled(600)) })
	took := time.Since(began)
	if t.Logf("%d watches were open, and the revoke held after %v", scaled(5000), took); *longFaults &&
		took > time.Second {
		t.Error("that is too late")
	}
	g.admin.Get("/readyz")
	if slices.ContainsFunc(valid, func(ended *atomic.Int64) bool { return ended.Load() > 0 }) {
		t.Error("a valid watch was cut")
	}
}

func TestFaultsOfAClientThatStopsReading(t *testing.T) {
	g := newLoadedGateway(t, 512<<20)
	for i := range 24 {
		g.put(configMap(fmt.Sprint("large", i), strings.Repeat("x", 900_000)), "--server-side")
	}
	list, first := "/api/v1/namespaces/"+g.namespace+"/configmaps", g.grant("viewer", "8h")
	stalled := g.open(http.StatusOK, list)
	g.revoke(first)
	time.Sleep(3 * time.Second) // the gateway lets go within that
	if read, _ := io.Copy(io.Discard, stalled); read > 20_000_000 {
		t.Errorf("the whole list was still held: %d bytes", read)
	}

	g.grant("viewer", "8h")
	g.awaitAllowed(g.pods)
	g.open(http.StatusOK, list)
	if err := g.process.Stop(); err != nil {
		t.Errorf("the server did not stop cleanly: %v", err)
	}
}

func TestFaultsOfOneAccountsFlood(t *testing.T) {
	g := newLoadedGateway(t, 512<<20)
	for range 300 {
		g.get(g.pods).Want(http.StatusForbidden)
	}
	if stored := len(g.admin.Events(audit.KubeRequest)); stored > 200 {
		t.Errorf("%d refusals were stored one by one", stored)
	}

	// Each of these holds its place, since its body never ends.
	g.grant("developer", "8h")
	g.awaitAllowed(g.pods)
	statuses := make(chan *http.Response, 500)
	for range max(scaled(500), 40) {
		body, sender := io.Pipe()
		defer sender.Close()
		go func() {
			_, _ = io.WriteString(sender, strings.Repeat(" ", 300<<10))
		}()
		go func() {
			if response, err := g.client.Do(g.request(http.MethodPost, g.pods,
				body, "Content-Type", "application/json")); err == nil {
				_ = response.Body.Close()
				statuses <- response
			}
		}()
	}
	if first := <-statuses; first.StatusCode != http.StatusTooManyRequests || first.Header.Get("Retry-After") == "" {
		t.Errorf("past the limit: %s, %v", first.Status, first.Header)
	}
	g.admin.Grant(g.admin, "prod", "viewer", g.namespace, "8h")
	newKubeUser(t, g.admin.Kubeconfig(), g.namespace).awaitAllowed(g.pods)
}

func TestFaultsOfUnfinishedFormsAndALargeExport(t *testing.T) {
	g := newLoadedGateway(t, 256<<20)
	var unfinished []net.Conn
	for range scaled(400) {
		conn, err := net.Dial("tcp", g.curfew.Addr)
		must(t, err)
		defer conn.Close()
		_, err = io.WriteString(conn,
			"POST /login HTTP/1.1\r\nHost: a\r\nContent-Type: application/x-www-form-urlencoded\r\n"+
				"Content-Length: 1000000\r\n\r\n"+strings.Repeat("a", 60_000))
		must(t, err)
		unfinished = append(unfinished, conn)
	}

	_, err := g.curfew.DB.Exec(g.ctx, `WITH people AS (
			INSERT INTO accounts (id, tenant_id, kind, email, name, role, created_at)
			SELECT gen_random_uuid(), $1, 'person', n || '@acme.example', '', 'member', now() FROM generate_series(1, $2) n
			RETURNING id)
		INSERT INTO grants (id, tenant_id, account_id, cluster_id, role_id, namespace, starts_at, reason)
		SELECT gen_random_uuid(), $1, p.id, c.id, r.id, 'n' || n, now(), ''
		FROM people p, clusters c, (SELECT id FROM roles LIMIT 4) r, generate_series(1, 25) n`,
		g.admin.Account.TenantID, scaled(5000))
	must(t, err)
	file := g.admin.Get("/tenants/me/audit/access/export?since=2020-01-01T00:00:00Z&until=2200-01-01T00:00:00Z").Body
	if rows := strings.Count(file, "\n") - 1; rows != 100*scaled(5000) {
		t.Errorf("the export has %d rows", rows)
	}

	for i := 0; *longFaults && i < len(unfinished); i++ { // which takes half a minute
		must(t, unfinished[i].SetReadDeadline(time.Now().Add(40*time.Second)))
		if _, err := io.Copy(io.Discard, unfinished[i]); errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatal("an unfinished form is still held")
		}
	}
}
