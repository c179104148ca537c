package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

type grantPage struct {
	Grants     []grant.Grant
	NextCursor string `json:"next_cursor"`
}

func (s *kubeScene) move(g grant.Grant, end time.Time) harness.Response {
	return s.admin.Do(http.MethodPatch, "/tenants/me/grants/"+g.ID.String(), harness.JSON(grant.End{EndsAt: &end}))
}

func TestABadGrantNamesItsField(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	good := `{"account_id":"` + s.ana.Account.ID.String() +
		`","cluster":"prod","role":"viewer","namespace":"default","duration":"8h"}`
	for _, c := range []struct{ old, new, field string }{
		{`"prod"`, `"staging"`, "cluster"}, {`"viewer"`, `"root"`, "role"},
		{`"default"`, `"a_b"`, "namespace"}, {`"default"`, `"a,b"`, "namespace"},
		{`"default"`, `""`, "namespace"}, {`"namespace":"default",`, ``, "namespace"},
		{`"8h"`, `"9s"`, "duration"}, {`"8h"`, `"soon"`, "duration"}, {`,"duration":"8h"`, ``, "duration"},
		{`"8h"`, `"8h","permanent":true`, "duration"},
		{`"duration":"8h"`, `"ends_at":"2020-01-01T00:00:00Z"`, "ends_at"},
		{`"duration":"8h"`, `"ends_at":"tomorrow"`, "ends_at"},
		{`"8h"`, `"8h","reason":"` + strings.Repeat("x", 1001) + `"`, "reason"}, {`"account_id"`, `"acount_id"`, "acount_id"},
	} {
		s.admin.Do(http.MethodPost, "/tenants/me/grants", strings.Replace(good, c.old, c.new, 1)).
			Want(http.StatusUnprocessableEntity, `"field":"`+c.field+`"`)
	}
	made := s.admin.Grant(s.ana, " PROD", "Viewer ", " Default ", "1H30M")
	if made.Namespace != "default" || made.EndsAt.Sub(made.StartsAt) != 90*time.Minute ||
		len(s.admin.Events(audit.GrantCreate)) != 1 {
		t.Errorf("got %+v", made)
	}
	s.admin.Submit("/admin/grants/new", "account_id", s.ana.Account.Email, "cluster", "prod", "role",
		"viewer", "namespace", "a b", "duration", "1h", "reason", "kept").
		Want(http.StatusUnprocessableEntity, `href="#field-namespace"`,
			`aria-invalid="true"`, `value="a b"`, ">kept</textarea>")
}

func TestAGrantKeepsItsHistoryAndNeverChangesOnceOver(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	revoked, ended := s.grant("viewer", "8h"), s.grant("developer", "1h")
	s.move(revoked, revoked.StartsAt.Add(-time.Second)).Want(http.StatusUnprocessableEntity, `"field":"ends_at"`)
	s.move(revoked, revoked.EndsAt.Add(time.Hour)).Want(http.StatusOK)
	s.move(revoked, revoked.EndsAt.Add(-time.Hour)).Want(http.StatusOK)
	s.revoke(revoked)
	s.curfew.Clock.Advance(time.Hour)
	for _, g := range []grant.Grant{revoked, ended} {
		s.move(g, g.EndsAt.Add(24*time.Hour)).Want(http.StatusConflict)
		s.admin.Do(http.MethodDelete, "/tenants/me/grants/"+g.ID.String(), "").Want(http.StatusConflict)
	}
	var steps []string
	for _, change := range harness.Decode[struct{ History []grant.Change }](
		s.admin.Get("/tenants/me/grants/" + revoked.ID.String()),
	).History {
		steps = append(steps, fmt.Sprint(change.Kind, " ", change.EndsAt.Sub(revoked.StartsAt).Hours(), " ", change.Author))
	}
	wantText(t, "the history", strings.ReplaceAll(strings.Join(steps, ", "), " admin@acme.example", "!"),
		"created 8!, moved 9!, moved 7!, revoked 7!")
	s.admin.Get("/tenants/me/grants?status=ended").Want(http.StatusOK, ended.ID.String()).Without(revoked.ID.String())
	s.ana.Page("/", "You have no access right now", "Ended in the last week", "Revoked")

	first := harness.Decode[grantPage](s.admin.Get("/tenants/me/grants?limit=1"))
	last := harness.Decode[grantPage](s.admin.Get("/tenants/me/grants?limit=1&cursor=" + first.NextCursor))
	if first.Grants[0].ID != ended.ID || last.Grants[0].ID != revoked.ID || last.NextCursor != "" {
		t.Errorf("the pages were %+v and %+v", first, last)
	}
}

func TestGrantsAreFilteredByClusterAndPartOfAHoldersName(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("viewer", "1h")
	s.team("Analysts").grant("developer", "1h", "")
	s.revoke(s.admin.Grant(s.admin, "prod", "admin", "default", "1h"))
	for query, want := range map[string]string{
		"holder=ANA": "developer viewer", "holder=ana@": "viewer",
		"holder=lysts": "developer", "holder=nobody": "", "holder=%25": "",
		"cluster=Prod": "admin developer viewer", "cluster=staging": "", "cluster=prod&holder=acme&status=revoked": "admin",
	} {
		var roles []string
		for _, g := range harness.Decode[grantPage](s.admin.Get("/tenants/me/grants?" + query)).Grants {
			roles = append(roles, g.Role)
		}
		wantText(t, query, strings.Join(roles, " "), want)
	}
}

func TestAnAdminsGrantToThemselvesIsMarked(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("viewer", "1h")
	own := s.admin.Grant(s.admin, "prod", "viewer", "default", "1h")
	s.move(own, own.EndsAt.Add(time.Hour)).Want(http.StatusOK)
	made := s.admin.Events(audit.GrantCreate)
	if !made[0].SelfGranted || made[1].SelfGranted || !s.admin.Events(audit.GrantUpdate)[0].SelfGranted {
		t.Errorf("got %+v", made)
	}
}

func TestTheFormWarnsOfARoleThatCanReadCurfewsCredential(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	submit := func(role, namespace string, more ...string) harness.Response {
		return s.admin.Submit("/admin/grants/new", append(more, "account_id", s.ana.Account.Email, "cluster",
			"prod", "role", role, "namespace", namespace, "duration", "1h")...)
	}
	const warning = "can read Secrets"
	submit("cluster-admin", "*").Want(http.StatusOK, warning)
	submit("admin", "curfew-system").Want(http.StatusOK, warning)
	submit("cluster-admin", "*", "accepted", "prod/developer/*").Want(http.StatusOK, warning)
	s.ana.Get("/me/grants").Want(http.StatusOK, `"grants":[]`)
	submit("viewer", "*").Want(http.StatusSeeOther)
	submit("developer", s.pod.Namespace).Want(http.StatusSeeOther)
	submit("developer", "*").Want(http.StatusSeeOther)
	submit("cluster-admin", "*", "accepted", "prod/cluster-admin/*").Want(http.StatusSeeOther)
}

func TestDeletingARoleRevokesItsGrantsAndFreesItsName(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	const reader = `{"name":"reader","cluster_role":"view"}`
	made := harness.Decode[struct{ Role role.Role }](s.admin.Create("/tenants/me/roles", reader)).Role
	s.admin.Do(http.MethodPost, "/tenants/me/roles", reader).Want(http.StatusConflict)
	g := s.grant("reader", "")
	s.admin.Delete("/tenants/me/roles/" + made.ID.String())
	s.admin.Create("/tenants/me/roles", reader)
	s.admin.Get("/tenants/me/grants/"+g.ID.String()).Want(http.StatusOK, `"role":"reader"`, `"status":"revoked"`)
	s.get(s.pods).Want(http.StatusForbidden)
	builtIn := harness.Decode[struct{ Roles []role.Role }](s.admin.Get("/tenants/me/roles")).Roles[0]
	s.admin.Do(http.MethodDelete, "/tenants/me/roles/"+builtIn.ID.String(), "").Want(http.StatusConflict)
}

func TestAKubeconfigsTokenIsShownOnceAndWorksUntilItExpires(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.grant("viewer", "")
	s.admin.Do(http.MethodPatch, "/tenants/me", `{"token_lifetime_days":2}`).Want(http.StatusOK)
	short := newKubeUser(t, s.ana.Kubeconfig(), s.pod.Namespace)
	s.ana.Get("/me/tokens").Without(short.config.BearerToken)
	short.get(s.pods).Want(http.StatusOK)
	s.curfew.Clock.Advance(48 * time.Hour)
	if status := short.get(s.pods).Status; status != http.StatusUnauthorized && status != http.StatusForbidden {
		t.Errorf("an expired token got %d", status)
	}
	s.get(s.pods).Want(http.StatusOK) // issued under the default of 30 days
}
