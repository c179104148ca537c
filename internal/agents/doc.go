// Package agents is the wing that holds a person's consent for an AI agent to use their grants, the approvals of its
// writes and their undoing, and the OAuth server through which it connects.
package agents
