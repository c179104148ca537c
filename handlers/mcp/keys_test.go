package mcp_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

const disk = `{"query": "disk"}`

func TestAKeyIsShownOnceAndStoredAsBcrypt(t *testing.T) {
	l := newLibrary(t)
	if e := l.endpoint; !regexp.MustCompile(`^kva_[0-9a-f]{32}$`).MatchString(l.key) || e.KeyPrefix != l.key[:8] ||
		e.URL != l.URL()+"/mcp/acme" {
		t.Errorf("got %s and %+v", l.key, e)
	}
	l.admin.Get("/tenants/me/mcp").Want(http.StatusOK, `"hosted":true`, `"status":"active"`, `"total_queries":0`).
		Without(l.key, "last_used_at")
	l.call(l.key, disk).Want(http.StatusOK)
	l.admin.Get("/tenants/me/mcp").Want(http.StatusOK, `"total_queries":1`, "last_used_at")
	var hash []byte
	if err := l.DB.QueryRow(t.Context(), `SELECT key_hash FROM endpoints`).Scan(&hash); err != nil ||
		bcrypt.CompareHashAndPassword(hash, []byte(l.key)) != nil {
		t.Errorf("stored %s, %v", hash, err)
	}
}

func TestOnlyTheWorkspacesOwnKeyGetsIn(t *testing.T) {
	l := newLibrary(t)
	_, othersKey := newEndpoint(l.Workspace("globex"), "Theirs")
	l.WithToken(othersKey).Do(http.MethodPost, "/mcp/globex", toolCall(1, disk)).Want(http.StatusOK, `"results":[]`)
	for _, token := range []string{"", l.admin.Bearer(), othersKey, l.key[:8] + strings.Repeat("0", 28), l.key + "0"} {
		if challenge := l.call(token, disk).Want(http.StatusUnauthorized).Header.Get(
			"WWW-Authenticate",
		); challenge != `Bearer realm="curfew"` {
			t.Errorf("got the challenge %q", challenge)
		}
	}
	for _, slug := range []string{"globex", "nobody", "health", "%00", "%ff"} {
		l.WithToken(l.key).Do(http.MethodPost, "/mcp/"+slug, toolCall(1, disk)).Want(http.StatusUnauthorized)
	}
	l.WithToken(l.key).Do(http.MethodPost, "/agent/query", disk).Want(http.StatusUnauthorized)
}

func TestAKeyFailsOnItsVeryNextCallOnEveryReplica(t *testing.T) {
	l := newLibrary(t)
	other := l
	other.Curfew = l.Replica()
	both := func(key string, status int) {
		t.Helper()
		other.call(key, disk).Want(status)
		l.call(key, disk).Want(status)
	}
	path := "/tenants/me/mcp/" + l.endpoint.ID.String()
	rotation := fmt.Sprintf(`{"endpoint_id": "%s"}`, l.endpoint.ID)
	both(l.key, http.StatusOK)
	rotated := harness.Decode[struct {
		Key string `json:"api_key"`
	}](l.admin.Do(http.MethodPost, "/tenants/me/mcp/rotate-key", rotation).Want(http.StatusOK, l.endpoint.ID.String())).Key
	both(l.key, http.StatusUnauthorized)
	both(rotated, http.StatusOK)

	l.admin.Do(http.MethodPatch, path, `{"status": "disabled", "name": " Old  laptop "}`).
		Want(http.StatusOK, `"name":"Old laptop"`, rotated[:8])
	both(rotated, http.StatusUnauthorized)
	l.admin.Do(http.MethodPatch, path, `{"status": "deleted"}`).Want(http.StatusUnprocessableEntity, `"field":"status"`)
	l.admin.Do(http.MethodPatch, path, `{"status": "active"}`).Want(http.StatusOK)
	both(rotated, http.StatusOK)
	l.admin.Delete(path)
	both(rotated, http.StatusUnauthorized)
	l.admin.Do(http.MethodPost, "/tenants/me/mcp/rotate-key", rotation).Want(http.StatusNotFound)

	for _, action := range []audit.Action{
		audit.EndpointCreate, audit.EndpointRotate, audit.EndpointDisable, audit.EndpointEnable, audit.EndpointDelete,
	} {
		if events := l.admin.Events(action); len(events) != 1 || *events[0].TargetID != l.endpoint.ID {
			t.Errorf("%s: %+v", action, events)
		}
	}
}

// The stored hash is swapped for one that would take days to compare, so the test ends only if none is compared.
func TestAWrongKeyWithTheRightPrefixCostsNoBcrypt(t *testing.T) {
	l := newLibrary(t)
	if _, err := l.DB.Exec(t.Context(),
		`UPDATE endpoints SET key_hash = overlay(key_hash PLACING '31' FROM 5)`); err != nil {
		t.Fatal(err)
	}
	client := &http.Client{Timeout: time.Minute}
	for i := range 20 {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, l.endpoint.URL, http.NoBody)
		request.Header.Set("Authorization", fmt.Sprintf("Bearer %s%028x", l.key[:8], i))
		harness.Send(t, client, request).Want(http.StatusUnauthorized)
	}
}

func TestEachCallOfABatchIsLimitedAndCounted(t *testing.T) {
	l := newLibrary(t, rateLimit(3))
	calls := make([]string, 100)
	for i := range calls {
		calls[i] = toolCall(i+1, disk)
	}
	served := int64(0)
	for _, answer := range harness.Decode[[]toolAnswer](
		l.WithToken(l.key).Do(http.MethodPost, "/mcp/acme", "["+strings.Join(calls, ",")+"]").Want(http.StatusOK),
	) {
		if !answer.Result.IsError {
			served++
		}
	}
	if counted := l.analytics("").Requests; served < 3 || served == 100 || counted != served {
		t.Errorf("%d served, %d counted", served, counted)
	}
	_, second := newEndpoint(l.admin, "Second")
	// The clock goes back before each call, so that no machine is slow enough to earn another in between.
	var refused harness.Response
	for range 4 {
		l.Clock.Advance(-time.Minute)
		refused = l.call(l.key, disk)
	}
	if refused.Want(http.StatusTooManyRequests, "3 calls a second").Header.Get("Retry-After") != "1" {
		t.Errorf("got %v", refused.Header)
	}
	l.call(second, disk).Want(http.StatusOK)
	l.Clock.Advance(4*time.Minute + time.Second)
	l.call(l.key, disk).Want(http.StatusOK)
}
