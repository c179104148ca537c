package e2e

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/once"
	"github.com/curfew/curfew/internal/test/testkit/gitserver"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/oncallmock"
	"github.com/curfew/curfew/internal/test/testkit/slackmock"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func (b tab) back() tab {
	arrived := b.EachEvent(func(e *proto.PageFrameNavigated) bool { return e.Frame.ParentID == "" })
	b.MustEval(`() => { setTimeout(() => history.back()) }`)
	arrived()
	b.MustWaitLoad()
	return b
}

func TestAnOldTabShowsTheConflictAndUndoesNothing(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	id := s.team("on-call", s.ana).mayTake(nil).ID.String()
	old := newTab(t, s.curfew).signIn(s.admin.Account.Email).open("/admin/rules/" + id)
	newTab(t, s.curfew).signIn(s.admin.Account.Email).open("/admin/rules/"+id).choose("role", "viewer").
		press("main button", "Save").sees("main", "Saved")
	old.fill("per_day", "5h").press("main button", "Save").sees("main", "nothing was saved")
	s.admin.Get("/tenants/me/rules").Want(http.StatusOK, `"role":"viewer"`, `"per_day":"3h"`)
	old.press("main button", "Save").sees("main", "Saved")
	s.admin.Get("/tenants/me/rules").Want(http.StatusOK, `"role":"viewer"`, `"per_day":"5h"`)
}

// oldTab gives a way to send a form, as its page is now, with some fields changed: name, value, name, value.
func oldTab(t *testing.T, by *harness.Client, page, action string) func(typed ...string) harness.Response {
	forms := formsOn(t, page, by.VisitRaw(http.MethodGet, page, nil).Body)
	form := forms[slices.IndexFunc(forms, func(f *pageForm) bool { return f.action == action })]
	return func(typed ...string) harness.Response {
		fields := maps.Clone(form.fields)
		for field := range slices.Chunk(typed, 2) {
			fields.Set(field[0], field[1])
		}
		return by.Visit(http.MethodPost, action, fields)
	}
}

func TestAnOldTabReplacesNoDirectoryTokenSlackChannelOrMargin(t *testing.T) {
	t.Parallel()
	slack, rota := newSlack(t), oncallmock.Start()
	defer rota.Close()
	curfew := harness.Start(t, slack.Configure, func(c *server.Config) { c.AllowedNetworks = []string{"127.0.0.1"} })
	admin, feed := curfew.Workspace("acme"), rota.URL+oncallmock.FeedPath
	team := "/groups/" + firstID.FindStringSubmatch(admin.Create("/tenants/me/groups", `{"name":"on-call"}`).Body)[1]
	makeToken := oldTab(t, admin, "/admin/settings", "/admin/settings/scim")
	connect := oldTab(t, admin, "/admin/settings", "/admin/settings/slack")
	follow := oldTab(t, admin, "/admin"+team, "/admin"+team+"/schedule")

	token := harness.Decode[struct{ Token string }](admin.Create("/tenants/me/scim/token", "")).Token
	admin.Do(http.MethodPut, "/tenants/me/slack", slackmock.Setting).Want(http.StatusOK)
	admin.Do(http.MethodPut, "/tenants/me"+team+"/schedule", `{"ical_url":"`+feed+`","margin":"45m"}`).Want(http.StatusOK)

	makeToken().Want(http.StatusConflict, "nothing was saved")
	curfew.WithToken(token).Get("/scim/v2/acme/Users").Want(http.StatusOK)
	connect("bot_token", slackmock.BotToken, "app_token", slackmock.AppToken).Want(http.StatusConflict, `value="#access"`)
	follow("ical_url", feed).Want(http.StatusConflict, `value="45m"`)
	oldTab(t, admin, "/admin"+team, "/admin"+team+"/schedule")("ical_url", rota.URL+"/nothing", "margin", "1h").
		Want(http.StatusBadGateway, `name="shown_margin" value="1h"`) // its own change is no conflict for the next try
}

func TestSavingACalendarSaysWhenPartOfItGivesNothing(t *testing.T) {
	t.Parallel()
	rota := oncallmock.Start()
	t.Cleanup(rota.Close)
	curfew := harness.Start(t, func(c *server.Config) { c.PagerDutyURL = rota.URL })
	admin := curfew.Workspace("acme")
	rota.Set(oncallmock.Shift{Email: admin.Account.Email, Start: time.Now(), End: time.Now().Add(time.Hour)})
	b := newTab(t, curfew).signIn(admin.Account.Email)
	for name, says := range map[string][]string{
		oncallmock.ScheduleID: {"The calendar was read"},
		"PTYPO01":             {"part of it gives nobody access", "PagerDuty lists no shift"},
	} {
		id := firstID.FindStringSubmatch(admin.Create("/tenants/me/groups", `{"name":"`+name+`"}`).Body)[1]
		b.open("/admin/groups/"+id).fill("token", oncallmock.Token).fill("schedule_ids", name).
			press("button", "Follow this calendar").sees("main", says...)
	}
}

func TestTheFormsOfSourcesAndEndpointsUndoNothingAndASyncClosesNoDialog(t *testing.T) {
	repository := gitserver.New(t)
	repository.Commit(map[string]string{"a.md": "walrus"}) // or there is nothing to fetch, and the sync ends at once
	repository.Hung.Store(true)
	l := newLibrarian(t, func(c *server.Config) { c.AllowedNetworks, c.Roots = []string{"127.0.0.1"}, repository.Roots })
	source := l.api.Submit("/admin/sources", "name", "ops", "git_url", repository.URL, "token", gitserver.Token).
		Want(http.StatusSeeOther).Header.Get("Location")
	l.open(source).MustElementR("button[popovertarget]", "Delete source").MustClick()
	l.MustWait(`() => performance.getEntriesByName(location.href, "resource").length >= 2`)
	l.sees(":popover-open", "ops").sees("main", "Syncing")

	send := oldTab(t, l.api, source+"/edit", source)
	send("branch", "stable").Want(http.StatusSeeOther)
	send("path", "docs").Want(http.StatusConflict, `value="stable"`, `value="docs"`)

	l.api.Submit("/admin/mcp", "name", "first").Want(http.StatusCreated)
	endpoint := regexp.MustCompile(`/admin/mcp/[0-9a-f-]{36}`).FindString(l.api.Page("/admin/mcp").Body)
	send = oldTab(t, l.api, endpoint, endpoint)
	send("name", "second").Want(http.StatusSeeOther)
	send("description", "for runbooks").Want(http.StatusSeeOther)
	l.api.Page(endpoint, "second", "for runbooks")
}

func TestAPreviewThatIsConfirmedAgainAfterBackClaimsNothing(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	s.admin.Create("/tenants/me/rules", harness.JSON(rule.Draft{
		GroupID: s.team("on-call", s.ana).ID, ClusterSelector: "env=prod", Role: "viewer", Namespace: s.namespace,
		AtOnce: "1h", PerDay: "1h",
	}))
	b := newTab(t, s.curfew).signIn(s.admin.Account.Email).open("/admin/clusters").press("td a", "prod")
	b.fill("labels", "env=prod").press("main button", "^Save$").sees("main", "without waiting", "on-call")
	b.press("main button", "Save and change").sees("main", "Saved")
	b.fill("labels", "env=test").press("main button", "^Save$").sees("main", "Saved")
	b.back().back().press("main button", "Save and change").sees("main", "nothing was done this time")
	s.admin.Get("/tenants/me/clusters").Want(http.StatusOK, `"env":"test"`)

	b.open("/admin/grants/new?account_id=ana@acme.example&role=viewer&namespace=" + s.namespace + ",nowhere")
	b.fill("cluster_selector", "env=test").MustElementR("label", "Other").MustClick()
	b.fill("other_duration", "90m").press("main button", "Grant access").sees("main", "No namespace nowhere")
	b.press("main button", "Grant access").sees("main", "Access is granted")
	made := liveGrants(s.ana)[0]
	world.Equal(t, "its length", made.EndsAt.Sub(made.StartsAt).Round(time.Minute), 90*time.Minute)
	s.admin.Delete("/tenants/me/grants/" + made.ID.String())
	b.back().press("main button", "Grant access").sees("main", "nothing was done this time")
}

func TestASecondClickThatCancelsASecretsPageStillShowsItOnce(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")
	click := func() string {
		return admin.Submit("/admin/mcp", "once", "token", "name", "bot").Want(http.StatusSeeOther).Header.Get("Location")
	}
	const key = "data-copyable"
	admin.Page(click(), key) // which the second click keeps from being seen
	second := click()
	admin.Page(second, key)
	admin.Page(second, "shown only once").Without(key)
	curfew.Clock.Advance(11 * time.Second)
	admin.Page(click(), "shown only once").Without(key)
	must(t, once.EraseShown(t.Context(), curfew.DB, curfew.Clock.Now()))
	var kept int
	must(t, curfew.DB.QueryRow(t.Context(), `SELECT count(result) FROM form_outcomes`).Scan(&kept))
	world.Equal(t, "secrets kept", kept, 0)
	world.Equal(t, "endpoints made", len(admin.Events(audit.EndpointCreate)), 1)
}

func TestAMemberKeepsTheDatesThatTheFormLeavesEmpty(t *testing.T) {
	t.Parallel()
	curfew := harness.StartAt(t, time.Date(2031, 3, 1, 12, 0, 0, 0, time.UTC))
	admin := curfew.Workspace("acme")
	ana := admin.Colleague("ana@acme.example", actor.Member)
	page := admin.Submit("/admin/groups", "name", "on-call").Header.Get("Location")
	b := newTab(t, curfew).signIn(admin.Account.Email)
	add := func(field, value string) tab {
		b.open(page).choose("account_id", "ana@acme.example")
		b.MustEval(`(field, value) => { document.getElementsByName(field)[0].value = value }`, field, value)
		return b
	}
	add("starts_at", "2031-04-01T09:00").press("main button", "Add to").sees("main", "at their start")
	add("ends_at", "2031-04-08T09:00").press("main button", "Add to").sees("main", "at their start", "Starts later")
	b.open("/admin/people/"+ana.Account.ID.String()).sees("main", "from 1 Apr", "until 8 Apr")
	add("ends_at", "").MustElement("[name=clear_dates]").MustClick()
	b.press("main button", "Add to").sees("main", "have its access now", "No end")
	admin.Page("/admin/audit", "to start on 1 Apr 2031, 09:00 UTC and to end on 8 Apr", "to start on 1 Mar 2031")
	b.open("/admin/people").sees("main", "Second factor", "None")
}
