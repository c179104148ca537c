package pgtest

import (
	"net/url"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/curfew/curfew/internal/test/testkit/link"
)

// Relay is a link to a database.
type Relay struct {
	*link.Link
	// URL reaches the database through it.
	URL string
}

// NewRelay stands in front of the database at databaseURL until the test ends.
func NewRelay(t testing.TB, databaseURL string) *Relay {
	t.Helper()
	config, err := pgconn.ParseConfig(databaseURL)
	if err != nil {
		t.Fatal(err)
	}
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	between := link.New(t, network, address)
	through := url.URL{
		Scheme: "postgres", User: url.UserPassword(config.User, config.Password),
		Host: between.Address, Path: config.Database, RawQuery: "sslmode=disable",
	}
	return &Relay{between, through.String()}
}
