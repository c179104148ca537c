apiVersion: v1
kind: Namespace
metadata: {name: curfew-system}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: curfew-connector, namespace: curfew-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: curfew-connector}
rules:
  - {apiGroups: [""], resources: [users, groups], verbs: [impersonate]}
  - {apiGroups: [""], resources: [namespaces], verbs: [list]}
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings, clusterrolebindings]
    verbs: [get, list, create, update, delete]
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: [get]}
{{- if or .BindsAny .Ceiling.Bindable}}
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    verbs: [bind]
{{- with .Ceiling.Bindable}}
    resourceNames: {{list .}}
{{- end}}
{{- end}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: curfew-connector}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: curfew-connector}
subjects: [{kind: ServiceAccount, name: curfew-connector, namespace: curfew-system}]
---
apiVersion: v1
kind: Secret
metadata: {name: curfew-connector, namespace: curfew-system}
stringData:
  token: {{quote .Token}}
  ca.pem: {{quote .CA}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: curfew-connector, namespace: curfew-system}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {app.kubernetes.io/name: curfew-connector}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: curfew-connector
  namespace: curfew-system
  labels: {curfew/cluster: {{quote .ClusterID}}}
spec:
  replicas: 2
  strategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}
  selector: {matchLabels: {app.kubernetes.io/name: curfew-connector}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: curfew-connector}
      annotations: {curfew/secret-digest: {{quote .TokenDigest}}}
    spec:
      serviceAccountName: curfew-connector
      terminationGracePeriodSeconds: 3630
      enableServiceLinks: false
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app.kubernetes.io/name: curfew-connector}}
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: connector
          image: {{quote .Image}}
          args: [connector]
          env:
            - {name: CURFEW_CONNECTOR_URL, value: {{quote .URL}}}
            - {name: CURFEW_CONNECTOR_TOKEN, valueFrom: {secretKeyRef: {name: curfew-connector, key: token}}}
            - {name: CURFEW_CONNECTOR_CA, value: /etc/curfew/ca.pem}
            - {name: CURFEW_CONNECTOR_LISTEN, value: ":9090"}
            - {name: CURFEW_CONNECTOR_DRAIN_TIMEOUT, value: 1h}
{{- with .Ceiling.Settings}}
            - {name: CURFEW_CONNECTOR_ROLES, value: {{quote .Roles}}}
            - {name: CURFEW_CONNECTOR_CLUSTER_WIDE_ROLES, value: {{quote .ClusterWideRoles}}}
{{- if $.Ceiling.DenyNamespaces}}
            - {name: CURFEW_CONNECTOR_DENY_NAMESPACES, value: {{quote .DenyNamespaces}}}
{{- end}}
            - {name: CURFEW_CONNECTOR_VIEW_ONLY_NAMESPACES, value: {{quote .ViewOnlyNamespaces}}}
{{- end}}
          ports: [{name: metrics, containerPort: 9090}]
          livenessProbe: {httpGet: {path: /healthz, port: metrics}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: metrics}, periodSeconds: 3}
          resources: {requests: {cpu: 50m, memory: 64Mi}, limits: {memory: 512Mi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: ca, mountPath: /etc/curfew, readOnly: true}]
      volumes:
        - {name: ca, secret: {secretName: curfew-connector, items: [{key: ca.pem, path: ca.pem}]}}
