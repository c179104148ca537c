package harness

import (
	"html"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/curfew/curfew/handlers/web"
)

// Visit asks for a page as a browser with the client's sign-in would, and follows no redirect.
// The answer's entities are decoded, so that tests look for text as people read it; see VisitRaw.
func (c *Client) Visit(method, path string, form url.Values) Response {
	c.curfew.t.Helper()
	answer := c.VisitRaw(method, path, form)
	answer.Body = html.UnescapeString(answer.Body)
	return answer
}

// VisitRaw is Visit with the HTML as it was sent.
func (c *Client) VisitRaw(method, path string, form url.Values) Response {
	t := c.curfew.t
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method,
		"http://"+c.curfew.Addr+path, strings.NewReader(form.Encode()))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Accept", "text/html")
	if c.caller != nil {
		request.AddCookie(c.Cookie())
	}
	return Send(t, plain, request)
}

// Page is Visit for a GET that must answer 200 and hold each of the texts.
func (c *Client) Page(path string, texts ...string) Response {
	c.curfew.t.Helper()
	return c.Visit(http.MethodGet, path, nil).Want(http.StatusOK, texts...)
}

// Submit posts a form given as name, value, name, value.
func (c *Client) Submit(path string, fields ...string) Response {
	c.curfew.t.Helper()
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}
	return c.Visit(http.MethodPost, path, form)
}

// Cookie is what a browser with the client's sign-in would hold.
func (c *Client) Cookie() *http.Cookie {
	provedAt := c.curfew.Clock.Now()
	if c.stale {
		provedAt = time.Time{}
	}
	cookie, err := web.SessionCookie(c.curfew.Keys, c.curfew.URL(), c.caller.SignInID, provedAt)
	if err != nil {
		c.curfew.t.Fatal(err)
	}
	return cookie
}
