package gateway

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
	"k8s.io/apimachinery/pkg/util/sets"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"
)

var parser = apirequest.RequestInfoFactory{
	APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api"),
}

// Request is what a call asks for, as the API server will understand it.
type Request struct {
	apirequest.RequestInfo
	Upgrade string   // the protocol that the caller wants to switch to, if any
	Command []string // of an exec

	reads, follows, ambiguous, impersonates, dryRun bool
}

func readRequest(r *http.Request) Request {
	info, err := parser.NewRequestInfo(r)
	q := Request{RequestInfo: *info, reads: r.Method == http.MethodGet || r.Method == http.MethodHead}
	q.ambiguous = err != nil || q.ambiguousPath(r.URL)
	if httpguts.HeaderValuesContainsToken(r.Header["Connection"], "upgrade") {
		q.Upgrade = r.Header.Get("Upgrade")
	}
	q.dryRun = !q.reads && r.URL.Query().Has("dryRun")
	switch q.Subresource {
	case "exec":
		q.Command = r.URL.Query()["command"]
	case "log":
		q.follows = r.URL.Query().Has("follow")
	}
	for name := range r.Header {
		q.impersonates = q.impersonates || hasPrefixFold(name, "Impersonate-")
	}
	return q
}

// ambiguousPath holds for a path that would name something else once cleaned or split before decoding,
// as a load balancer in front of the cluster may do. What follows /proxy/ is the pod's business, unless
// it climbs out.
func (q Request) ambiguousPath(u *url.URL) bool {
	if !strings.HasPrefix(u.Path, "/") {
		return true
	}
	segments := strings.Split(strings.TrimSuffix(u.Path, "/"), "/")[1:]
	if slices.Contains(segments, ".") || slices.Contains(segments, "..") {
		return true
	}
	checked := len(segments)
	if q.Subresource == "proxy" {
		checked = strings.Count(strings.Trim(u.Path, "/"), "/") + 1 - len(q.Parts[3:])
	}
	if slices.Contains(segments[:checked], "") {
		return true
	}
	// Without RawPath nothing was escaped that need not be, so no slash was.
	if u.RawPath != "" {
		sent := strings.Split(u.EscapedPath(), "/")[1:]
		return slices.ContainsFunc(sent[:min(checked, len(sent))], func(s string) bool {
			return strings.Contains(strings.ToUpper(s), "%2F")
		})
	}
	return false
}

// Discovery holds for what a client asks before its real request: the version, the kinds, their schemas.
func (q Request) Discovery() bool {
	root, _, _ := strings.Cut(strings.TrimPrefix(q.Path, "/"), "/")
	return q.reads && q.Upgrade == "" && !q.IsResourceRequest && !q.ambiguous &&
		(root == "api" || root == "apis" || root == "version" || root == "openapi")
}

// Stream holds for a request that stays open until one side ends it.
func (q Request) Stream() bool { return q.feed() || q.entersPod() }

func (q Request) feed() bool { return (q.Verb == "watch" || q.follows) && !q.entersPod() }

func (q Request) entersPod() bool {
	return q.Upgrade != "" || q.Verb == "proxy" || q.Subresource == "proxy" || q.podSession()
}

// Shell holds for an exec or attach.
func (q Request) Shell() bool { return q.podSession() && q.Subresource != "portforward" }

// verbs are those that RBAC must allow. A WebSocket session is a GET, for which newer API servers
// demand "create" as well.
func (q Request) verbs() []string {
	if q.podSession() && q.Verb != "create" {
		return []string{q.Verb, "create"}
	}
	return []string{q.Verb}
}

func (q Request) podSession() bool {
	return q.is("pods") && (q.Subresource == "exec" || q.Subresource == "attach" || q.Subresource == "portforward")
}

// sensitive requests are on record before they are forwarded.
func (q Request) sensitive() bool { return !q.reads || q.entersPod() || q.is("secrets") }

func (q Request) mintsToken() bool { return q.is("serviceaccounts") && q.Subresource == "token" }

func (q Request) is(coreResource string) bool { return q.APIGroup == "" && q.Resource == coreResource }

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}
