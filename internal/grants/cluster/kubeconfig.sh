kubectl -n curfew-system wait secret/curfew-token --for=jsonpath='{.data.token}'
here() { kubectl config view --minify --flatten -o jsonpath="{.clusters[0].cluster.$1}"; }
(umask 077; cat > curfew.kubeconfig) <<EOF
apiVersion: v1
kind: Config
current-context: curfew
contexts: [{name: curfew, context: {cluster: curfew, user: curfew}}]
clusters:
- name: curfew
  cluster:
    server: "$(here server)"
    tls-server-name: "$(here tls-server-name)"
    certificate-authority-data: "$(here certificate-authority-data)"
users:
- name: curfew
  user:
    token: "$(kubectl -n curfew-system get secret curfew-token -o go-template='{{.data.token | base64decode}}')"
EOF
