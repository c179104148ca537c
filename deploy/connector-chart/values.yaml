# Required: Curfew's image, with its tag.
image: ""
imagePullSecrets: []
replicas: 2

# Required: the address of Curfew's gateway.
url: ""
# The authority of the gateway's certificate, as PEM, if it is not a public one.
ca: ""
# Required: the connector's token, or else a Secret that holds it under the key "token".
token: ""
existingSecret: ""

# The ceiling. For roles, an empty list allows any ClusterRole and [none] allows none.
roles: []
clusterWideRoles: []
denyNamespaces: []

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
