package web

import (
	"net/http"

	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/knowledge/endpoint"
	"github.com/curfew/curfew/views/pages"
)

const endpointsPath = "/admin/mcp"

// endpointPages is Admin → MCP.
type endpointPages struct {
	Endpoints *endpoint.Service
	Documents *knowledge.Service
}

// Endpoints adds its pages, and the quota to Admin → Settings.
func (s *Site) Endpoints(endpoints *endpoint.Service, documents *knowledge.Service) {
	p := endpointPages{endpoints, documents}
	s.get(endpointsPath, p.list)
	s.get(endpointsPath+"/analytics", p.analytics)
	s.get(endpointsPath+"/:id", p.show)
	s.post(endpointsPath, func(r *request) error {
		made, key, err := p.Endpoints.Create(r.ctx, r.Actor, r.now, r.value("name"), r.value("description"))
		if err != nil {
			return r.retry(err, p.list)
		}
		r.status = http.StatusCreated
		return r.pageOf(made.Name, pages.EndpointKey(made, key))
	})
	s.post(endpointsPath+"/:id/rotate", func(r *request) error {
		rotated, key, err := p.Endpoints.Rotate(r.ctx, r.Actor, r.now, r.id("id"))
		if err != nil {
			return err
		}
		return r.pageOf(rotated.Name, pages.EndpointKey(rotated, key))
	})
	s.post(endpointsPath+"/:id", func(r *request) error {
		return p.update(r, endpoint.Changes{Name: r.changed("name"), Description: r.changed("description")})
	})
	s.post(endpointsPath+"/:id/disable", func(r *request) error {
		return p.update(r, endpoint.Changes{Status: new(string(endpoint.Disabled))})
	})
	s.post(endpointsPath+"/:id/enable", func(r *request) error {
		return p.update(r, endpoint.Changes{Status: new(string(endpoint.Active))})
	})
	s.post(endpointsPath+"/:id/delete", func(r *request) error {
		return r.done(p.Endpoints.Delete(r.ctx, r.Actor, r.now, r.id("id")), endpointsPath, "endpoint.deleted", p.list)
	})
	p.addQuota(s)
}

func (p endpointPages) list(r *request) error {
	all, err := p.Endpoints.List(r.ctx, r.Actor)
	if err != nil {
		return err
	}
	documents, err := p.Documents.Count(r.ctx, r.Actor)
	if err != nil {
		return err
	}
	return r.page("nav.mcp", pages.Endpoints(all, documents > 0, pages.EndpointForm{
		Name: r.typedOr("name", ""), Description: r.typedOr("description", ""),
	}))
}

func (p endpointPages) show(r *request) error {
	e, err := p.Endpoints.Get(r.ctx, r.Actor, r.id("id"))
	if err != nil {
		return err
	}
	return r.pageOf(e.Name, pages.Endpoint(e, pages.EndpointForm{
		Name: r.typedOr("name", e.Name), Description: r.typedOr("description", e.Description),
	}))
}

func (p endpointPages) update(r *request, changes endpoint.Changes) error {
	changed, err := p.Endpoints.Update(r.ctx, r.Actor, r.now, r.id("id"), changes)
	return r.done(err, endpointsPath+"/"+changed.ID.String(), "ui.saved", p.show)
}
