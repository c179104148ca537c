package binding

import (
	_ "embed"
	"slices"
)

// ClusterRoles that Kubernetes defines.
const (
	View         = "view"
	Edit         = "edit"
	Admin        = "admin"
	ClusterAdmin = "cluster-admin"
)

// ClusterRoles that come with Curfew. Each is view and a little more, and none reads Secrets.
const (
	Operator      = "curfew-operator"
	Debugger      = "curfew-debugger"
	ClusterViewer = "curfew-cluster-viewer"
)

// RolesManifest makes Curfew's ClusterRoles. It follows another manifest's objects.
//
//go:embed roles.yaml
var RolesManifest string

// lesserRoles gives for a ClusterRole all those that it includes.
var lesserRoles = map[string][]string{
	Admin: {Edit, Operator, View}, Edit: {Operator, View}, Operator: {View}, Debugger: {View}, ClusterViewer: {View},
}

// Includes reports whether one ClusterRole allows all that another does.
func Includes(held, wanted string) bool {
	return held == wanted || held == ClusterAdmin || slices.Contains(lesserRoles[held], wanted)
}
