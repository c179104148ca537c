# Required: the image that you pushed with `make image`, with its tag. It is also suggested for connectors.
image: ""
imagePullSecrets: []
replicas: 2
# How long a pod that is being replaced keeps its shells, followed logs and port-forwards. Its grace period follows.
drainSeconds: 3600

# Required: a Secret whose keys are settings. It needs CURFEW_DATABASE_URL and CURFEW_SECRET_KEY, and is
# the place for CURFEW_SMTP_URL or CURFEW_RESEND_API_KEY.
existingSecret: ""
# Other settings, such as CURFEW_MAIL_FROM and CURFEW_TRUSTED_PROXIES.
env: {}
# Variables in Kubernetes' own form, for those with a valueFrom.
extraEnv: []
# For a private certificate authority, say. Name its directory in SSL_CERT_DIR.
extraVolumes: []
extraVolumeMounts: []
# Set it to null on OpenShift, which chooses the user itself.
runAsUser: 65532

# Pages, the API and MCP. The ingress, of any controller, ends TLS.
pages:
  host: "" # required
  # An HTTPRoute of the Gateway API, in place of the ingress.
  route:
    enabled: false
    parentRefs: []
    # How long a request may take. Envoy's own 15 s would cut uploads, exports and agents' calls.
    timeoutSeconds: 600
    # GKE's Gateway takes its health check and its time-out from policies. They are made wherever the cluster knows
    # their kinds; set this to false if you run another Gateway on GKE.
    gkePolicies: true
  ingress:
    enabled: true
    className: ""
    tlsSecret: ""
    annotations:
      nginx.ingress.kubernetes.io/proxy-body-size: 64m
      traefik.ingress.kubernetes.io/router.tls: "true"

# kubectl and connectors. Choose one of four ways in. The first three pass TLS through to Curfew, so they need no
# certificate: kubeconfigs hold Curfew's own authority.
gateway:
  host: "" # required
  # 1. A TLSRoute of the Gateway API, on a listener in Passthrough mode.
  route:
    enabled: false
    parentRefs: []
    apiVersion: gateway.networking.k8s.io/v1 # v1alpha2 before the Gateway API's 1.5
  # 2. An IngressRouteTCP of Traefik.
  traefik:
    enabled: false
    entryPoints: [websecure]
    annotations: {}
  # 3. A plain Service: set this to LoadBalancer, and ingress.enabled to false.
  serviceType: ClusterIP
  serviceAnnotations: {}
  # 4. An ingress that ends TLS and speaks HTTPS to the pods. It must pass upgrades, buffer nothing and leave quiet
  # streams open; the annotations tell ingress-nginx so. ca is its certificate's authority, if that is not public.
  ca: ""
  ingress:
    enabled: true
    className: ""
    tlsSecret: ""
    annotations:
      nginx.ingress.kubernetes.io/backend-protocol: HTTPS
      nginx.ingress.kubernetes.io/proxy-body-size: "0"
      nginx.ingress.kubernetes.io/proxy-buffering: "off"
      nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
      nginx.ingress.kubernetes.io/proxy-read-timeout: "86400"
      nginx.ingress.kubernetes.io/proxy-send-timeout: "86400"

resources:
  requests: {cpu: 250m, memory: 256Mi}
  limits: {memory: 2Gi}
podAnnotations:
  prometheus.io/scrape: "true"
  prometheus.io/port: "9090"
nodeSelector: {}
tolerations: []
