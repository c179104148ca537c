package tools

import (
	"context"
)

// FindMailpit takes mailpit from PATH, else micromamba.
func FindMailpit(ctx context.Context) (string, error) {
	return fromPathOrConda(ctx, "mailpit", "mailpit")
}
