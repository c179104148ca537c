package web

import (
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/views/pages"
)

// Roles adds Admin → Roles.
func (s *Site) Roles(roles *role.Service) {
	const path = "/admin/roles"
	typed := func(r *request) role.Draft {
		return role.Draft{Name: r.value("name"), ClusterRole: r.value("cluster_role")}
	}
	list := func(r *request) error {
		all, err := roles.List(r.ctx, r.Actor)
		if err != nil {
			return err
		}
		page, err := paging.Of(r.paging(), all, func(one role.Role) string { return one.Name })
		if err != nil {
			return err
		}
		return r.page("nav.roles", pages.Roles(page.Items, page.Next, typed(r)))
	}
	s.get(path, list)
	s.post(path, func(r *request) error {
		_, err := roles.Create(r.ctx, r.Actor, r.now, typed(r))
		return r.done(err, path, "role.added", list)
	})
	s.post(path+"/:id/delete", func(r *request) error {
		return r.done(roles.Delete(r.ctx, r.Actor, r.now, r.id("id")), path, "role.deleted", list)
	})
}
