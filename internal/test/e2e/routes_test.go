package e2e

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

// audience is who may use a route.
type audience int

const (
	everyone  audience = iota
	keyed              // takes a credential of its own, and no sign-in
	signedIn           // any account, for its own things
	overseers          // admins and auditors
	admins
)

// route is one row of the table. In path and body, {name} is the id of the victim's thing of that name.
// A path that holds one is a 404 for anyone whose thing it is not.
type route struct {
	method, path string
	who          audience
	body         string // JSON, or an encoded form for a page
}

// area is some routes, and how to make the things that they name.
type area struct {
	pages, api []route
	furnish    func(v *victim)
}

// areas is the whole table.
func areas() []area {
	return []area{accessArea(), peopleArea(), requestsArea(), knowledgeArea(), terminalArea(), signOnArea(), agentsArea()}
}

// mark is in the name of everything that the victim owns.
const mark = "zzvictim"

// victim is the workspace that the others try to reach.
type victim struct {
	t      *testing.T
	curfew *harness.Curfew
	admin  *harness.Client
	ids    map[string]string
}

var (
	firstID     = regexp.MustCompile(`"id":"([0-9a-f-]{36})"`)
	placeholder = regexp.MustCompile(`\{[a-z_-]+\}`)
	parameter   = regexp.MustCompile(`:[a-z_]+`)
)

// keep remembers the first id in an answer.
func (v *victim) keep(name string, answer harness.Response) {
	v.ids[name] = firstID.FindStringSubmatch(answer.Body)[1]
}

// create posts a body, in which {name} stands for an id, and keeps the new thing's.
func (v *victim) create(name, path, body string) {
	v.keep(name, v.admin.Create(v.fill(path), v.fill(body)))
}

func (v *victim) fill(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(name string) string {
		id, known := v.ids[strings.Trim(name, "{}")]
		if !known {
			v.t.Fatalf("nothing furnished %s", name)
		}
		return id
	})
}

func TestEveryRouteKeepsOutThoseItIsNotFor(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	v := &victim{t: t, curfew: curfew, admin: curfew.Workspace(mark), ids: map[string]string{}}
	for _, a := range areas() {
		a.furnish(v)
	}
	w := walker{
		victim: v, outsider: curfew.Workspace("other"),
		member:  v.admin.Colleague("member@example.com", actor.Member),
		auditor: v.admin.Colleague("auditor@example.com", actor.Auditor),
	}
	walked := map[string]bool{}
	for _, a := range areas() {
		for i, r := range slices.Concat(a.pages, a.api) {
			w.walk(r, i < len(a.pages))
			walked[r.method+" "+shape(r.path)] = true
		}
	}
	for _, registered := range curfew.Routes() {
		if !walked[registered.Method+" "+shape(registered.Path)] && registered.Method != echo.RouteNotFound {
			t.Errorf("%s %s is not in the table", registered.Method, registered.Path)
		}
	}
	for _, e := range v.admin.Events("") {
		ownAffair := strings.HasPrefix(string(e.Action), "user.") ||
			e.AccountID != nil && e.ActorID != nil && *e.AccountID == *e.ActorID ||
			e.Action == audit.RecordingOpen && e.Actor == w.auditor.Actor.Handle // which is reading
		if slices.Contains([]string{w.member.Actor.Handle, w.auditor.Actor.Handle}, e.Actor) && !ownAffair ||
			e.Actor == w.outsider.Actor.Handle {
			t.Errorf("%s got to do %s", e.Actor, e.Action)
		}
	}
}

func shape(path string) string {
	path, _, _ = strings.Cut(path, "?")
	return parameter.ReplaceAllString(placeholder.ReplaceAllString(path, "*"), "*")
}

type walker struct {
	*victim
	member, auditor, outsider *harness.Client
}

func (w walker) walk(r route, page bool) {
	ask := func(who string, c *harness.Client, acceptable func(status int) bool) harness.Response {
		if c.Account.Email != "" {
			c = w.curfew.SignIn(c.Account) // some routes end the sign-in that calls them
		}
		var answer harness.Response
		if page {
			form, _ := url.ParseQuery(w.fill(r.body))
			answer = c.Visit(r.method, w.fill(r.path), form)
		} else {
			answer = c.Do(r.method, w.fill(r.path), w.fill(r.body))
		}
		signedOut := r.path == "/logout" && c.Account.Email != ""
		if answer.Status == http.StatusSeeOther && strings.HasPrefix(answer.Header.Get("Location"), "/login") && !signedOut {
			answer.Status = http.StatusUnauthorized
		}
		if !acceptable(answer.Status) {
			w.t.Errorf("%s %s as %s: %d\n%.300s", r.method, r.path, who, answer.Status, answer.Body)
		}
		return answer
	}
	is := func(want int) func(int) bool { return func(got int) bool { return got == want } }
	admitted := func(got int) bool { return got != http.StatusUnauthorized && got != http.StatusForbidden && got < 500 }
	notTheirs := admitted
	if placeholder.MatchString(r.path + r.body) {
		notTheirs = is(http.StatusNotFound)
	}

	stranger, member := is(http.StatusUnauthorized), is(http.StatusForbidden)
	auditor, outsider := member, notTheirs
	switch r.who {
	case everyone:
		stranger, member, auditor, outsider = admitted, admitted, admitted, admitted
	case keyed:
		member, auditor, outsider = stranger, stranger, stranger
	case signedIn:
		member, auditor = notTheirs, notTheirs
		if r.method == http.MethodGet { // what a workspace shares is for all its accounts to read
			member, auditor = admitted, admitted
		}
	case overseers:
		auditor = is(http.StatusOK) // which also shows that the ids are real
	case admins:
	}
	ask("a member", w.member, member)
	ask("an auditor", w.auditor, auditor)
	for who, answer := range map[string]harness.Response{
		"a stranger":                ask("a stranger", w.curfew.Stranger(), stranger),
		"another workspace's admin": ask("another workspace's admin", w.outsider, outsider),
	} {
		if strings.Contains(answer.Body, mark) {
			w.t.Errorf("%s %s shows %s the victim's data", r.method, r.path, who)
		}
	}
}
