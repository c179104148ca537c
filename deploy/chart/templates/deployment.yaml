apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  labels: {{ include "curfew.labels" . }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{ include "curfew.labels" . }}
  template:
    metadata:
      labels: {{ include "curfew.labels" . }}
      annotations: {{ merge (dict "checksum/ca" (sha256sum .Values.gateway.ca)) .Values.podAnnotations | toJson }}
    spec:
      automountServiceAccountToken: false
      # Or a Service named curfew would set CURFEW_ variables of its own.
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
            matchLabels: {{ include "curfew.labels" . }}
      securityContext:
        runAsNonRoot: true
        {{- with .Values.runAsUser }}
        runAsUser: {{ int . }}
        runAsGroup: {{ int . }}
        {{- end }}
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: curfew
          image: {{ required "set image to the one that you pushed with make image" .Values.image | quote }}
          envFrom:
            - secretRef:
                name: {{ required "set existingSecret to a Secret with CURFEW_DATABASE_URL and CURFEW_SECRET_KEY" .Values.existingSecret | quote }}
          env:
            - {name: CURFEW_PEER_ADDRESS, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            {{- $env := dict "CURFEW_METRICS_LISTEN" ":9090" "CURFEW_DRAIN_DELAY" "5s" "CURFEW_LOG_FORMAT" "json" }}
            {{- $_ := set $env "CURFEW_PUBLIC_URL" (print "https://" (required "set pages.host" .Values.pages.host)) }}
            {{- $_ := set $env "CURFEW_KUBE_PUBLIC_URL" (print "https://" (required "set gateway.host" .Values.gateway.host)) }}
            {{- $_ := set $env "CURFEW_DRAIN_TIMEOUT" (ternary "1h" (printf "%ds" (int .Values.drainSeconds)) (eq (int .Values.drainSeconds) 3600)) }}
            {{- $_ := set $env "CURFEW_CONNECTOR_IMAGE" .Values.image }}
            {{- if .Values.gateway.ca }}
            {{- $_ := set $env "CURFEW_KUBE_CA" "/etc/curfew/ca.pem" }}
            {{- else if include "curfew.hasIngress" .Values.gateway }}
            {{- $_ := set $env "CURFEW_KUBE_CA" "system" }}
            {{- end }}
            {{- range $name, $value := mergeOverwrite $env .Values.env }}
            - {name: {{ quote $name }}, value: {{ quote $value }}}
            {{- end }}
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: pages, containerPort: 8080}
            - {name: gateway, containerPort: 8443}
            - {name: metrics, containerPort: 9090}
          startupProbe:
            httpGet: {path: /healthz, port: pages}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 300 # migrations run first
          livenessProbe:
            httpGet: {path: /healthz, port: pages}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: pages}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 2
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: ca, mountPath: /etc/curfew, readOnly: true}
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        - name: ca
          configMap: {name: {{ .Release.Name }}-ca}
        {{- range .Values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-ca
  labels: {{ include "curfew.labels" . }}
data:
  ca.pem: {{ quote .Values.gateway.ca }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .Release.Name }}
  labels: {{ include "curfew.labels" . }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{ include "curfew.labels" . }}
