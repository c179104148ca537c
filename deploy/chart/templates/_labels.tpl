{{- define "curfew.labels" -}}
{app.kubernetes.io/name: curfew, app.kubernetes.io/instance: {{ .Release.Name | quote }}}
{{- end }}

{{- /* Not empty for a listener that is reached through an Ingress. */}}
{{- define "curfew.hasIngress" -}}
{{- if and .ingress.enabled (not (.route).enabled) (not (.traefik).enabled) }}true{{ end }}
{{- end }}
