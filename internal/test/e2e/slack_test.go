package e2e

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/oncallmock"
	"github.com/curfew/curfew/internal/test/testkit/slackmock"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/request"
)

// slackScene is a workspace that is connected to the stand-in for Slack.
type slackScene struct {
	*slackmock.Server
	t     *testing.T
	users map[*harness.Client]string
}

func newSlack(t *testing.T) *slackScene {
	s := &slackScene{slackmock.Start(), t, map[*harness.Client]string{}}
	t.Cleanup(func() {
		s.Close()
		if refused := s.Refusals(); refused != nil {
			t.Errorf("Slack refused %v", refused)
		}
	})
	return s
}

func (s *slackScene) connect(admin *harness.Client, people ...*harness.Client) {
	for _, person := range append(people, admin) {
		s.users[person] = s.AddUser(person.Account.Email, false)
	}
	admin.Do(http.MethodPut, "/tenants/me/slack", slackmock.Setting).Want(http.StatusOK).Without(slackmock.BotToken)
	harness.Eventually(s.t, "a socket", func() bool { return s.Sockets() > 0 })
}

// await gives the latest message to a user or a channel that says something.
func (s *slackScene) await(to, text string) (found slackmock.Message) {
	s.t.Helper()
	harness.Eventually(s.t, to+" to be told "+text, func() bool {
		for _, m := range s.Messages(to) {
			if strings.Contains(m.Says(), text) {
				found = m
			}
		}
		return found.TS != ""
	})
	return found
}

// link makes a person's first click, and follows its link.
func (s *slackScene) link(person *harness.Client, m slackmock.Message, action string) {
	must(s.t, s.Click(s.users[person], m, action, ""))
	link, err := url.Parse(s.await(s.users[person], "Confirm in Curfew").Link())
	must(s.t, err)
	person.Page(link.RequestURI(), person.Account.Email)
	code := `{"code":"` + link.Query().Get("code") + `"}`
	person.Stale().Do(http.MethodPut, "/me/slack", code).Want(http.StatusUnauthorized)
	person.Do(http.MethodPut, "/me/slack", code).Want(http.StatusOK)
	person.Do(http.MethodPut, "/me/slack", code).Want(http.StatusUnprocessableEntity)
}

func TestAShiftsHolderIsWarnedAndGetsMoreTimeInSlackWhileAShellStaysOpen(t *testing.T) {
	t.Parallel()
	slack, rota := newSlack(t), oncallmock.Start()
	defer rota.Close()
	s := newKubeScene(t, slack.Configure, func(c *server.Config) { c.AllowedNetworks = []string{"127.0.0.1"} })
	s.curfew.Replica()
	bo, cy := s.admin.Colleague("bo@acme.example", actor.Member), s.admin.Colleague("cy@acme.example", actor.Member)
	slack.connect(s.admin, s.ana, bo, cy)
	file := `
groups: [{name: on-call}, {name: leads, members: [bo@acme.example, cy@acme.example]}]
rules: [{name: a, group: on-call, cluster: prod, role: developer, namespace: ` + s.namespace + `,
  at_once: 1h, per_day: 1h,
  approver_group: leads, approvals: 2, at_most: 4h, reason_pattern: "INC-[0-9]+", slack_channel: "#access"}]`
	s.admin.Do(http.MethodPost, "/tenants/me/config", file).Want(http.StatusOK)
	s.admin.Get("/tenants/me/config").Want(http.StatusOK, "approvals: 2", "at_most: 4h", "INC-[0-9]+", "#access")
	onCall := harness.Decode[struct{ Groups []group.Group }](s.admin.Get("/tenants/me/groups")).Groups[1].ID.String()
	now := s.curfew.Clock.Now()
	rota.Set(oncallmock.Shift{Email: s.ana.Account.Email, Start: now.Add(time.Hour), End: now.Add(9 * time.Hour)})
	feed := `{"ical_url":"` + rota.URL + oncallmock.FeedPath + `"}`
	s.admin.Do(http.MethodPut, "/tenants/me/groups/"+onCall+"/schedule", feed).
		Want(http.StatusOK, `"error":""`).Without(oncallmock.FeedPath)
	s.admin.Page("/admin/groups/"+onCall, "The coming week", "Whoever can edit this calendar")

	s.curfew.Clock.Advance(time.Hour)
	harness.Eventually(t, "the shift", func() bool { return strings.Contains(s.ana.Get("/me/rules").Body, "developer") })
	taken := harness.Decode[struct{ Request request.Request }](s.ana.Create("/me/requests",
		`{"cluster":"prod","role":"developer","namespace":"`+s.namespace+`","duration":"1h","reason":"INC-7"}`)).Request
	s.awaitAllowed(s.pods)
	shell, _ := s.onTerminal()

	s.setLeft(grant.Grant{EndsAt: &taken.Given.EndsAt}, 14*time.Minute)
	ana := slack.users[s.ana]
	warning := slack.await(ana, "Your access to prod as developer")
	slack.link(s.ana, warning, "more_time")
	must(t, slack.Click(ana, warning, "more_time", ""))
	harness.Eventually(t, "the form", func() bool { return slack.HasDialog(ana) })
	_, err := slack.Submit(ana, "3h", "INC-7 <!channel> "+strings.Repeat("&", 980))
	must(t, err)

	toBo, inChannel := slack.await(slack.users[bo], "1 shell"), slack.await(slackmock.Channel, "It needs 2 approvals")
	if strings.Contains(inChannel.Markup(), "<!channel>") || len(slack.Messages(slackmock.Channel)) != 1 {
		t.Errorf("the channel has %+v", slack.Messages(slackmock.Channel))
	}
	slack.link(bo, toBo, "approve")
	slack.link(cy, inChannel, "approve")
	must(t, slack.Click(slack.users[bo], toBo, "approve_less", "2 h"))
	slack.await(slackmock.Channel, "Approved so far by bo@acme.example")
	must(t, slack.Click(slack.users[bo], inChannel, "approve", ""))
	slack.await(slack.users[bo], "You have approved this already")
	must(t, slack.Click(ana, inChannel, "approve", ""))
	slack.await(ana, "Someone else must decide")
	must(t, slack.Click(slack.users[cy], inChannel, "approve", ""))
	for _, to := range []string{slackmock.Channel, slack.users[bo], slack.users[cy], ana} {
		if decided := slack.await(to, "bo@acme.example, cy@acme.example approved 2 h"); decided.Actions() != nil {
			t.Errorf("%s can still click", to)
		}
	}
	wantText(t, "the audit's channel", s.admin.Events(audit.RequestApprove)[0].Channel, "slack")
	shell.await("more time was granted")
	s.curfew.Clock.Advance(30 * time.Minute)
	shell.works()
}

func TestSlackCatchesUpAfterAnOutageAndCannotApproveWhatIsSensitive(t *testing.T) {
	t.Parallel()
	slack := newSlack(t)
	curfew := harness.Start(t, slack.Configure)
	admin := curfew.Workspace("acme")
	ana := admin.Colleague("ana@acme.example", actor.Member)
	world.AddCluster(t, curfew.DB, admin.Account.TenantID, "prod")
	admin.Do(http.MethodPut, "/tenants/me/slack", `{"bot_token":"xoxb-wrong","app_token":"xapp-wrong"}`).
		Want(http.StatusUnprocessableEntity, "invalid_auth")
	slack.connect(admin, ana)
	curfew.Workspace("other").Do(http.MethodPut, "/tenants/me/slack", slackmock.Setting).Want(http.StatusConflict)
	admin.Do(http.MethodPost, "/tenants/me/slack/test", "").Want(http.StatusNoContent)
	ask := func(role string) string {
		return firstID.FindStringSubmatch(ana.Create("/me/requests",
			`{"cluster":"prod","role":"`+role+`","namespace":"*","duration":"1h","reason":"x"}`).Body)[1]
	}

	slack.SetDown(true)
	ordinary := ask("viewer")
	harness.Eventually(t, "the error", func() bool { return strings.Contains(admin.Get("/tenants/me/slack").Body, "503") })
	admin.Page("/admin/settings", "503")
	slack.SetDown(false)
	posted := slack.await(slackmock.Channel, "asked for viewer")
	guest := slack.AddUser("guest@acme.example", true)
	must(t, slack.Click(guest, posted, "approve", ""))
	slack.await(guest, "Only full members")
	slack.link(admin, posted, "deny")

	sensitive := ask("cluster-admin")
	if m := slack.await(slackmock.Channel, "asked for cluster-admin"); m.Actions() != nil || m.Link() == "" {
		t.Errorf("it is posted as %+v", m)
	}
	button := []slackmock.Element{{ActionID: "approve", Value: sensitive}}
	withButton := slackmock.Message{Blocks: []slackmock.Block{{Elements: button}}}
	must(t, slack.Click(slack.users[admin], withButton, "approve", ""))
	harness.Eventually(t, "the refusal", func() bool {
		return slices.ContainsFunc(slack.Messages(slack.users[admin]), func(m slackmock.Message) bool {
			return m.Only != "" && strings.Contains(m.Says(), "only be approved in Curfew")
		})
	})
	ana.Get("/me/requests/"+sensitive).Want(http.StatusOK, `"status":"pending"`, `"approved_by":[]`)

	restarted := curfew.Replica()
	must(t, curfew.Stop(t.Context()))
	admin.On(restarted).Do(http.MethodPost, "/tenants/me/requests/"+ordinary+"/deny", "").Want(http.StatusOK)
	slack.await(slackmock.Channel, "admin@acme.example denied it")
	slack.await(slack.users[ana], "admin@acme.example denied it")
}

func TestANoticeGoesToSlackOnceInItsReadersLanguageUnlessTheyOptOut(t *testing.T) {
	t.Parallel()
	slack := newSlack(t)
	curfew := harness.Start(t, slack.Configure)
	curfew.Replica()
	admin := curfew.Workspace("acme")
	ana, bo := admin.Colleague("ana@acme.example", actor.Member), admin.Colleague("bo@acme.example", actor.Member)
	world.AddCluster(t, curfew.DB, admin.Account.TenantID, "prod")
	slack.connect(admin, ana, bo)
	ana.Do(http.MethodPatch, "/me", `{"language":"es","email_notifications":false}`).Want(http.StatusOK)
	bo.Page("/account/preferences", "Message me in Slack")
	bo.Do(http.MethodPatch, "/me", `{"slack_notifications":false}`).Want(http.StatusOK)
	wantText(t, "the switch", admin.Events(audit.UserNotifications)[0].Name, "slack")
	admin.Grant(ana, "prod", "viewer", "apps", "1h")
	admin.Grant(bo, "prod", "viewer", "apps", "1h")
	admin.Grant(admin, "prod", "viewer", "apps", "70m")

	curfew.Clock.Advance(46 * time.Minute)
	slack.await(slack.users[ana], "Tu acceso a prod")
	curfew.Clock.Advance(7 * time.Minute)
	slack.await(slack.users[admin], "Your access to prod")
	if sent := slack.Messages(""); len(sent) != 2 {
		t.Errorf("Slack has %+v", sent)
	}
}
