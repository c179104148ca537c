package upstream

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"
)

var parser = apirequest.RequestInfoFactory{
	APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api"),
}

// Request is what a call asks for, as the API server will understand it. The gateway and the connector each read it.
type Request struct {
	apirequest.RequestInfo
	Upgrade   string // the protocol that the caller wants to switch to, if any
	Reads     bool   // it is a GET or a HEAD
	Ambiguous bool   // its path cannot be trusted to mean one thing
	// Excluded are the namespaces that the gateway has taken out of a list or a watch over all of them.
	Excluded []string

	follows, hasBody bool
}

// ReadRequest takes a request whose path is one on the cluster.
func ReadRequest(r *http.Request) Request {
	info, err := parser.NewRequestInfo(r)
	q := Request{RequestInfo: *info, Reads: r.Method == http.MethodGet || r.Method == http.MethodHead}
	q.Ambiguous = err != nil || q.ambiguousPath(r.URL)
	if httpguts.HeaderValuesContainsToken(r.Header["Connection"], "upgrade") {
		q.Upgrade = r.Header.Get("Upgrade")
	}
	q.hasBody = r.ContentLength != 0
	q.follows = q.Subresource == "log" && IsSet(r.URL.Query(), "follow")
	return q
}

// IsSet reads a boolean as the API server does.
func IsSet(options url.Values, name string) bool {
	return options.Has(name) && options.Get(name) != "0" && !strings.EqualFold(options.Get(name), "false")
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

// UnknownUpgrade holds for any upgrade but Kubernetes' own two. h2c, for one, would carry further requests unchecked.
func (q Request) UnknownUpgrade() bool {
	return q.Upgrade != "" && !strings.EqualFold(q.Upgrade, "websocket") && !strings.EqualFold(q.Upgrade, "SPDY/3.1")
}

// WatchOrFollow holds for a watch or a followed log.
func (q Request) WatchOrFollow() bool { return (q.Verb == "watch" || q.follows) && !q.EntersPod() }

// EntersPod holds for an upgrade, a proxy or a session.
func (q Request) EntersPod() bool {
	return q.Upgrade != "" || q.Verb == "proxy" || q.Subresource == "proxy" || q.PodSession()
}

// PodSession holds for an exec, attach or port-forward.
func (q Request) PodSession() bool {
	return q.Is("pods") && (q.Subresource == "exec" || q.Subresource == "attach" || q.Subresource == "portforward")
}

// Is reports whether the request is about a resource of the core group.
func (q Request) Is(coreResource string) bool { return q.APIGroup == "" && q.Resource == coreResource }

// OnlyViews holds for a read that shows no Secret and enters no pod.
func (q Request) OnlyViews() bool { return q.Reads && !q.Is("secrets") && !q.EntersPod() }

// Evicts holds for the call with which a drain removes a pod.
func (q Request) Evicts() bool {
	return q.Is("pods") && q.Subresource == "eviction" && q.Verb == "create"
}

// MintsToken holds for a TokenRequest.
func (q Request) MintsToken() bool { return q.Is("serviceaccounts") && q.Subresource == "token" }

// ReadsAllSecrets holds for a list or a watch of Secrets over all namespaces.
func (q Request) ReadsAllSecrets() bool { return q.Namespace == "" && q.Is("secrets") }

// ViaNodeProxy holds for a call that the API server passes to a kubelet, which serves every pod on its node.
func (q Request) ViaNodeProxy() bool {
	return q.Is("nodes") && (q.Subresource == "proxy" || q.Verb == "proxy")
}

// ExecsViaNodeProxy holds for a call through a node's proxy that could run a command in any pod on that node. A kubelet
// hands even a plain GET of its exec path to the container runtime, before it looks for an upgrade.
func (q Request) ExecsViaNodeProxy() bool {
	return q.ViaNodeProxy() && (!q.Reads || q.Upgrade != "" || isShellRoute(q.kubeletRoute()))
}

// KubeletShell holds for those calls that do run one, past the pod's own exec.
func (q Request) KubeletShell() bool {
	return q.ExecsViaNodeProxy() && slices.ContainsFunc(q.Parts, isShellRoute)
}

func isShellRoute(segment string) bool {
	return segment == "exec" || segment == "attach" || segment == "run"
}

// kubeletRoute is the first segment of the path that a node's proxy passes on.
func (q Request) kubeletRoute() string {
	const resourceAndName = 2
	for i, part := range q.Parts {
		if i >= resourceAndName && part != "proxy" && part != "" {
			return part
		}
	}
	return ""
}

// RequestFromReview is the request that an access review asks about.
func RequestFromReview(what authorizationv1.ResourceAttributes) Request {
	return Request{
		RequestInfo: apirequest.RequestInfo{
			IsResourceRequest: true, Verb: what.Verb, APIGroup: what.Group, APIVersion: what.Version,
			Resource: what.Resource, Subresource: what.Subresource, Namespace: what.Namespace, Name: what.Name,
		},
		Reads: what.Verb == "get" || what.Verb == "list" || what.Verb == "watch",
	}
}
