{{- $labels := dict "app.kubernetes.io/name" "curfew-connector" "app.kubernetes.io/instance" .Release.Name | toJson }}
{{- if not .Values.existingSecret }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  token: {{ required "set token, or existingSecret" .Values.token | quote }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  ca.pem: {{ quote .Values.ca }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .Release.Name }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{ $labels }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  labels: {{ $labels }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{ $labels }}
  template:
    metadata:
      labels: {{ $labels }}
      {{- $digest := print .Values.token .Values.ca | sha256sum | trunc 16 }}
      annotations: {{ merge (dict "curfew/secret-digest" $digest) .Values.podAnnotations | toJson }}
    spec:
      serviceAccountName: {{ .Release.Name }}
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add (int .Values.drainSeconds) 30 }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{ $labels }}
      # The image names its own user, so OpenShift is free to choose another.
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: connector
          image: {{ required "set image to Curfew's" .Values.image | quote }}
          args: [connector]
          env:
            - name: CURFEW_CONNECTOR_TOKEN
              valueFrom:
                secretKeyRef: {name: {{ .Values.existingSecret | default .Release.Name | quote }}, key: token}
            {{- $env := dict "CURFEW_CONNECTOR_CA" "/etc/curfew/ca.pem" "CURFEW_CONNECTOR_LISTEN" ":9090" }}
            {{- $_ := set $env "CURFEW_CONNECTOR_URL" (required "set url to the gateway's address" .Values.url) }}
            {{- $_ := set $env "CURFEW_CONNECTOR_DRAIN_TIMEOUT" (ternary "1h" (printf "%ds" (int .Values.drainSeconds)) (eq (int .Values.drainSeconds) 3600)) }}
            {{- $_ := set $env "CURFEW_CONNECTOR_ROLES" (join "," .Values.roles) }}
            {{- $_ := set $env "CURFEW_CONNECTOR_CLUSTER_WIDE_ROLES" (join "," .Values.clusterWideRoles) }}
            {{- $_ := set $env "CURFEW_CONNECTOR_DENY_NAMESPACES" (join "," .Values.denyNamespaces) }}
            {{- $_ := set $env "CURFEW_CONNECTOR_VIEW_ONLY_NAMESPACES" (join "," .Values.viewOnlyNamespaces) }}
            {{- range $name, $value := mergeOverwrite $env .Values.env }}
            - {name: {{ quote $name }}, value: {{ quote $value }}}
            {{- end }}
          ports: [{name: metrics, containerPort: 9090}]
          livenessProbe: {httpGet: {path: /healthz, port: metrics}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: metrics}, periodSeconds: 3, timeoutSeconds: 3}
          resources: {{ toJson .Values.resources }}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: ca, mountPath: /etc/curfew, readOnly: true}]
      volumes:
        - name: ca
          configMap: {name: {{ .Release.Name }}}
