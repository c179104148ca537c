package provisioning_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/curfew/curfew/handlers/provisioning"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/invite"
	"github.com/curfew/curfew/internal/identity/scim"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

type directory struct {
	*world.World
	server *echo.Echo
	token  string
}

func newDirectory(t testing.TB) directory {
	w, server := world.New(t), echo.New()
	service := &scim.Service{DB: w.DB, Accounts: w.Accounts, Groups: w.Groups}
	provisioning.Register(server, service, slog.New(slog.DiscardHandler), func() time.Time { return w.Now })
	return directory{w, server, world.Must(service.NewToken(w.Ctx, w.Admin, w.Now)).Token}
}

// call checks an answer's status and some of its text, and gives its id.
func (d directory) call(method, path, body string, status int, parts ...string) string {
	d.T.Helper()
	request, answer := httptest.NewRequest(method, "/scim/v2/acme"+path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+d.token)
	d.server.ServeHTTP(answer, request)
	text := answer.Body.String()
	if answer.Code != status || slices.ContainsFunc(parts, func(part string) bool {
		return !strings.Contains(text, part)
	}) {
		d.T.Errorf("%s %s %s: %d %s", method, path, body, answer.Code, text)
	}
	var made struct{ ID string }
	_ = json.Unmarshal(answer.Body.Bytes(), &made) // most have none
	return made.ID
}

func (d directory) user(name string) string {
	return d.call("POST", "/Users", `{"userName":"`+name+`@acme.example","password":"hunter2","active":true}`, 201)
}

func (d directory) patch(path, operation string, status int, parts ...string) {
	d.T.Helper()
	d.call("PATCH", path, `{"Operations":[`+operation+`]}`, status, parts...)
}

func (d directory) count(group string) int {
	return world.Must(d.Groups.Get(d.Ctx, d.Admin, uuid.MustParse(group))).MemberCount
}

func TestBothDialectsDeactivateAndMatchAnAddress(t *testing.T) {
	t.Parallel()
	d := newDirectory(t)
	ana := d.Person("ana", actor.Member)
	d.call("GET", "/Users?filter="+url.QueryEscape(`userName eq "nobody"`), "", 200, `"Resources":[]`)
	d.call("GET", "/Users?filter="+url.QueryEscape(`emails[type eq "work"].value eq "ANA@acme.example"`), "", 200,
		ana.ID.String())
	d.call("GET", "/Users?filter="+url.QueryEscape(`userName co "a"`), "", 400, "invalidFilter", `"status":"400"`)
	d.call("GET", "/Schemas", "", 200, scim.UserSchema)
	world.Equal(t, "matched", d.user("ANA"), ana.ID.String())
	d.call("POST", "/Users", `{"userName":"ana@acme.example"}`, 409, "uniqueness")
	d.call("GET", "/Users?startIndex=9", "", 200, `"totalResults":2`)

	path := "/Users/" + ana.ID.String()
	d.patch(path, `{"op":"Replace","path":"active","value":"False"}`, 200, `"active":false`)
	d.patch(path, `{"op":"replace","value":{"active":true}}`, 200, `"active":true`)
	d.patch(path, `{"op":"replace","value":{"active":true}}`, 200, `"active":true`)
	d.patch(path, `{"op":"Add","value":{"name.givenName":"Ana","urn:other:title":"x"}}`, 200, `"givenName":"Ana"`)
	world.Must(d.Accounts.Update(d.Ctx, d.Admin, d.Now, ana.ID, account.Changes{Disabled: new(true)}))
	d.call("PUT", path, `{"userName":"ana@acme.example","active":true}`, 200, `"active":false`)
	d.call("DELETE", path, "", 204)
	d.call("GET", path, "", 404)
}

func TestTheTokenDoesNothingToWhatIsNotItsOwn(t *testing.T) {
	t.Parallel()
	d := newDirectory(t)
	admin := "/Users/" + d.Admin.ID.String()
	d.patch(admin, `{"op":"replace","path":"active","value":false}`, 409)
	d.call("PUT", admin, `{"userName":"thief@evil.example"}`, 403)
	other := "/Users/" + d.Person("bo", actor.Admin).ID.String()
	d.patch(other, `{"op":"replace","path":"active","value":false}`, 200)
	d.patch(other, `{"op":"replace","path":"active","value":true}`, 200)
	world.Equal(t, "a former admin", d.Events(audit.AccountRole)[0].Value, "member")
	d.patch("/Groups/"+d.Group("ops").String(), `{"op":"remove","path":"members"}`, 404)
	d.call("POST", "/Groups", `{"displayName":"OPS"}`, 409)
	d.call("GET", "/Users/"+d.Workspace("rival").ID.String(), "", 404)
	d.token = "wrong"
	d.call("GET", "/Users", "", 401)
}

func TestMembersAreAddedAndRemovedExactly(t *testing.T) {
	t.Parallel()
	d := newDirectory(t)
	id := d.call("POST", "/Groups", `{"displayName":"pay","members":[]}`, 201)
	path, users := "/Groups/"+id, paging.Map([]string{"a", "b", "c", "d"}, d.user)
	var parallel sync.WaitGroup
	for _, user := range users {
		parallel.Go(func() { d.patch(path, `{"op":"Add","path":"members","value":[{"value":"`+user+`"}]}`, 204) })
	}
	parallel.Wait()
	world.Equal(t, "after parallel additions", d.count(id), 4)
	d.patch(path, `{"op":"Remove","path":"members","value":[{"value":"`+users[0]+`"}]}`, 204)
	world.Equal(t, "after Entra ID's removal", d.count(id), 3)
	d.patch(path, `{"op":"remove","path":"members[value eq \"`+users[1]+`\"]"}`, 204)
	world.Equal(t, "after a filtered removal", d.count(id), 2)
	d.patch(path, `{"op":"remove","path":"members"},{"op":"add","path":"members","value":[{"value":"x"}]}`, 400)
	d.patch(path, `{"op":"remove","path":"members[display eq \"c\"]"}`, 400)
	world.Equal(t, "after refusals", d.count(id), 2)
	d.patch(path, `{"op":"replace","value":{"id":"`+id+`","displayName":"payments"}}`, 204)
	d.patch(path, `{"op":"replace","path":"members","value":[]}`, 204)
	d.call("GET", path, "", 200, `"displayName":"payments"`, `"members":[]`)
}

func TestALeaverGoesWhateverElseWasDoneToThem(t *testing.T) {
	t.Parallel()
	d := newDirectory(t)
	bo := d.Person("bo", actor.Admin).ID
	path := "/Users/" + bo.String()
	team := d.call("POST", "/Groups", `{"displayName":"pay","members":[{"value":"`+bo.String()+`"}]}`, 201)
	d.Do(d.Groups.Add(d.Ctx, d.Admin, d.Now, uuid.MustParse(team), bo))
	d.patch("/Groups/"+team, `{"op":"remove","path":"members"}`, 204)
	world.Equal(t, "members, after an admin added one again", d.count(team), 0)

	d.call("PUT", path, `{"userName":"archived.bo@acme.example","active":false}`, 200, `"active":false`)
	for _, disabled := range []bool{false, true} {
		d.Pass(time.Minute)
		world.Must(d.Accounts.Update(d.Ctx, d.Admin, d.Now, bo, account.Changes{Disabled: &disabled}))
	}
	d.patch(path, `{"op":"replace","path":"active","value":true}`, 200, `"active":false`)
}

func TestAdminsKeepTheMembersOfADirectoryThatIsCutOff(t *testing.T) {
	t.Parallel()
	d := newDirectory(t)
	ana := d.user("ana")
	team := uuid.MustParse(d.call("POST", "/Groups", `{"displayName":"pay","members":[{"value":"`+ana+`"}]}`, 201))
	d.Refused(d.Groups.Remove(d.Ctx, d.Admin, d.Now, team, uuid.MustParse(ana)), fault.Conflict)
	d.Do((&scim.Service{DB: d.DB}).DeleteToken(d.Ctx, d.Admin, d.Now))
	d.Do(d.Groups.Remove(d.Ctx, d.Admin, d.Now, team, uuid.MustParse(ana)))
}

func TestAnAddressInUseDoesNotKeepALeaverEnabled(t *testing.T) {
	t.Parallel()
	d := newDirectory(t)
	d.user("archive")
	path := "/Users/" + d.user("ana")
	d.call("PUT", path, `{"userName":"archive@acme.example","active":true}`, 409)
	d.call("PUT", path, `{"userName":"archive@acme.example","active":false}`, 200, `"active":false`)
}

func TestAMemberWhomAnAdminDeletedDoesNotFreezeTheGroup(t *testing.T) {
	t.Parallel()
	d := newDirectory(t)
	ana, bo := d.user("ana"), d.user("bo")
	team := d.call("POST", "/Groups", `{"displayName":"pay","members":[{"value":"`+ana+`"},{"value":"`+bo+`"}]}`, 201)
	d.Do(d.Accounts.Delete(d.Ctx, d.Admin, d.Now, uuid.MustParse(ana)))
	d.call("PUT", "/Groups/"+team, `{"displayName":"pay","members":[{"value":"`+ana+`"}]}`, 200)
	world.Equal(t, "members", d.count(team), 0)
}

func TestANewAddressMayBeOneThatTheFileNamesAlready(t *testing.T) {
	t.Parallel()
	d := newDirectory(t)
	path := "/Users/" + d.user("ana")
	world.Must(d.Accounts.CreatePending(d.Ctx, d.Admin, d.Now, "ana.gil@acme.example"))
	barred := world.Must(d.Accounts.CreatePending(d.Ctx, d.Admin, d.Now, "barred@acme.example"))
	d.Do(d.Accounts.SetJoinBlocked(d.Ctx, d.Admin, d.Now, barred, true))
	d.call("PUT", path, `{"userName":"barred@acme.example"}`, 403)
	d.call("PUT", path, `{"userName":"ana.gil@acme.example"}`, 200)
	found := world.Must(d.Accounts.Find(d.Ctx, d.Admin, "account", "ana.gil@acme.example"))
	world.Equal(t, "who has the address", "/Users/"+found.ID.String(), path)
}

func TestALeaverCannotComeBackByAnOldInvitation(t *testing.T) {
	t.Parallel()
	d := newDirectory(t)
	invites := &invite.Service{DB: d.DB, Mail: &mail.Service{}}
	for name, arrive := range map[string]func() string{
		"ana": func() string { return d.user("ana") },
		"bo":  func() string { return d.call("PUT", "/Users/"+d.user("old"), `{"userName":"bo@acme.example"}`, 200) },
	} {
		draft := invite.Draft{Email: name + "@acme.example", Role: "admin"}
		link := world.Must(invites.Create(d.Ctx, d.Admin, d.Now, draft)).URL
		d.call("DELETE", "/Users/"+arrive(), "", 204)
		_, err := invites.Open(d.Ctx, d.Now, link[strings.LastIndex(link, "/")+1:])
		d.Refused(err, fault.Gone)
	}
}

func TestABodyThatIsTooLargeIsToldTheLimit(t *testing.T) {
	t.Parallel()
	d := newDirectory(t)
	d.call("POST", "/Groups", strings.Repeat(" ", 8<<20+1), 413, "scim:api:messages:2.0:Error", "8 MiB")
}

func BenchmarkFirstSync(b *testing.B) {
	d := newDirectory(b)
	for b.Loop() {
		run := uuid.NewString()[:8]
		members := make([]string, 10_000)
		for i := range members {
			members[i] = `{"value":"` + d.user(fmt.Sprint(run, i)) + `"}`
		}
		group := func(name int, members []string) string {
			return d.call("POST", "/Groups",
				fmt.Sprintf(`{"displayName":"%s%d","members":[%s]}`, run, name, strings.Join(members, ",")), 201)
		}
		for i := range 499 {
			group(i, members[i*20:][:20])
		}
		large, began := group(499, members[:5000]), time.Now()
		d.patch("/Groups/"+large, `{"op":"add","path":"members","value":[`+members[9999]+`]}`, 204)
		b.ReportMetric(float64(time.Since(began).Milliseconds()), "ms/member")
	}
}

func TestWhatIsNotSupportedGetsTheProtocolsOwnError(t *testing.T) {
	t.Parallel()
	d := newDirectory(t)
	for _, path := range []string{"/Bulk", "/Me", "/Users/.search", "/Users/a/b"} {
		d.call("POST", path, "{}", 404, "urn:ietf:params:scim:api:messages:2.0:Error")
	}
}

func TestABodyMayStartWithAByteOrderMark(t *testing.T) {
	t.Parallel()
	newDirectory(t).call("POST", "/Users", "\ufeff"+`{"userName":"ana@acme.example"}`, 201, "ana@acme.example")
}
