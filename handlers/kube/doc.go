// Package kube serves the Kubernetes listener. It finds the token and the path, hands the request to
// internal/gateway, which makes every decision, and carries the answer back.
//
// It shares no middleware with the pages: nothing here buffers, compresses, cleans a path, sets a
// cookie or times out. relayWatch takes a watch from net/http, so that it holds less memory while idle.
//
// An upgraded connection passes through three layers that know nothing of one another. The gateway's Exchange says
// when and why it must end, hijack takes it from net/http, and splice moves its bytes. For a shell,
// internal/grants/notice decides what to add, and internal/kube/execstream where.
package kube
