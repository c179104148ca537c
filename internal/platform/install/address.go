package install

import (
	"context"

	"github.com/curfew/curfew/internal/platform/install/installsql"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// SetPublicURL notes where a starting server's pages are.
func SetPublicURL(ctx context.Context, db *postgres.DB, url string) error {
	return installsql.New(db).SetPublicURL(ctx, url)
}

// PublicURL lets a command beside the server print a link without repeating the server's settings.
// It is empty until a server has started.
func PublicURL(ctx context.Context, db *postgres.DB) (string, error) {
	return installsql.New(db).PublicURL(ctx)
}
