{{- with .Values.pages.route }}
{{- if .enabled }}
{{- $gke := and .gkePolicies ($.Capabilities.APIVersions.Has "networking.gke.io/v1/HealthCheckPolicy") }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: {{ $.Release.Name }}-pages
  labels: {{ include "curfew.labels" $ }}
spec:
  parentRefs: {{ .parentRefs | default nil | required "set pages.route.parentRefs" | toJson }}
  hostnames: [{{ quote $.Values.pages.host }}]
  rules:
    - backendRefs: [{name: {{ $.Release.Name }}-pages, port: 80}]
{{- if not $gke }}
      timeouts: {request: {{ int .timeoutSeconds }}s}
{{- else }}
---
apiVersion: networking.gke.io/v1
kind: HealthCheckPolicy
metadata:
  name: {{ $.Release.Name }}-pages
  labels: {{ include "curfew.labels" $ }}
spec:
  default:
    config: {type: HTTP, httpHealthCheck: {requestPath: /readyz}}
  targetRef: {group: "", kind: Service, name: {{ $.Release.Name }}-pages}
---
apiVersion: networking.gke.io/v1
kind: GCPBackendPolicy
metadata:
  name: {{ $.Release.Name }}-pages
  labels: {{ include "curfew.labels" $ }}
spec:
  default: {timeoutSec: {{ int .timeoutSeconds }}}
  targetRef: {group: "", kind: Service, name: {{ $.Release.Name }}-pages}
{{- end }}
{{- end }}
{{- end }}
{{- with .Values.gateway.route }}
{{- if .enabled }}
---
apiVersion: {{ .apiVersion }}
kind: TLSRoute
metadata:
  name: {{ $.Release.Name }}-gateway
  labels: {{ include "curfew.labels" $ }}
spec:
  parentRefs: {{ .parentRefs | default nil | required "set gateway.route.parentRefs" | toJson }}
  hostnames: [{{ quote $.Values.gateway.host }}]
  rules:
    - backendRefs: [{name: {{ $.Release.Name }}-gateway, port: 443}]
{{- end }}
{{- end }}
{{- with .Values.gateway.traefik }}
{{- if .enabled }}
---
apiVersion: traefik.io/v1alpha1
kind: IngressRouteTCP
metadata:
  name: {{ $.Release.Name }}-gateway
  labels: {{ include "curfew.labels" $ }}
  annotations: {{ toJson .annotations }}
spec:
  entryPoints: {{ toJson .entryPoints }}
  routes:
    - match: HostSNI(`{{ $.Values.gateway.host }}`)
      services: [{name: {{ $.Release.Name }}-gateway, port: 443}]
  tls: {passthrough: true}
{{- end }}
{{- end }}
