package gateway

import (
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func read(method, target string) (q Request, u *url.URL, ok bool) {
	u, err := url.ParseRequestURI(target)
	if err != nil {
		return q, nil, false
	}
	return readRequest(&http.Request{Method: method, URL: u}), u, true
}

func TestKindsOfRequest(t *testing.T) {
	const pods = "/api/v1/namespaces/apps/pods"
	for request, want := range map[string]string{
		"GET /apis/apps/v1":                       "discovery",
		"GET /openapi/v3/apis/apps/v1?hash=A":     "discovery",
		"GET /version/":                           "discovery",
		"GET /versions":                           "",
		"GET /metrics":                            "",
		"GET " + pods:                             "",
		"GET " + pods + "/web/log":                "",
		"GET /apis/example.com/v1/secrets":        "",
		"GET " + pods + "?watch=1":                "stream",
		"GET /api/v1/watch/pods":                  "stream",
		"GET " + pods + "/web/log?follow=true":    "stream",
		"GET /api/v1/secrets":                     "sensitive",
		"HEAD /api/v1/namespaces/apps/secrets/db": "sensitive",
		"DELETE " + pods:                          "sensitive",
		"OPTIONS /api":                            "sensitive",
		"GET /api/v1/watch/secrets":               "stream sensitive",
		"GET " + pods + "/web/attach":             "stream sensitive",
		"GET /api/v1/nodes/one/proxy/pods":        "stream sensitive",
	} {
		method, target, _ := strings.Cut(request, " ")
		q, _, _ := read(method, target)
		var kinds []string
		for i, is := range []bool{q.Discovery(), q.Stream(), q.needsAuditFirst()} {
			if is {
				kinds = append(kinds, []string{"discovery", "stream", "sensitive"}[i])
			}
		}
		if got := strings.Join(kinds, " "); got != want {
			t.Errorf("%s is %q, want %q", request, got, want)
		}
	}
}

// sameToEveryServer fails if a path is let through that names something else to a server which cleans
// it, or which splits it before decoding.
func sameToEveryServer(t rapid.TB, target string) {
	q, u, ok := read(http.MethodGet, target)
	if !ok || q.Ambiguous {
		return
	}
	segments := strings.Split(u.EscapedPath(), "/")
	for i, segment := range segments {
		decoded, _ := url.PathUnescape(segment)
		segments[i] = strings.ReplaceAll(decoded, "/", "%2F")
	}
	for _, reading := range []string{path.Clean(u.Path), strings.Join(segments, "/")} {
		other := readRequest(&http.Request{Method: http.MethodGet, URL: &url.URL{Path: reading, RawQuery: u.RawQuery}})
		if other.IsResourceRequest != q.IsResourceRequest ||
			(q.IsResourceRequest && *other.accessReviewSpec(other.Verb).ResourceAttributes !=
				*q.accessReviewSpec(q.Verb).ResourceAttributes) {
			t.Fatalf("%s is %+v, but as %s it is %+v", target, q.RequestInfo, reading, other.RequestInfo)
		}
	}
}

func TestAPathThatIsLetThroughMeansTheSameToEveryServer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		segments := []string{
			"", "api", "v1", "namespaces", "apps", "pods", "web", "proxy", "x",
		}[:rapid.IntRange(1, 9).Draw(t, "length")]
		for range rapid.IntRange(0, 3).Draw(t, "edits") {
			at := rapid.IntRange(0, len(segments)-1).Draw(t, "at")
			segments[at] += rapid.SampledFrom([]string{
				"/", "/.", "/..", "/%2e%2E", "%2Fsecrets", "%2f..", "/watch", "%252F",
			}).Draw(t, "suffix")
		}
		sameToEveryServer(t, strings.Join(segments, "/"))
	})
}

func FuzzPath(f *testing.F) {
	for _, seed := range []string{
		"/", "*", "//", "/api/v1/nodes/a/proxy//b%2F", "/api/v1/nodes/a%2Fproxy/",
		"/api/v1/nodes/a/proxy///", "/api/v1/proxy/x",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, target string) { sameToEveryServer(t, target) })
}
