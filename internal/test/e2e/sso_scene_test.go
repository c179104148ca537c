package e2e

import (
	"crypto/tls"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/proto"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/identity/sso"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/idp"
)

// signOnScene is the workspace "acme" and a provider that knows its admin and ana.
type signOnScene struct {
	t        *testing.T
	provider *idp.Provider
	curfew   *harness.Curfew
	admin    *harness.Client
}

func reaching(provider *idp.Provider) harness.Option {
	return func(c *server.Config) { c.AllowedNetworks, c.Roots = []string{"127.0.0.1"}, provider.Roots }
}

func newSignOnScene(t *testing.T) *signOnScene {
	provider := idp.Start(t)
	curfew := harness.Start(t, reaching(provider))
	return signOnFor(t, provider, curfew, curfew.Workspace("acme"))
}

func signOnFor(t *testing.T, provider *idp.Provider, curfew *harness.Curfew, admin *harness.Client) *signOnScene {
	provider.Register(curfew.URL() + "/sso/acme/callback")
	provider.Put(idp.Person{Subject: "boss", Email: "admin@acme.example"})
	provider.Put(idp.Person{Subject: "ana", Email: "Ana@Acme.example"})
	return &signOnScene{t, provider, curfew, admin}
}

func (s *signOnScene) save(settings sso.Settings) {
	s.t.Helper()
	settings.Name, settings.Issuer, settings.ClientID = "Company", s.provider.Issuer, idp.ClientID
	s.admin.Do(http.MethodPut, "/tenants/me/sso", harness.JSON(sso.Draft{
		Settings: settings, ClientSecret: idp.ClientSecret,
	})).Want(http.StatusOK).Without("zz secret")
}

func (s *signOnScene) identity(email string) (found sso.Identity) {
	for _, i := range harness.Decode[struct{ Identities []sso.Identity }](
		s.admin.Get("/tenants/me/sso/identities"),
	).Identities {
		if i.Account == email {
			found = i
		}
	}
	return found
}

// tab accepts the provider's throwaway certificate.
func (s *signOnScene) tab() tab {
	b := newTab(s.t, s.curfew)
	must(s.t, proto.SecuritySetIgnoreCertificateErrors{Ignore: true}.Call(b.Page))
	return b
}

func (b tab) atProvider(subject string) tab {
	return b.fill("username", subject).press("button", "Enter")
}

// visitor is a browser without the weight of one: cookies and redirects.
type visitor struct {
	*signOnScene
	client *http.Client
}

func (s *signOnScene) visitor() visitor {
	jar, err := cookiejar.New(nil)
	must(s.t, err)
	return visitor{s, &http.Client{
		Jar: jar, Transport: &http.Transport{
			TLSClientConfig: &tls.Config{RootCAs: s.provider.Roots}, DisableKeepAlives: true,
		},
	}}
}

func (v visitor) send(method, link string, form io.Reader) harness.Response {
	v.t.Helper()
	request, err := http.NewRequestWithContext(v.t.Context(), method, link, form)
	must(v.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	answer := harness.Send(v.t, v.client, request)
	answer.Body = html.UnescapeString(answer.Body)
	return answer
}

func (v visitor) get(path string) harness.Response {
	v.t.Helper()
	return v.send(http.MethodGet, v.curfew.URL()+path, nil)
}

var tripID = regexp.MustCompile(`name="id" value="([^"]+)"`)

// answer fills in the provider's form, and gives the page where the trip ends.
func (v visitor) answer(form harness.Response, subject string) harness.Response {
	v.t.Helper()
	fields := url.Values{
		"id": {tripID.FindStringSubmatch(form.Want(http.StatusOK, "Enter").Body)[1]}, "username": {subject},
	}
	return v.send(http.MethodPost, v.provider.Issuer+"/login/username", strings.NewReader(fields.Encode()))
}

func (v visitor) signOn(subject string) harness.Response {
	v.t.Helper()
	return v.answer(v.get("/sso/start?tenant=acme"), subject)
}

func (v visitor) signedIn() bool { return v.get("/notifications/bell").Status == http.StatusOK }
