// Package identity is the wing that holds who someone is: workspaces, accounts, groups, and every way to prove an
// account. Package credential stores and ends all of those proofs.
package identity
