package api

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// refuseUnread refuses what a route would otherwise drop in silence: a query parameter that it does not have, a
// switch with no value, or a field in the body of a route that takes none. huma itself refuses unknown fields in the
// bodies that it reads.
func refuseUnread(op *huma.Operation, r *http.Request) error {
	known := []string{"limit", "cursor"} // clients send these to every list, paged or not
	pairs := strings.Split(r.URL.RawQuery, "&")
	for _, parameter := range op.Parameters {
		if parameter.In != "query" {
			continue
		}
		// huma would take a bare ?dry_run for false, and the call would make its changes.
		if parameter.Schema.Type == huma.TypeBoolean && slices.Contains(pairs, parameter.Name) {
			return fault.Field(parameter.Name, "api.needs_value")
		}
		known = append(known, parameter.Name)
	}
	for name := range r.URL.Query() {
		if !slices.Contains(known, name) {
			return fault.Field(input.Excerpt(name), "api.unknown_parameter")
		}
	}
	if op.RequestBody == nil && r.ContentLength != 0 {
		var fields map[string]json.RawMessage
		_ = json.NewDecoder(io.LimitReader(r.Body, maxStrangerBody)).Decode(&fields) // what is not an object has no fields
		for name := range fields {
			return fault.Field(input.Excerpt(name), "api.takes_no_body")
		}
	}
	return nil
}
