package e2e

import (
	"strings"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"

	"github.com/curfew/curfew/internal/test/testkit/browser"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

// tab is Chromium on a Curfew, with cookies of its own.
type tab struct {
	*rod.Page
	t      *testing.T
	curfew *harness.Curfew
}

func newTab(t *testing.T, curfew *harness.Curfew) tab {
	return tab{t: t, curfew: curfew, Page: browser.Page(t)}
}

func (b tab) signIn(email string) tab {
	return b.open("/login").fill("email", email).fill("password", harness.Password).press("main button", "Sign in")
}

// follow opens a whole address, such as one from an e-mail.
func (b tab) follow(link string) tab { return b.open(strings.TrimPrefix(link, b.curfew.URL())) }

func (b tab) choose(name, text string) tab {
	b.MustElement("select[name=" + name + "]").MustSelect(text)
	return b
}

func (b tab) open(path string) tab {
	b.MustNavigate(b.curfew.URL() + path).MustWaitLoad()
	return b
}

func (b tab) fill(name, value string) tab {
	b.MustElement("[name=" + name + "]").MustSelectAllText().MustInput(value)
	return b
}

// press returns once another document has loaded. Rod's own wait can take the old one's falling idle for that.
func (b tab) press(selector, text string) tab {
	arrived := b.EachEvent(func(e *proto.PageFrameNavigated) bool { return e.Frame.ParentID == "" })
	b.MustElementR(selector, text).MustClick()
	arrived()
	b.MustWaitLoad()
	return b
}

func (b tab) confirm(verb string) tab {
	b.MustElementR("button[popovertarget]", verb).MustClick()
	return b.press(":popover-open .btn-danger", verb)
}

func (b tab) sees(selector string, texts ...string) tab {
	b.t.Helper()
	b.MustElement(selector)
	shown := b.MustEval(`selector => document.querySelector(selector).innerText`, selector).Str()
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			b.t.Fatalf("%s lacks %q:\n%s", selector, text, shown)
		}
	}
	return b
}
