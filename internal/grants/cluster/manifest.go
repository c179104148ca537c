package cluster

import _ "embed"

// Manifest makes Curfew's ServiceAccount, in a namespace of its own, with a token Secret.
//
//go:embed manifest.yaml
var Manifest string

// KubeconfigScript writes curfew.kubeconfig for that ServiceAccount, from the admin's current context.
//
//go:embed kubeconfig.sh
var KubeconfigScript string
