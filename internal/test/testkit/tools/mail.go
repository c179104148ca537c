package tools

import (
	"context"
)

// FindMailpit takes mailpit from PATH, else micromamba.
func FindMailpit(ctx context.Context) (string, error) {
	return fromPathOrConda(ctx, "mailpit", "mailpit")
}

// FindExim takes exim4 from PATH, else from apt.
func FindExim(ctx context.Context) (string, error) {
	return fromPathOrApt(ctx, "exim4", "exim4-daemon-light")
}
