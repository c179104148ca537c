package gateway

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
)

// maxField is above the length of any name that Kubernetes accepts.
const maxField = 512

// maxCommand is how many bytes of an exec's command are kept.
const maxCommand = 4096

func (state callerState) event(id uuid.UUID, caller Caller, q Request) audit.Event {
	details := audit.Details{
		Verb: clip(q.Verb), APIGroup: clip(q.APIGroup), Resource: clip(q.Resource), Subresource: clip(q.Subresource),
		Namespace: clip(q.Namespace), Name: clip(q.Name), Through: caller.Through,
		// A DELETE's body can overrule its query, so that is settled with the answer. A proxy or a token ignores it.
		DryRun: q.dryRun && !q.deletes() && !q.EntersPod() && !q.MintsToken(),
	}
	if !q.IsResourceRequest || q.Ambiguous || q.Subresource == "proxy" {
		details.Path = clip(q.Path)
	}
	keepCommand(&details, q.Command)
	details.Grants = state.liveGrantIDs()
	by := state.Actor
	by.Address, by.TokenID, by.Run = clip(caller.Address), state.token.ID, state.token.Run
	return audit.Stamp(by, state.now, audit.Event{
		ID: id, Action: audit.KubeRequest, Cluster: state.Cluster.Name, Details: details,
	})
}

// keepCommand keeps the start of a long command, with the length and the digest of the whole. In those, each argument
// ends with a NUL byte.
func keepCommand(details *audit.Details, command []string) {
	length := 0
	for _, argument := range command {
		if room := maxCommand - length; room > 0 {
			details.Command = append(details.Command, strings.Clone(storable(argument[:min(len(argument), room)])))
		}
		length += len(argument) + 1
	}
	if length > maxCommand+1 {
		digest := sha256.Sum256([]byte(strings.Join(command, "\x00") + "\x00"))
		details.CommandLength, details.CommandSHA256 = length, hex.EncodeToString(digest[:])
	}
}

// clip copies, so that a waiting event does not keep a whole request line in memory.
func clip(text string) string { return strings.Clone(storable(text[:min(len(text), maxField)])) }

// storable replaces what PostgreSQL refuses, or one caller's odd byte would hold up everyone's batch.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
