package binding

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/google/uuid"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/kube/upstream"
)

// GroupClient calls a cluster with one grant's group, under a user name that says what it is.
type GroupClient struct {
	conn *upstream.Conn
	as   *upstream.Identity
}

// GroupClient puts a need's binding in place for a call in a namespace, even if its grants are over. That gives nobody
// more than a live grant for the same need does, and the next sync prunes it. The error is NotFound if the namespace
// is gone, and Forbidden if a list does not reach it. reached says that the list is known to have reached it once, so
// that it counts even if it has since been protected; the gateway does not send a list's group there.
func (s *Service) GroupClient(
	ctx context.Context, clusterID uuid.UUID, need Need, namespace string, reached bool,
) (GroupClient, error) {
	cluster, conn, err := s.open(ctx, clusterID)
	if err != nil {
		return GroupClient{}, err
	} else if cluster.Withheld {
		return GroupClient{}, errors.New("nothing is sent to this cluster")
	}
	want := need.object(clusterID)
	if scope.IsList(need.Namespace) {
		if reached {
			cluster.Protected = nil
		}
		if !cluster.admits(need, namespace) {
			return GroupClient{}, apierrors.NewForbidden(schema.GroupResource{}, "",
				errors.New("the grant does not reach there"))
		}
		want = need.member(clusterID, listKey(need.Namespace), namespace)
	}
	changed, err := apply(ctx, conn, want)
	if err == nil && changed {
		role, _ := clusterRole(ctx, conn, need.ClusterRole) // without it the next call is refused
		awaitAuthorizer(ctx, conn, want, role)
	}
	as := &upstream.Identity{User: User(cluster.TenantSlug, "cleanup"), Groups: []string{want.Subjects[0].Name}}
	return GroupClient{conn, as}, err
}

// Get reads an object as JSON.
func (c GroupClient) Get(ctx context.Context, path string) ([]byte, error) {
	return upstream.Do[json.RawMessage](ctx, c.conn, upstream.Call{Method: http.MethodGet, Path: path, As: c.as})
}

// Metadata reads an object without its content, so that a Secret's values stay in the cluster.
func (c GroupClient) Metadata(ctx context.Context, path string) (metav1.ObjectMeta, error) {
	found, err := upstream.Do[metav1.PartialObjectMetadata](ctx, c.conn, upstream.Call{
		Method: http.MethodGet, Path: path, As: c.as, Accept: "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1",
	})
	return found.ObjectMeta, err
}

// Delete removes an object, and never a later one of its name. A binding that waits for a finalizer would go on giving
// access, so those are taken off.
func (c GroupClient) Delete(ctx context.Context, path string, object metav1.ObjectMeta) error {
	call := upstream.Call{Method: http.MethodDelete, Path: path, As: c.as}
	call.Body = fmt.Appendf(nil, `{"preconditions":{"uid":%q}}`, object.UID)
	left, err := upstream.Do[metav1.PartialObjectMetadata](ctx, c.conn, call)
	if err == nil && len(left.Finalizers) > 0 {
		call.Method, call.ContentType = http.MethodPatch, string(types.MergePatchType)
		call.Body = fmt.Appendf(nil, `{"metadata":{"uid":%q,"finalizers":null}}`, object.UID)
		_, err = upstream.Do[struct{}](ctx, c.conn, call)
	}
	if upstream.IsGone(err) {
		return nil
	}
	return err
}
