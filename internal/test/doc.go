// Package test is the wing that holds the end-to-end tests, the benchmarks, and the kit that starts real PostgreSQL,
// Kubernetes and Chromium for them. The curfew binary imports none of it.
package test
