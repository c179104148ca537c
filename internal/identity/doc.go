// Package identity is the wing that holds who someone is: workspaces, accounts, groups, and every way to prove an
// account. Package credential stores and ends all of those proofs.
//
// It imports the wing grants, and not the other way, because deleting an account or leaving a group must take access
// away in the same transaction. A grant knows its holder only as a foreign key, which its queries lock and name.
package identity
