{{- $name := print .Release.Namespace "-" .Release.Name }}
{{- $roles := .Values.roles | default (list "view" "edit" "admin" "curfew-operator" "curfew-debugger") }}
{{- $views := or (has "view" $roles) (has "edit" $roles) (has "admin" $roles) (has "cluster-admin" $roles) }}
{{- $wide := .Values.clusterWideRoles | default (list (ternary "view" "none" $views)) }}
{{- if and (not .Values.clusterWideRoles) (or (not .Values.roles) (has "curfew-cluster-viewer" $roles)) }}
{{- $wide = list "view" "curfew-cluster-viewer" }}
{{- end }}
{{- $bindable := without (concat $roles $wide) "none" | uniq | sortAlpha }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
rules:
  - {apiGroups: [""], resources: [users, groups], verbs: [impersonate]}
  - {apiGroups: [""], resources: [namespaces], verbs: [list]}
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings, clusterrolebindings]
    verbs: [get, list, create, update, delete]
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: [get]}
  {{- if has "any" $bindable }}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: [bind]}
  {{- else if $bindable }}
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    verbs: [bind]
    resourceNames: {{ toJson $bindable }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects: [{kind: ServiceAccount, name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}]
