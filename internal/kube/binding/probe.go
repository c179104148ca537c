package binding

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/google/uuid"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/input"
)

// probeUser cannot be an account's name, which has a third part.
const probeUser = "curfew:probe"

// ErrIdentityLost is a cluster that did not see the identity which Curfew sent, as behind a proxy that drops the
// Impersonate headers. Every caller would have Curfew's own rights there.
var ErrIdentityLost = errors.New("the identity did not arrive")

// CanImpersonate checks that Curfew's credential may act as a user with groups, and that the cluster then sees them.
func CanImpersonate(ctx context.Context, conn *upstream.Conn, clusterID uuid.UUID) error {
	as := &upstream.Identity{User: probeUser, Groups: []string{
		Group(clusterID, uuid.Nil, input.WholeCluster), Group(clusterID, uuid.Nil, "default"),
	}}
	review, err := upstream.Send(ctx, conn, http.MethodPost, "/apis/authentication.k8s.io/v1/selfsubjectreviews", as,
		authenticationv1.SelfSubjectReview{})
	if apierrors.IsNotFound(err) {
		return seemsImpersonated(ctx, conn, as)
	} else if err != nil {
		return err
	}
	seen := review.Status.UserInfo
	if seen.Username != as.User || !sets.New(seen.Groups...).HasAll(as.Groups...) {
		return fmt.Errorf("%w: the cluster saw %q in the groups %q", ErrIdentityLost, seen.Username, seen.Groups)
	}
	return nil
}

// seemsImpersonated is for Kubernetes before 1.28, which cannot say whom it sees. Curfew's own credential may
// impersonate and the probe may not, so that right tells them apart.
func seemsImpersonated(ctx context.Context, conn *upstream.Conn, as *upstream.Identity) error {
	powerful, err := conn.Allows(ctx, as, authorizationv1.SelfSubjectAccessReviewSpec{
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "impersonate", Resource: "users"},
	})
	if powerful {
		return fmt.Errorf("%w: a user with no role had Curfew's own rights", ErrIdentityLost)
	}
	return err
}

// Fingerprint tells a cluster from every other, whatever its address. It is the UID of the ClusterRole
// cluster-admin, which each API server makes for itself and which Curfew's credential must be able to read anyway.
func Fingerprint(ctx context.Context, conn *upstream.Conn) (string, error) {
	role, err := clusterRole(ctx, conn, "cluster-admin")
	return input.Excerpt(string(role.UID)), err
}

// CanManage checks that Curfew's credential may do all that this package does. Creation is tried as
// a dry run, because an access review says yes where the real call fails for want of "bind".
func CanManage(ctx context.Context, conn *upstream.Conn, clusterID uuid.UUID, limit ceiling.Ceiling) error {
	for scope, roles := range map[string][]string{input.WholeCluster: limit.ClusterWideRoles, "default": limit.Roles} {
		role := slices.Concat(roles, []string{View})[0]
		if limit.Check(role, scope) != nil {
			continue
		}
		trial := Need{ClusterRole: role, Namespace: scope}.object(clusterID)
		if _, err := upstream.Send(ctx, conn, http.MethodPost, collectionOf(trial)+"?dryRun=All", nil, trial); err != nil {
			return err
		}
	}
	bindingVerbs := []string{"get", "list", "update", "delete"}
	for _, rule := range []struct {
		resource string
		verbs    []string
	}{{"rolebindings", bindingVerbs}, {"clusterrolebindings", bindingVerbs}, {"clusterroles", []string{"get"}}} {
		for _, verb := range rule.verbs {
			allowed, err := conn.Allows(ctx, nil, authorizationv1.SelfSubjectAccessReviewSpec{
				ResourceAttributes: &authorizationv1.ResourceAttributes{
					Verb: verb, Group: rbacv1.GroupName, Resource: rule.resource,
				},
			})
			if err != nil {
				return err
			}
			if !allowed {
				return fmt.Errorf("forbidden: %s %s", verb, rule.resource)
			}
		}
	}
	return nil
}
