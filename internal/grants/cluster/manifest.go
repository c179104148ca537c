package cluster

import (
	_ "embed"

	"github.com/curfew/curfew/internal/kube/binding"
)

//go:embed manifest.yaml
var serviceAccount string

// Manifest makes Curfew's ServiceAccount, in a namespace of its own, with a token Secret, and Curfew's ClusterRoles.
var Manifest = serviceAccount + binding.RolesManifest

// KubeconfigScript writes curfew.kubeconfig for that ServiceAccount, from the admin's current context.
//
//go:embed kubeconfig.sh
var KubeconfigScript string
