# Required: Curfew's image, with its tag.
image: ""
imagePullSecrets: []
replicas: 2
# How long a pod that is being replaced keeps its shells, followed logs and port-forwards. Its grace period follows.
drainSeconds: 3600

# Required: the address of Curfew's gateway.
url: ""
# The authority of the gateway's certificate, as PEM, if it is not a public one.
ca: ""
# Required: the connector's token, or else a Secret that holds it under the key "token".
token: ""
existingSecret: ""

# The ceiling. For roles, [any] allows every ClusterRole and [none] allows none.
# Empty means view, edit, admin, curfew-operator and curfew-debugger.
roles: []
# Empty means view and curfew-cluster-viewer, as far as the roles above allow them.
clusterWideRoles: []
denyNamespaces: []
# No writes, Secrets or shells. Empty means this release's namespace, curfew-system and kube-*. [none] lifts it.
viewOnlyNamespaces: []

# Other variables, such as HTTPS_PROXY.
env: {}
resources:
  requests: {cpu: 50m, memory: 64Mi}
  limits: {memory: 512Mi}
podAnnotations:
  prometheus.io/scrape: "true"
  prometheus.io/port: "9090"
nodeSelector: {}
tolerations: []
