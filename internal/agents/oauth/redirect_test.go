package oauth

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var sample = Client{RedirectURIs: []string{
	"https://app.example/back", "http://localhost:8787/back?a=b", "http://[::1]/back", "cursor://app.example/oauth",
}}

func TestWhichRedirectsMayBeRegistered(t *testing.T) {
	if err := checkRedirects(append(sample.RedirectURIs, "com.example.app:/back", "http://127.0.0.1")); err != nil {
		t.Error(err)
	}
	for _, uri := range []string{
		"", "/back", "//app.example", "https:///back", "https:app.example",
		"http://app.example/back", "http://localhost.app.example/",
		"https://trusted.example@app.example/", `https://app.example\.trusted.example/`,
		"https://app.example/#x", "https://аpp.example/",
		"https://%D0%B0pp.example/", "JavaScript:alert(1)", " javascript:alert(1)", "data:text/html,x",
		"https://app.example/" + strings.Repeat("a", maxURI),
	} {
		if checkRedirects([]string{uri}) == nil {
			t.Errorf("%.60q was accepted", uri)
		}
	}
}

func TestOnlyALoopbackPortMayDiffer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		port, extra := rapid.IntRange(1, 65535).Draw(t, "port"), rapid.StringN(1, 5, -1).Draw(t, "extra")
		for uri, want := range map[string]bool{
			fmt.Sprintf("http://localhost:%d/back?a=b", port):         true,
			fmt.Sprintf("http://[::1]:%d/back", port):                 true,
			fmt.Sprintf("http://127.0.0.1:%d/back?a=b", port):         false,
			fmt.Sprintf("https://localhost:%d/back?a=b", port):        false,
			fmt.Sprintf("https://app.example:%d/back", port):          false,
			fmt.Sprintf("http://localhost:%d/back?a=b", port) + extra: false,
			"https://app.example/back" + extra:                        false,
		} {
			if _, got := sample.redirect(uri); got != want {
				t.Fatalf("%q: %t", uri, got)
			}
		}
	})
}

func FuzzRedirect(f *testing.F) {
	for _, seed := range append(sample.RedirectURIs, "http://localhost:1@app.example/back?a=b") {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, uri string) {
		if to, ok := sample.redirect(uri); ok && !slices.Contains(sample.RedirectURIs, uri) {
			if host := to.Hostname(); to.Scheme != "http" || to.Path != "/back" || host != "localhost" && host != "::1" {
				t.Fatalf("%q goes to %s", uri, to)
			}
		}
	})
}
