package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/views/kit"
)

func TestFromTheEmailsLinkToAnApprovalToTheNewEndOnHome(t *testing.T) {
	s := newMailScene(t)
	s.dueNotice(s.ana)
	g := liveGrants(s.curfew.SignIn(s.ana.Account))[0]
	signIn := func(link, email string) tab {
		return newTab(t, s.curfew).follow(link).fill("email", email).fill("password", harness.Password).
			press("main button", "Sign in")
	}
	ana := signIn(linkIn(s.await("ana@acme.example", 1).Text, "/requests/new"), "ana@acme.example")
	ana.fill("reason", "the <b>migration</b> runs late").press("main button", "Ask for more time").sees("main", "Pending")

	waiting := s.await("admin@acme.example", 1)
	if !strings.Contains(waiting.Html, "&lt;b&gt;migration") || !strings.Contains(waiting.Text, "<b>migration</b>") {
		t.Errorf("the reason did not stay text:\n%s", waiting.Html)
	}
	signIn(linkIn(waiting.Text, "/requests/"), "admin@acme.example").sees("main", "the <b>migration</b> runs late").
		fill("note", "go ahead").press("main button", "Approve")

	wantWithin(t, "the outcome", s.await("ana@acme.example", 2).Text, "go ahead")
	if shown, _, _ := ana.open("/").Has(`main time[datetime="` + kit.Stamp(g.EndsAt.Add(time.Hour)) + `"]`); !shown {
		t.Errorf("Home lacks the new end:\n%s", ana.MustElement("main").MustText())
	}
}

func TestRequestEmailsHaveTheReadersLanguageAndASwitchOfTheirOwn(t *testing.T) {
	s := newMailScene(t)
	bea := s.admin.Colleague("bea@acme.example", actor.Admin)
	bea.Do(http.MethodPatch, "/me", `{"language":"es"}`).Want(http.StatusOK)
	askFor(s.ana, s.newAccess("viewer", "1h"))
	first := s.await("bea@acme.example", 1)
	wantWithin(t, "in Spanish", first.Text, "Motivo")

	s.curfew.Stranger().Submit(strings.TrimPrefix(linkIn(first.Text, "/unsubscribe/"), s.curfew.URL())).Want(http.StatusOK)
	bea.Get("/me").Want(http.StatusOK, `"request_notifications":false`, `"email_notifications":true`)
	if len(s.admin.Events(audit.UserRequestNotifications)) != 1 {
		t.Error("the switch was not audited")
	}
	askFor(s.ana, s.newAccess("admin", "1h"))
	s.await("admin@acme.example", 2)
	harness.Eventually(t, "the ledger to settle", func() (settled bool) {
		must(t, s.curfew.DB.QueryRow(t.Context(), `SELECT count(*) = 1 FROM emails WHERE state = 'cancelled'`).Scan(&settled))
		return settled
	})
	if got := len(s.resend.Inbox("bea@acme.example")); got != 1 {
		t.Errorf("%d e-mails, one of them after the switch", got)
	}
}

type chatPost struct {
	header http.Header
	body   string
}

func TestTheWebhookIsSignedRetriedAndPingsNobody(t *testing.T) {
	t.Parallel()
	posts, failed := make(chan chatPost, 8), atomic.Bool{}
	chat := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if !failed.Swap(true) {
			w.WriteHeader(http.StatusBadGateway)
		}
		if !strings.Contains(string(body), `"event":"alert.`) {
			posts <- chatPost{r.Header, string(body)}
		}
	}))
	t.Cleanup(chat.Close)
	setting := `{"url":"` + chat.URL + `/services/hush"}`
	harness.Start(t).Workspace("closed").Do(http.MethodPut, "/tenants/me/webhook", setting).
		Want(http.StatusUnprocessableEntity)

	s := newKubeScene(t, func(c *server.Config) { c.AllowedNetworks = []string{"127.0.0.1"} })
	signing := harness.Decode[struct {
		Secret string `json:"signing_secret"`
	}](s.admin.Do(http.MethodPut, "/tenants/me/webhook", setting).Want(http.StatusOK)).Secret
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(signing, "whsec_"))
	must(t, err)
	next := func() (id, text string) {
		select {
		case post := <-posts:
			id = post.header.Get("Webhook-Id")
			mac := hmac.New(sha256.New, key)
			mac.Write([]byte(id + "." + post.header.Get("Webhook-Timestamp") + "." + post.body))
			wantText(t, "the signature", post.header.Get("Webhook-Signature"),
				"v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
			var message struct{ Text string }
			must(t, json.Unmarshal([]byte(post.body), &message))
			return id, message.Text
		case <-s.ctx.Done():
			t.Fatal("nothing was posted")
			return "", ""
		}
	}

	draft := s.newAccess("viewer", "1h")
	draft.Reason = "<!channel> @here look"
	asked := askFor(s.admin, draft)
	refused, _ := next()
	retried, text := next()
	wantText(t, "the retry's id", retried, refused)
	wantWithin(t, "the reason", text, "&lt;!channel&gt; @\u200bhere look")
	wantWithin(t, "the link", text, s.curfew.URL()+"/requests/"+asked.ID.String())
	approved(s.admin, asked)
	_, text = next()
	wantWithin(t, "a self-approval", text, "only admin")

	s.admin.Get("/tenants/me/webhook").Without("hush", signing)
	s.admin.Get("/tenants/me/audit").Without("hush", signing)
	if strings.Contains(s.curfew.Log.String(), "hush") {
		t.Error("the log holds the webhook's address")
	}
}
