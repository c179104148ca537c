package main

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"time"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/knowledge/endpoint"
	"github.com/curfew/curfew/internal/platform/actor"
)

//go:embed runbooks
var runbooks embed.FS

const searchCall = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"search_knowledge",` +
	`"arguments":{"query":"pod is crash looping","top_k":1}}}`

// addRunbooks uploads the sample's runbooks, makes an endpoint, and gives the command that searches them.
func addRunbooks(ctx context.Context, curfew *server.Server, admin actor.Actor) (command string, err error) {
	now, documents := time.Now().UTC(), &knowledge.Service{DB: curfew.DB}
	paths, err := fs.Glob(runbooks, "runbooks/*")
	if err != nil {
		return "", err
	}
	for _, path := range paths {
		text, err := runbooks.ReadFile(path)
		if err != nil {
			return "", err
		}
		if _, _, err := documents.Put(ctx, admin, now, path, bytes.NewReader(text)); err != nil {
			return "", err
		}
	}
	made, key, err := (&endpoint.Service{DB: curfew.DB, PublicURL: curfew.URL()}).Create(ctx,
		admin, now, "curl", "The line that the sandbox printed")
	return fmt.Sprintf("curl -s %s -H 'Authorization: Bearer %s' -H 'Content-Type: application/json' -d '%s'",
		made.URL, key, searchCall), err
}
