// Package client is the wing that holds what the curfew command does on a person's machine: calling the API, keeping
// its sign-in, writing kubeconfigs and enrolling a cluster. The server imports none of it.
package client
