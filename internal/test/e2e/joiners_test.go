package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/scim"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

func TestTheFileAndSCIMEachTakeSomeoneInAndOut(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	admin := newLaptop(t, "").as(s.curfew, s.admin)
	var people []string
	for team := range 8 {
		var members []string
		for i := range 8 {
			members = append(members, fmt.Sprintf("p%d-%d@acme.example", team, i))
			people = append(people, "{email: "+members[i]+"}")
		}
		admin.write(fmt.Sprintf("access/team%d.yml", team), fmt.Sprintf(`groups: [{name: t%d, members: [%s]}]
grants: [{name: t%[1]d, group: t%[1]d, cluster: prod, role: viewer, namespace: %[3]s, permanent: true}]`,
			team, strings.Join(members, ", "), s.namespace))
	}
	people = append(people, "{email: admin@acme.example, role: admin}")
	dir := filepath.Dir(admin.write("access/people.yaml", "people: ["+strings.Join(people, ", ")+"]"))
	var status *exec.ExitError
	if err := finish(admin.curfew("apply", "--check", "-f", dir)).err; !errors.As(err, &status) || status.ExitCode() != 2 {
		t.Errorf("--check ended with %v", err)
	}
	admin.works(admin.curfew("apply", "--strict", "--source", "abc123", "-f", dir), "is invited as member")
	admin.works(admin.curfew("apply", "--check", "-f", dir), "the workspace matches")
	wantText(t, "the source", s.admin.Events(audit.ConfigApply)[0].Name, "abc123")
	admin.works(admin.curfew("people"), "ana@acme.example")
	joiner := s.admin.Colleague("p0-0@acme.example", actor.Member)
	joiner.Get("/me/grants").Want(http.StatusOK, `"group":"t0"`)
	admin.works(admin.curfew("disable", "P0-0@acme.example"), "is disabled")
	admin.works(admin.curfew("enable", "p0-0@acme.example"), "is enabled")

	directory := s.curfew.WithToken(harness.Decode[scim.Connection](s.admin.Create("/tenants/me/scim/token", "")).Token)
	ana := s.ana.Account.ID.String()
	team := harness.Decode[scim.Group](directory.Create("/scim/v2/acme/Groups",
		`{"displayName":"from-okta","members":[{"value":"`+ana+`"}]}`))
	s.admin.Create("/tenants/me/grants",
		`{"group_id":"`+team.ID+`","cluster":"prod","role":"viewer","namespace":"`+s.namespace+`","permanent":true}`)
	s.kubectl("get", "pods")
	directory.Do(http.MethodGet, "/tenants/me/accounts", "").Want(http.StatusUnauthorized)
	directory.Do(http.MethodPatch, "/scim/v2/acme/Users/"+ana,
		`{"Operations":[{"op":"Replace","path":"active","value":"False"}]}`).Want(http.StatusOK)
	wantWithin(t, "a leaver", s.refused("get", "pods"), "disabled")
	s.admin.Page("/admin/settings", "The directory last called")
}
