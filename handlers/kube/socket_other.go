//go:build !linux && !darwin

package kube

func limitUnsent(uintptr) {}
