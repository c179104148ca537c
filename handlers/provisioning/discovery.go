package provisioning

import (
	_ "embed"
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/curfew/curfew/internal/identity/scim"
	"github.com/curfew/curfew/internal/platform/fault"
)

//go:embed discovery.json
var discoveryText []byte

type discovery struct {
	ServiceProviderConfig  json.RawMessage
	ResourceTypes, Schemas []json.RawMessage
}

func (h *handler) discovery() {
	read := func() (documents discovery, err error) {
		err = json.Unmarshal(discoveryText, &documents)
		return documents, err
	}
	route(h, http.MethodGet, "/ServiceProviderConfig", func(call) (json.RawMessage, error) {
		documents, err := read()
		return documents.ServiceProviderConfig, err
	})
	collection := func(path string, pick func(discovery) []json.RawMessage) {
		route(h, http.MethodGet, path, func(call) (scim.List[json.RawMessage], error) {
			documents, err := read()
			return scim.ListOf(pick(documents), 1, len(pick(documents))), err
		})
		route(h, http.MethodGet, path+"/:id", func(c call) (json.RawMessage, error) {
			documents, err := read()
			if err != nil {
				return nil, err
			}
			id, _ := url.PathUnescape(c.http.Param("id")) // a damaged one is not found
			for _, document := range pick(documents) {
				var named struct{ ID string }
				if json.Unmarshal(document, &named) == nil && named.ID == id {
					return document, nil
				}
			}
			return nil, fault.ErrNotFound
		})
	}
	collection("/ResourceTypes", func(d discovery) []json.RawMessage { return d.ResourceTypes })
	collection("/Schemas", func(d discovery) []json.RawMessage { return d.Schemas })
}
