package kubecluster

import (
	"context"
	"errors"
	"net/http"
	"os"
	"reflect"
	"slices"

	"github.com/golang-jwt/jwt/v5"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

const clusterRoles = "/apis/rbac.authorization.k8s.io/v1/clusterroles"

// RunsDeployments is false without kube-controller-manager: a Deployment then gets no pods.
func (c *Cluster) RunsDeployments() bool { return c.programs.ControllerManager != "" }

// startControllers runs kube-controller-manager or, without one, does the jobs that Curfew depends on.
func (c *Cluster) startControllers(ctx context.Context) error {
	if c.programs.ControllerManager == "" {
		control(ctx, c, clusterRoles, c.aggregate)
		control(ctx, c, "/api/v1/secrets", c.fillToken)
		control(ctx, c, "/api/v1/namespaces", c.finalise)
		return nil
	}
	if err := os.WriteFile(c.file("controllers.yaml"),
		[]byte(Kubeconfig(c.URL, c.CA, c.controllersToken())), 0o600); err != nil {
		return err
	}
	return c.spawn(c.programs.ControllerManager, "--kubeconfig=controllers.yaml",
		"--leader-elect=false", "--secure-port=0",
		"--controllers=clusterrole-aggregation,serviceaccount-token,namespace,deployment,replicaset",
		"--service-account-private-key-file=signer.pem", "--root-ca-file=cert.pem",
		"--kube-api-qps=500", "--kube-api-burst=500")
}

// rolesAggregated looks at admin, which gets view's rules last, by way of edit.
func (c *Cluster) rolesAggregated(ctx context.Context) error {
	var admin rbacv1.ClusterRole
	if err := c.Do(ctx, http.MethodGet, clusterRoles+"/admin", nil, &admin); err != nil {
		return err
	}
	for _, resource := range []string{"pods/log", "pods/exec"} {
		if !slices.ContainsFunc(admin.Rules, func(r rbacv1.PolicyRule) bool {
			return slices.Contains(r.Resources, resource)
		}) {
			return errors.New("the admin role has no rule for " + resource)
		}
	}
	return nil
}

func (c *Cluster) aggregate(ctx context.Context, changed *rbacv1.ClusterRole) error {
	if changed.AggregationRule == nil {
		return nil
	}
	var all rbacv1.ClusterRoleList
	if err := c.Do(ctx, http.MethodGet, clusterRoles, nil, &all); err != nil {
		return err
	}
	for _, role := range all.Items {
		if role.AggregationRule == nil {
			continue
		}
		var rules []rbacv1.PolicyRule
		for _, part := range all.Items {
			if slices.ContainsFunc(role.AggregationRule.ClusterRoleSelectors, func(s metav1.LabelSelector) bool {
				return labels.SelectorFromSet(s.MatchLabels).Matches(labels.Set(part.Labels))
			}) {
				rules = append(rules, part.Rules...)
			}
		}
		if !reflect.DeepEqual(rules, role.Rules) {
			role.Rules = rules
			if err := c.Do(ctx, http.MethodPut, clusterRoles+"/"+role.Name, role, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Cluster) fillToken(ctx context.Context, secret *corev1.Secret) error {
	if secret.Type != corev1.SecretTypeServiceAccountToken || len(secret.Data["token"]) > 0 {
		return nil
	}
	base, name := "/api/v1/namespaces/"+secret.Namespace, secret.Annotations[corev1.ServiceAccountNameKey]
	var account corev1.ServiceAccount
	if err := c.Do(ctx, http.MethodGet, base+"/serviceaccounts/"+name, nil, &account); err != nil {
		return err
	}
	const claim = "kubernetes.io/serviceaccount/"
	token, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.MapClaims{
		"iss": "kubernetes/serviceaccount", "sub": "system:serviceaccount:" + secret.Namespace + ":" + name,
		claim + "namespace": secret.Namespace, claim + "secret.name": secret.Name,
		claim + "service-account.name": name, claim + "service-account.uid": account.UID,
	}).SignedString(c.identity.tokenKey)
	if err != nil {
		return err
	}
	secret.Data = map[string][]byte{"token": []byte(token), "ca.crt": c.CA, "namespace": []byte(secret.Namespace)}
	return c.Do(ctx, http.MethodPut, base+"/secrets/"+secret.Name, secret, nil)
}

// finalise empties a deleted namespace of the kinds that tests put there, and lets it go.
func (c *Cluster) finalise(ctx context.Context, namespace *corev1.Namespace) error {
	if namespace.DeletionTimestamp == nil {
		return nil
	}
	core, rbac := "/api/v1/namespaces/"+namespace.Name, "/apis/rbac.authorization.k8s.io/v1/namespaces/"+namespace.Name
	for _, collection := range []string{core + "/pods", core + "/secrets", core + "/configmaps", core +
		"/serviceaccounts", rbac + "/roles", rbac + "/rolebindings"} {
		if err := c.Do(ctx, http.MethodDelete, collection, nil, nil); err != nil {
			return err
		}
	}
	namespace.Spec.Finalizers = nil
	return c.Do(ctx, http.MethodPut, core+"/finalize", namespace, nil)
}
