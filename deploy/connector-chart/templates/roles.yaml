{{- /* A cluster has one set of these, so a release leaves alone those that another made. */}}
{{- $owner := dig "metadata" "annotations" dict (lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "curfew-operator") }}
{{- $ours := and (eq (get $owner "meta.helm.sh/release-name") .Release.Name) (eq (get $owner "meta.helm.sh/release-namespace") .Release.Namespace) }}
{{- if or $ours (not (lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "curfew-operator")) }}
{{ .Files.Get "roles.yaml" }}
{{- end }}
