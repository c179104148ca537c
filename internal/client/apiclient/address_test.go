package apiclient

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAddressesAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]Address{
		"curfew.example.com":                           {URL: "https://curfew.example.com"},
		" HTTPS://Curfew.Example.com:443/ \r\n":        {URL: "https://curfew.example.com"},
		"curfew.example.com:8443/":                     {URL: "https://curfew.example.com:8443"},
		"https://curfew.example.com/login?tenant=Acme": {URL: "https://curfew.example.com", Tenant: "acme"},
		"localhost:8080":                               {URL: "http://localhost:8080"},
		"[::1]:8080":                                   {URL: "http://[::1]:8080"},
		"https://127.0.0.1:8080":                       {URL: "https://127.0.0.1:8080"},
		"localhost.example.com":                        {URL: "https://localhost.example.com"},
		"":                                             {},
		"ftp://example.com":                            {},
		"https://ana:hunter2@example.com":              {},
		"two words":                                    {},
	} {
		got, err := ParseAddress(typed)
		if got != want || (err == nil) != (want.URL != "") || got.URL != "" && got.Exposed() ||
			err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %+v, %v; want %+v", typed, got, err, want)
		}
	}
	if !(Address{URL: "http://10.0.0.1"}).Exposed() {
		t.Error("plain HTTP across a network passes for safe")
	}
}

func TestASavedSignInIsFoundByItsAddress(t *testing.T) {
	store := Store{t.TempDir()}
	rapid.Check(t, func(r *rapid.T) {
		a, err := ParseAddress(
			rapid.StringMatching(`(https?://)?([a-zA-Zñ][a-z.-]{0,12}|\[::1\])(:[1-9][0-9]{0,3})?/?`).Draw(r, "url"),
		)
		a.Tenant = rapid.StringMatching(`[a-z][a-z0-9-]{0,9}`).Draw(r, "tenant")
		if err != nil || store.Save(t.Context(), SignIn{Server: &Server{URL: a.URL}, Tenant: a.Tenant}) != nil {
			r.Fatalf("cannot save %+v: %v", a, err)
		}
		if found, err := store.List(a); err != nil || len(found) != 1 || found[0] != a {
			r.Fatalf("saved %+v, found %+v, %v", a, found, err)
		}
	})
}

func FuzzParseAddress(f *testing.F) {
	for _, seed := range []string{"example.com", "http://[::1]:80/x?tenant=a", "a:443:443", "%"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		if first, err := ParseAddress(typed); err == nil {
			if again, err := ParseAddress(first.URL); err != nil || again.URL != first.URL {
				t.Errorf("%q reads as %q, and that as %q, %v", typed, first.URL, again.URL, err)
			}
		}
	})
}
