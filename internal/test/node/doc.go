// Package node runs both charts as pods under a real kubelet, for `make node-test`.
//
// The test moves into a network namespace with no route out. The control plane and PostgreSQL run there as processes.
// The kubelet, kube-proxy and containerd run only inside an emulated machine.
package node
