package audit

import "context"

// Purpose says why Curfew made a cluster request in someone's name. It is empty for one that they made themselves, or
// that is just what their agent asked for.
type Purpose string

// The purposes.
const (
	// Check reads an object or dry-runs a write on the way to what was asked. If it is refused, so is that.
	Check Purpose = "check"
	// Housekeeping is Curfew's own business, such as finding an object's events or handing its fields back.
	Housekeeping Purpose = "housekeeping"
	// Concealed is an agent's read of Secrets whose values it was not shown.
	Concealed Purpose = "concealed"
	// Undo takes back an agent's write.
	Undo Purpose = "undo"
)

type purposeKey struct{}

// WithPurpose marks the requests that are made under a context, through the gateway's own transport.
func WithPurpose(ctx context.Context, purpose Purpose) context.Context {
	return context.WithValue(ctx, purposeKey{}, purpose)
}

// PurposeOf reads that mark.
func PurposeOf(ctx context.Context) Purpose {
	purpose, _ := ctx.Value(purposeKey{}).(Purpose)
	return purpose
}
