// Package audit is the wing that stores what was done, by whom and when, and says who is acting. Every event is
// written here, and none holds a body or a secret.
package audit
