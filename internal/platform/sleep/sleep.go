// Package sleep waits in a way that can be cancelled.
package sleep

import (
	"context"
	"time"
)

// For returns after d, or sooner with the cause of ctx's end.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
