package gateway

import (
	"net/http"
	"strings"

	"github.com/curfew/curfew/internal/kube/upstream"
)

// Request is what a call asks for, as the API server will understand it.
type Request struct {
	upstream.Request
	Command []string // of an exec

	Terminal bool // a shell has one

	impersonates, dryRun bool
}

func readRequest(r *http.Request) Request {
	q := Request{Request: upstream.ReadRequest(r)}
	q.dryRun = !q.Reads && r.URL.Query().Has("dryRun")
	if q.Subresource == "exec" {
		q.Command = r.URL.Query()["command"]
	}
	q.Terminal = q.Shell() && upstream.IsSet(r.URL.Query(), "tty")
	for name := range r.Header {
		q.impersonates = q.impersonates || hasPrefixFold(name, "Impersonate-")
	}
	return q
}

// Discovery holds for what a client asks before its real request: the version, the kinds, their schemas.
func (q Request) Discovery() bool {
	root, _, _ := strings.Cut(strings.TrimPrefix(q.Path, "/"), "/")
	return q.Reads && q.Upgrade == "" && !q.IsResourceRequest && !q.Ambiguous &&
		(root == "api" || root == "apis" || root == "version" || root == "openapi")
}

// Stream holds for a request that stays open until one side ends it.
func (q Request) Stream() bool { return q.WatchOrFollow() || q.EntersPod() }

// OverAllNamespaces holds for a list or a watch that names no namespace.
func (q Request) OverAllNamespaces() bool {
	return q.IsResourceRequest && q.Namespace == "" && q.Subresource == "" && q.Upgrade == "" &&
		(q.Verb == "list" || q.Verb == "watch")
}

// Shell holds for an exec or attach.
func (q Request) Shell() bool { return q.PodSession() && q.Subresource != "portforward" }

// verbs are those that RBAC must allow. A WebSocket session is a GET, for which newer API servers
// demand "create" as well.
func (q Request) verbs() []string {
	if q.PodSession() && q.Verb != "create" {
		return []string{q.Verb, "create"}
	}
	return []string{q.Verb}
}

// needsAuditFirst requests are on record before they are forwarded.
func (q Request) needsAuditFirst() bool { return !q.OnlyViews() }

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

func (q Request) deletes() bool { return q.Verb == "delete" || q.Verb == "deletecollection" }
