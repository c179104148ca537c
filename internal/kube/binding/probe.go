package binding

import (
	"context"
	"fmt"
	"net/http"

	"github.com/google/uuid"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/input"
)

// probeUser cannot be an account's name, which has a third part.
const probeUser = "curfew:probe"

// CanImpersonate checks that Curfew's credential may act as a user with a group.
func CanImpersonate(ctx context.Context, conn *upstream.Conn) error {
	as := &upstream.Identity{User: probeUser, Groups: []string{Group(uuid.Nil, uuid.Nil, input.WholeCluster)}}
	_, err := conn.Allows(ctx, as, authorizationv1.SelfSubjectAccessReviewSpec{
		NonResourceAttributes: &authorizationv1.NonResourceAttributes{Verb: "get", Path: "/version"},
	})
	return err
}

// CanManage checks that Curfew's credential may do all that this package does. Creation is tried as
// a dry run, because an access review says yes where the real call fails for want of "bind".
func CanManage(ctx context.Context, conn *upstream.Conn) error {
	for _, scope := range []string{input.WholeCluster, "default"} {
		trial := Need{ClusterRole: "view", Namespace: scope}.object(uuid.Nil)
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
