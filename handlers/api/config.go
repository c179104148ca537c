package api

import (
	"context"
	"net/http"

	"github.com/curfew/curfew/internal/workflow/configfile"
)

type configUpload struct {
	configfile.Options
	RawBody []byte `contentType:"application/yaml"`
}

// Config adds the configuration file.
func (a *API) Config(files *configfile.Service) {
	route(a, op(http.MethodGet, workspace+"/config", "Export the workspace as a configuration file, in YAML"),
		func(ctx context.Context, c call, _ *none) (*servedFile, error) {
			text, err := files.Export(ctx, c.Actor, c.Now)
			return &servedFile{yamlType, text}, err
		})
	apply := op(http.MethodPost, workspace+"/config", "Make the workspace match a file; an auditor may plan").
		openTo(accounts)
	apply.raw, apply.MaxBodyBytes = true, configfile.MaxBytes
	route(a, apply, func(ctx context.Context, c call, in *configUpload) (*body[*configfile.Result], error) {
		return answer(files.Apply(ctx, c.Actor, c.Now, in.RawBody, in.Options))
	})
	route(a, op(http.MethodGet, "/config.schema.json", "Get the configuration file's JSON Schema").openTo(anyone),
		func(context.Context, call, *none) (*servedFile, error) {
			schema, err := configfile.Schema()
			return &servedFile{"application/schema+json", schema}, err
		})
}
