apiVersion: v1
kind: Namespace
metadata:
  name: curfew-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: curfew
  namespace: curfew-system
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata:
  name: curfew-token
  namespace: curfew-system
  annotations:
    kubernetes.io/service-account.name: curfew
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: curfew-gateway
rules:
  - apiGroups: [""]
    resources: [users, groups]
    verbs: [impersonate]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings, clusterrolebindings]
    verbs: [get, list, create, update, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    verbs: [get, bind]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: curfew-gateway
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: curfew-gateway
subjects:
  - kind: ServiceAccount
    name: curfew
    namespace: curfew-system
