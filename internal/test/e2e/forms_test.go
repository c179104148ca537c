package e2e

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"
	"github.com/google/uuid"
	"golang.org/x/net/html"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

// pageForm is a form that changes something, with what a browser would send for it.
type pageForm struct {
	action string
	fields url.Values
	live   bool // its controls are not disabled
}

func attribute(n *html.Node, name string) (string, bool) {
	at := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
	if at < 0 {
		return "", false
	}
	return n.Attr[at].Val, true
}

func formsOn(t *testing.T, page, text string) (forms []*pageForm) {
	document, err := html.Parse(strings.NewReader(text))
	must(t, err)
	for element := range document.Descendants() {
		if method, _ := attribute(element, "method"); method != "post" {
			continue
		}
		action, _ := attribute(element, "action")
		form := &pageForm{cmp.Or(action, page), url.Values{}, true}
		for n := range element.Descendants() {
			name, named := attribute(n, "name")
			value, _ := attribute(n, "value")
			kind, _ := attribute(n, "type")
			_, checked := attribute(n, "checked")
			_, required := attribute(n, "required")
			if _, disabled := attribute(n, "disabled"); disabled && n.Data == "fieldset" {
				form.live = false
			}
			for option := range n.ChildNodes() {
				choice, _ := attribute(option, "value")
				if _, selected := attribute(option, "selected"); option.Data == "option" &&
					(selected && choice != "" || required && value == "") {
					value = choice
				}
			}
			if required && value == "" {
				value = "typed"
			}
			if named && (checked || kind != "checkbox" && kind != "radio") && !form.fields.Has(name) {
				form.fields.Set(name, value)
			}
		}
		forms = append(forms, form)
	}
	return forms
}

var resultID = regexp.MustCompile(`(/results/|download=)[0-9a-f-]+`)

// leadsTo leaves out a result's id, since each click gets a copy of a secret one.
func leadsTo(answer harness.Response) string {
	return resultID.ReplaceAllString(answer.Header.Get("Location"), "$1")
}

func TestEveryFormActsOnceAndAnAuditorIsShownNoneThatIsLive(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	v := &victim{t: t, curfew: curfew, admin: curfew.Workspace(mark), ids: map[string]string{}}
	var pages []route
	for _, a := range areas() {
		a.furnish(v)
		pages = append(pages, a.pages...)
	}
	auditor, forms := v.admin.Colleague("auditor@example.com", actor.Auditor), map[string]*pageForm{}
	for _, r := range slices.DeleteFunc(pages, func(r route) bool { return r.method != http.MethodGet }) {
		page := v.fill(r.path)
		for _, form := range formsOn(t, page, v.admin.VisitRaw(http.MethodGet, page, nil).Body) {
			forms[form.action] = form
		}
		for _, form := range formsOn(t, page, auditor.VisitRaw(http.MethodGet, page, nil).Body) {
			if form.live && strings.HasPrefix(form.action, "/admin/") {
				t.Errorf("%s shows an auditor the live form %s", page, form.action)
			}
		}
	}

	// What takes things away comes last, and signing out after all else.
	lateness := func(action string) int {
		return slices.Index([]string{"revoke", "remove", "disable", "delete", "logout"}, path.Base(action))
	}
	acted := 0
	for _, action := range slices.SortedFunc(maps.Keys(forms), func(a, b string) int {
		return cmp.Or(lateness(a)-lateness(b), cmp.Compare(a, b))
	}) {
		form, observer := forms[action], auditor
		if !form.fields.Has("once") {
			t.Errorf("%s has no token", action)
		}
		var answers [2]harness.Response
		var clicks sync.WaitGroup
		for i := range answers {
			clicks.Go(func() { answers[i] = v.admin.Visit(http.MethodPost, action, form.fields) })
		}
		clicks.Wait()
		changes := func() int {
			return len(slices.DeleteFunc(observer.Events(""), func(e audit.Event) bool {
				return e.ActorID == nil || e.Action == audit.KubeRequest
			}))
		}
		before := changes()
		for _, again := range []harness.Response{answers[1], v.admin.Visit(http.MethodPost, action, form.fields)} {
			if again.Status != answers[0].Status || leadsTo(again) != leadsTo(answers[0]) {
				t.Errorf("%s answered %d, and then %d", action, answers[0].Status, again.Status)
			}
		}
		if changes() != before || answers[0].Status < http.StatusMultipleChoices {
			t.Errorf("%s acted again, or answered %d, which a reload would send again:\n%s",
				action, answers[0].Status, answers[0].Body)
		}
		if answers[0].Status == http.StatusSeeOther {
			acted++
		}
		if opened := v.admin.Visit(http.MethodGet, action, nil); opened.Status == http.StatusMethodNotAllowed {
			t.Errorf("%s cannot be opened", action)
		}
	}
	if acted < 35 {
		t.Errorf("only %d of %d forms were accepted", acted, len(forms))
	}
}

func TestADoubleClickOnASlowLinkWithNoScriptsActsOnceAndShowsASecretOnce(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")
	link := harness.Decode[struct{ URL string }](admin.Create("/tenants/me/invites",
		`{"email":"ana@acme.example","role":"admin"}`)).URL
	b := newTab(t, curfew).follow(link).fill("name", "Ana").fill("password", harness.Password)
	doubleClick := func(text string) {
		at := b.MustElementR("main button", text).MustScrollIntoView().MustShape().OnePointInside()
		must(t, proto.NetworkEnable{}.Call(b))
		must(t, proto.NetworkEmulateNetworkConditions{Latency: 1200, DownloadThroughput: -1, UploadThroughput: -1}.Call(b))
		must(t, proto.EmulationSetScriptExecutionDisabled{Value: true}.Call(b))
		arrived := b.EachEvent(func(*proto.PageFrameNavigated) bool { return true })
		b.Mouse.MustMoveTo(at.X, at.Y).MustClick(proto.InputMouseButtonLeft)
		time.Sleep(100 * time.Millisecond)
		b.Mouse.MustClick(proto.InputMouseButtonLeft)
		arrived()
		must(t, proto.EmulationSetScriptExecutionDisabled{}.Call(b))
		must(t, proto.NetworkEmulateNetworkConditions{DownloadThroughput: -1, UploadThroughput: -1}.Call(b))
		b.MustWaitLoad()
	}
	doubleClick("Make my account")
	b.sees("header", "Ana")

	b.open("/admin/invites").fill("email", "bo@acme.example")
	doubleClick("Invite")
	b.sees("main", "/invite/").MustReload().MustWaitLoad()
	b.sees("main", "shown only once")
	if sent := len(admin.Events(audit.InviteCreate)); sent != 2 {
		t.Errorf("%d invitations", sent)
	}
}

func TestAnOldTabChangesOnlyWhatWasChangedInIt(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).Workspace("acme")
	for page, c := range map[string]struct{ api, elsewhere string }{
		"/account/preferences": {"/me", `"email_notifications":false`},
		"/admin/settings":      {"/tenants/me", `"shell_notices":false`},
	} {
		forms := formsOn(t, page, admin.VisitRaw(http.MethodGet, page, nil).Body)
		old := forms[slices.IndexFunc(forms, func(f *pageForm) bool { return f.action == page })]
		admin.Do(http.MethodPatch, c.api, "{"+c.elsewhere+"}").Want(http.StatusOK)
		old.fields.Set("name", "Renamed")
		admin.Visit(http.MethodPost, page, old.fields).Want(http.StatusSeeOther)
		admin.Get(c.api).Want(http.StatusOK, c.elsewhere, "Renamed")
	}
}

func TestALapsedSignInLeadsBackToTheFormAndADroppedSecretIsAskedForAgain(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin, approval := curfew.Workspace("acme"), "/approvals/"+uuid.NewString()
	for action, page := range map[string]string{
		approval + "/approve": approval, "/oauth/authorize?state=a": "/oauth/authorize?state=a",
	} {
		wantText(t, action, curfew.Stranger().Submit(action).Header.Get("Location"), "/login?next="+url.QueryEscape(page))
	}
	admin.Submit("/admin/sso", "issuer", "?", "client_secret", "hunter2").
		Want(http.StatusUnprocessableEntity, "Type this again").Without("hunter2")
}
