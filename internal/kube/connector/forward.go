package connector

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/kube/tunnel"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/input"
)

const maxOwnBody = 64 << 10

// forward takes each request as if whoever runs Curfew were hostile. One with an identity must name this cluster's
// user and groups, and stay out of denied namespaces. One without must be among Curfew's few own calls.
func (c *Connector) forward(w http.ResponseWriter, r *http.Request) {
	inner := tunnel.Unwrap(r)
	var out *http.Request
	var err error
	q := upstream.ReadRequest(inner)
	if inner.Header["Impersonate-User"] == nil {
		out, err = c.asItself(inner, q)
	} else {
		out, err = c.asCaller(inner, q)
	}
	if err != nil {
		c.refuse(w, inner, err)
		return
	}
	response, err := c.cluster.For(q).RoundTrip(out)
	if err != nil {
		tunnel.Fail(w, fmt.Errorf("the connector cannot reach the API server: %w", err))
		return
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusSwitchingProtocols {
		defer context.AfterFunc(r.Context(), func() { _ = response.Body.Close() })()
	} else {
		upstream.DropHopByHop(response.Header)
	}
	if response.StatusCode/100 == 3 && response.Header["Location"] != nil && !c.cluster.RewriteLocation(response) {
		response.Header.Set("Location", "https://elsewhere.invalid/") // which Curfew does not pass on
	}
	tunnel.DropOwnHeaders(response.Header)
	tunnel.Answer(w, r, response)
}

func (c *Connector) asCaller(r *http.Request, q upstream.Request) (*http.Request, error) {
	as := upstream.Identity{User: r.Header.Get("Impersonate-User"), Groups: r.Header["Impersonate-Group"]}
	if err := c.policy.CheckIdentity(as); err != nil {
		return nil, err
	}
	if q.UnknownUpgrade() {
		return nil, errors.New("a connection can be upgraded to WebSocket or SPDY/3.1 only")
	}
	if q.Ambiguous {
		return nil, errors.New("the path is ambiguous")
	}
	if err := c.inReach(r.Context(), q); err != nil {
		return nil, err
	}
	out := c.cluster.Outbound(r.Context(), r, q, as)
	out.Header["X-Forwarded-For"] = r.Header["X-Forwarded-For"] // for the cluster's own audit
	return out, nil
}

func (c *Connector) asItself(r *http.Request, q upstream.Request) (*http.Request, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxOwnBody))
	if err != nil {
		return nil, fmt.Errorf("the call's body did not arrive: %w", err)
	}
	if q.Upgrade != "" {
		return nil, errors.New("a call without an identity must be a plain one")
	}
	body, err = c.policy.CheckOwnCall(r.Method, r.URL.Path, body)
	if err != nil {
		return nil, err
	}
	query := r.URL.Query()
	for name := range query {
		if name != "limit" && name != "continue" && name != "dryRun" {
			delete(query, name)
		}
	}
	target := c.cluster.URL.String() + (&url.URL{Path: r.URL.Path, RawQuery: query.Encode()}).RequestURI()
	out, err := http.NewRequestWithContext(r.Context(), r.Method, target, bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("the call cannot be repeated: %w", err)
	}
	out.Header = http.Header{
		"Accept": {"application/json"}, "Content-Type": {"application/json"}, "User-Agent": {"curfew"},
	}
	return out, nil
}

// inReach keeps a role on the whole cluster to what the ceiling allows in each namespace, which RBAC cannot do.
func (c *Connector) inReach(ctx context.Context, q upstream.Request) error {
	switch limit := c.policy.Ceiling; {
	case q.Namespace != "" && limit.ViewOnly(q.Namespace) && !q.OnlyViews():
		return fmt.Errorf("the namespace %s may only be viewed", input.Excerpt(q.Namespace))
	case q.ReadsAllSecrets() && len(limit.ViewOnlyNamespaces) > 0:
		return errors.New("the Secrets of some namespaces are out of reach, so name one rather than asking for all")
	case q.ExecsViaNodeProxy() && len(limit.ViewOnlyNamespaces) > 0, q.ViaNodeProxy() && len(limit.DenyNamespaces) > 0:
		return errors.New("a node's proxy would reach the pods of every namespace")
	case len(limit.DenyNamespaces) == 0 || !q.IsResourceRequest:
		return nil
	case q.Namespace != "" && limit.Denies(q.Namespace):
		return fmt.Errorf("the namespace %s is out of reach", input.Excerpt(q.Namespace))
	case q.Namespace != "":
		return nil
	}
	namespaced, err := c.livesInNamespaces(ctx, "/"+path.Join(q.APIPrefix, q.APIGroup, q.APIVersion), q.Resource)
	if err != nil {
		return fmt.Errorf("it cannot tell whether that reaches into namespaces: %w", err)
	} else if namespaced {
		return errors.New("some namespaces are out of reach, so name one rather than asking for all")
	}
	return nil
}

func (c *Connector) livesInNamespaces(ctx context.Context, groupVersion, resource string) (bool, error) {
	key := groupVersion + "/" + resource
	if known, found := c.namespaced.Load(key); found {
		return known.(bool), nil
	}
	served, err := upstream.Get[metav1.APIResourceList](ctx, c.cluster, (&url.URL{Path: groupVersion}).EscapedPath())
	at := slices.IndexFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Name == resource })
	if at < 0 {
		if apierrors.IsNotFound(err) {
			err = nil // the API server will say the same to the caller
		}
		return false, err
	}
	// Only Kubernetes' own groups are remembered, since a custom resource can be defined again with another scope.
	if group := path.Base(path.Dir(groupVersion)); !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io") {
		c.namespaced.Store(key, served.APIResources[at].Namespaced)
	}
	return served.APIResources[at].Namespaced, nil
}

func (c *Connector) refuse(w http.ResponseWriter, r *http.Request, why error) {
	c.refusals.Inc()
	c.log.WarnContext(r.Context(), "refused a request", "method", input.Excerpt(r.Method),
		"path", input.Clip(r.URL.Path, 300), "user", input.Excerpt(r.Header.Get("Impersonate-User")), "reason", why)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusForbidden)
	_ = json.NewEncoder(w).Encode(metav1.Status{ // fails only if the link has gone
		TypeMeta: metav1.TypeMeta{Kind: "Status", APIVersion: "v1"}, Status: metav1.StatusFailure,
		Reason: metav1.StatusReasonForbidden, Code: http.StatusForbidden,
		Message: "curfew: the cluster's connector refuses this: " + why.Error(),
	})
}
