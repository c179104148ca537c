package upstream

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const maxAnswer = 64 << 20

// AccessReviews is where Allows asks.
const AccessReviews = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"

// Get reads the object at path, which may have a query, as Curfew itself.
// A refusal is an *apierrors.StatusError, here and in Send and Delete.
func Get[T any](ctx context.Context, c *Conn, path string) (T, error) {
	return Do[T](ctx, c, Call{Method: http.MethodGet, Path: path})
}

// Send posts or puts an object and returns the cluster's version of it.
func Send[T any](ctx context.Context, c *Conn, method, path string, as *Identity, object T) (T, error) {
	body, err := json.Marshal(object)
	if err != nil {
		return object, err
	}
	return Do[T](ctx, c, Call{Method: method, Path: path, As: as, Body: body})
}

// IsGone holds for the API server's own word that an object does not exist. apierrors.IsNotFound also takes the 404
// that a proxy in front of it gives while the server is away.
func IsGone(err error) bool { return apierrors.ReasonForError(err) == metav1.StatusReasonNotFound }

// Delete removes the object at path. One that is already gone is no error.
func (c *Conn) Delete(ctx context.Context, path string) error {
	_, err := Do[struct{}](ctx, c, Call{Method: http.MethodDelete, Path: path})
	if IsGone(err) {
		return nil
	}
	return err
}

// List reads a whole collection, a page at a time.
func List[T any](ctx context.Context, c *Conn, path string) ([]T, error) {
	var items []T
	for next := ""; ; {
		page, err := Get[struct {
			Metadata metav1.ListMeta `json:"metadata"`
			Items    []T             `json:"items"`
		}](ctx, c, path+"?limit=500&continue="+url.QueryEscape(next))
		if err != nil {
			return nil, err
		}
		items = append(items, page.Items...)
		next = page.Metadata.Continue
		if next == "" {
			return items, nil
		}
	}
}

// Allows asks the cluster whether an identity may do something. It is a self review under
// impersonation, because a SubjectAccessReview would lack the groups that impersonation adds.
func (c *Conn) Allows(
	ctx context.Context, as *Identity, what authorizationv1.SelfSubjectAccessReviewSpec,
) (bool, error) {
	review, err := Send(ctx, c, http.MethodPost, AccessReviews, as,
		authorizationv1.SelfSubjectAccessReview{Spec: what})
	return err == nil && review.Status.Allowed, err
}

// RefusesIdentity tells, of a request that got a 403, whether it is Curfew that may not impersonate. The wording of
// that refusal changes between releases of Kubernetes, so the cluster is asked something that it lets anyone ask.
// A good answer holds for a second.
func (c *Conn) RefusesIdentity(refused *http.Request) bool {
	if time.Since(time.Unix(0, c.impersonated.Load())) < time.Second {
		return false
	}
	ctx, cancel := context.WithTimeout(refused.Context(), 2*time.Second)
	defer cancel()
	as := &Identity{User: refused.Header.Get("Impersonate-User"), Groups: refused.Header["Impersonate-Group"]}
	_, err := Do[struct{}](ctx, c, Call{Method: http.MethodGet, Path: "/api", As: as})
	if !apierrors.IsForbidden(err) {
		c.impersonated.Store(time.Now().UnixNano())
	}
	return apierrors.IsForbidden(err)
}

// Call is a request that Curfew makes. It is in JSON unless it says otherwise.
type Call struct {
	Method, Path        string
	As                  *Identity // nil for Curfew itself
	Body                []byte
	Accept, ContentType string
}

// Do makes a call and reads its answer.
func Do[T any](ctx context.Context, c *Conn, call Call) (answer T, err error) {
	request, err := http.NewRequestWithContext(ctx, call.Method, c.URL.String()+call.Path, bytes.NewReader(call.Body))
	if err != nil {
		return answer, err
	}
	request.Header.Set("Accept", cmp.Or(call.Accept, "application/json"))
	request.Header.Set("Content-Type", cmp.Or(call.ContentType, "application/json"))
	request.Header.Set("User-Agent", "curfew")
	c.setAuthHeaders(request.Header, call.As)
	response, err := c.calls.RoundTrip(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err != nil {
		return answer, err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		// Only a Kubernetes Status is repeated: the address may belong to something that is no cluster.
		var status metav1.Status
		if json.Unmarshal(data, &status) != nil || status.Kind != "Status" {
			status = metav1.Status{Code: int32(response.StatusCode), Message: fmt.Sprintf("HTTP %d", response.StatusCode)}
		}
		return answer, &apierrors.StatusError{ErrStatus: status}
	}
	if json.Unmarshal(data, &answer) != nil {
		return answer, errors.New("the answer is not from a Kubernetes API server")
	}
	return answer, nil
}
