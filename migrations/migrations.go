// Package migrations holds the schema as goose SQL. A released migration is never edited.
// Version 2 is River's own schema, which package postgres applies from Go.
//
// An older release starts on a newer schema. A migration that drops what some release needs must stop that one: it
// inserts into goose_db_version the last version of the oldest release that can still run.
package migrations

import "embed"

// Files are the SQL migrations.
//
//go:embed *.sql
var Files embed.FS
