package e2e

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"

	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

// watchNotifications keeps the real notifications that a page makes where the test can reach them, and lets the test
// move the page's clock along with the server's.
const watchNotifications = `window.shown = [];
window.Notification = class extends Notification {
  constructor(...given) { super(...given); shown.push(this); }
};
window.passed = 0;
const realNow = Date.now;
Date.now = () => realNow() + passed;`

func TestDesktopNotificationsComeOncePerThresholdAcrossTabs(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	g := s.grant("developer", "80m")
	first := newTab(t, s.curfew)
	chromium := first.Browser()
	must(t, proto.BrowserGrantPermissions{
		Permissions:      []proto.BrowserPermissionType{proto.BrowserPermissionTypeNotifications},
		BrowserContextID: chromium.BrowserContextID,
	}.Call(chromium))
	second := tab{
		t: t, curfew: s.curfew, Page: world.Must(chromium.Page(proto.TargetCreateTarget{})).Context(first.GetContext()),
	}
	tabs := []tab{first, second}
	for _, b := range tabs {
		b.MustEvalOnNewDocument(watchNotifications)
	}
	first.MustActivate()
	first.signIn("ana@acme.example").MustElement("#bell summary").MustClick()
	first.MustElementR("#bell button", "Turn on desktop").MustClick()
	first.MustElementR("#bell button", "Turn off desktop")
	second.open("/requests")

	// leave moves every clock on until so much of the grant is left, and waits for the tabs to have shown so many.
	leave := func(left time.Duration, want int) (shown []string) {
		t.Helper()
		step := g.EndsAt.Add(-left).Sub(s.curfew.Clock.Now())
		s.curfew.Clock.Advance(step)
		for _, b := range tabs {
			b.MustEval(`ms => passed += ms`, step.Milliseconds())
		}
		harness.Eventually(t, "a notification", func() bool {
			shown = nil
			for _, b := range tabs {
				for _, body := range b.MustEval(`() => shown.map(n => n.body)`).Arr() {
					shown = append(shown, body.Str())
				}
			}
			return len(shown) >= want
		})
		world.Equal(t, fmt.Sprint("notifications with ", left, " left"), len(shown), want)
		return shown
	}
	wantWithin(t, "the first", leave(19*time.Minute, 1)[0], "min: developer on")
	leave(4*time.Minute, 2)

	opened := first.MustWaitOpen()
	world.Must(first.Evaluate(rod.Eval(`() => shown.at(-1).dispatchEvent(new Event("click"))`).ByUser()))
	more := tab{t: t, curfew: s.curfew, Page: opened()}
	more.MustElementR("h1", "Ask for more time")
	more.MustClose()

	first.MustClose()
	tabs = tabs[1:]
	if body := leave(58*time.Second, 1)[0]; !regexp.MustCompile(`in \d+ s`).MatchString(body) {
		t.Errorf("the tab that took over said %q", body)
	}
}
