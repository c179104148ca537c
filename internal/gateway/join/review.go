package join

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/kube/codec"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/paging"
)

// AmendReview turns the cluster's no to "may I list this everywhere?" into a yes when Answer would answer, and reports
// whether it did. k9s asks that first, and gives up on a no. It also turns a yes into a no where the gateway would
// withhold the role.
func (joiner *Joiner) AmendReview(caller gateway.Caller, x *gateway.Exchange) (amended bool) {
	if x.Request.Path != upstream.AccessReviews || x.Response.StatusCode != http.StatusCreated {
		return false
	}
	var review authorizationv1.SelfSubjectAccessReview
	codec.Amend(x.Response, &review, func() bool {
		what := review.Spec.ResourceAttributes
		if review.Status.Allowed && what != nil && joiner.Gateway.Withholds(x, *what) {
			review.Status = authorizationv1.SubjectAccessReviewStatus{Reason: "your role only views in protected namespaces"}
			return true
		}
		if review.Status.Allowed || what == nil || what.Namespace+what.Subresource+what.Name != "" ||
			what.Verb != "list" && what.Verb != "watch" {
			return false
		}
		if _, names := joiner.readable(x.Context(), caller, *what); len(names) == 0 || len(names) > maxNamespaces ||
			!joiner.inNamespaces(x.Context(), caller, *what) {
			return false
		}
		review.Status = authorizationv1.SubjectAccessReviewStatus{Allowed: true, Reason: "in your own namespaces only"}
		amended = true
		return true
	})
	return amended
}

// inNamespaces reports whether a resource can be joined. A role that allows everything in a namespace is said to
// allow nodes there too, though there are none.
func (joiner *Joiner) inNamespaces(
	ctx context.Context, caller gateway.Caller, what authorizationv1.ResourceAttributes,
) bool {
	versions := []string{"/api/v1"}
	if what.Group != "" {
		group := "/apis/" + url.PathEscape(what.Group)
		versions = paging.Map(discover[metav1.APIGroup](ctx, joiner.Gateway.Transport(caller), group).Versions,
			func(v metav1.GroupVersionForDiscovery) string { return group + "/" + url.PathEscape(v.Version) })
	} else if what.Resource == "namespaces" {
		return true
	}
	for _, version := range versions {
		for _, found := range discover[metav1.APIResourceList](ctx, joiner.Gateway.Transport(caller), version).APIResources {
			if found.Name == what.Resource {
				return found.Namespaced
			}
		}
	}
	return false
}

// discover gives nothing after any failure, and the cluster's own no then stands.
func discover[T any](ctx context.Context, cluster http.RoundTripper, path string) (found T) {
	if r, err := http.NewRequestWithContext(ctx, http.MethodGet, path, nil); err == nil {
		if response, err := cluster.RoundTrip(r); err == nil {
			defer response.Body.Close()
			_ = json.NewDecoder(io.LimitReader(response.Body, 4<<20)).Decode(&found)
		}
	}
	return found
}
