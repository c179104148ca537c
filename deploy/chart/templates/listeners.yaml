{{- range $name, $port := dict "pages" 80 "gateway" 443 }}
{{- $listener := get $.Values $name }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  labels: {{ include "curfew.labels" $ }}
  annotations: {{ $listener.serviceAnnotations | default dict | toJson }}
spec:
  type: {{ $listener.serviceType | default "ClusterIP" }}
  selector: {{ include "curfew.labels" $ }}
  ports:
    - {name: {{ ternary "https" "http" (eq $port 443) }}, port: {{ $port }}, targetPort: {{ $name }}}
{{- with $listener.ingress }}
{{- if include "curfew.hasIngress" $listener }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  labels: {{ include "curfew.labels" $ }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $listener.host }}]
      secretName: {{ quote .tlsSecret }}
  rules:
    - host: {{ quote $listener.host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: {{ $.Release.Name }}-{{ $name }}, port: {number: {{ $port }}}}
{{- end }}
{{- end }}
{{- end }}
